#include "cli/cli.h"

#include "base/files.h"
#include "elf/object.h"
#include "explain/explain.h"
#include "launch/relay.h"

static const Option options[] = {
    {"all", NULL, "also list the absent hwcaps subfolders among the paths tried"}, {0}};

/* exec gives one error for a missing program and for a missing loader, and another for any odd file. */
static const char *why_not_started(const char *name, const Outcome *outcome) {
    const char *program = find_program(name);
    const Dynamic dynamic = program ? read_dynamic(program) : (Dynamic){0};
    if (dynamic.interpreter && !is_file(dynamic.interpreter))
        return format("cannot be started: it wants the loader %s, which does not exist here",
                      dynamic.interpreter);
    return format("%s%s", outcome_text(outcome, false),
                  dynamic.problem ? format(" (%s)", dynamic.problem) : "");
}

/* Returns the exit status. */
static int report_findings(const Audit *audit, bool every_path) {
    if (!audit->processes.count || audit_has_gap(audit, GAP_LOG_CUT)) {
        say("no diagnosis, since %s. The command ended: %s",
            or_else(audit_gap_text(audit), "nothing was loaded"), outcome_text(&audit->outcome, false));
        return EXIT_TROUBLE;
    }
    if (explain_print(stdout, audit, diagnose(audit), every_path))
        return EXIT_FINDING;
    return outcome_ok(&audit->outcome) || audit_saw_everything(audit) ? 0 : EXIT_TROUBLE;
}

static int explain(const Arguments *arguments) {
    const Words command = arguments->command;
    if (!command.count)
        fail("usage: linklab explain -- COMMAND...");
    const GapKind obstacle = audit_obstacle(command.at[0]);
    if (obstacle != GAP_NONE)
        fail("cannot observe %s: %s; try: linklab inspect", command.at[0], obstacle_text(obstacle));
    const Audit audit = launch_audited((Launch){.argv = command, .output = OUTPUT_TO_STDERR}, (Words){0});
    if (audit.outcome.start_error)
        fail("%s %s", command.at[0], why_not_started(command.at[0], &audit.outcome));
    const int status = report_findings(&audit, option_text(arguments, "all"));
    audit_report_blind_spot(&audit);
    if (audit.outcome.interrupted)
        end_by_signal(audit.outcome.signal);
    return status;
}

const Command explain_command = {"explain",
                                 "[--all] -- COMMAND...",
                                 "Run a command; say what was loaded, from where and why, and what failed.",
                                 options,
                                 explain,
                                 .wraps = true};
