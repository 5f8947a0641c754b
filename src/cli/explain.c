#include "cli/cli.h"

#include "base/files.h"
#include "elf/object.h"
#include "explain/explain.h"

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

static int explain(const Arguments *arguments) {
    const Words command = arguments->command;
    if (!command.count)
        fail("usage: linklab explain -- COMMAND...");
    const char *problem = audit_obstacle(command.at[0]);
    if (problem)
        fail("cannot observe %s: %s; try: linklab inspect", command.at[0], problem);
    const Audit audit = launch_audited((Launch){.argv = command, .output = OUTPUT_TO_STDERR}, (Words){0});
    if (audit.outcome.start_error)
        fail("%s %s", command.at[0], why_not_started(command.at[0], &audit.outcome));
    if (!audit.processes.count)
        fail("cannot observe %s: its loader did not take the audit module; it ended with %s", command.at[0],
             outcome_text(&audit.outcome, false));
    return explain_print(stdout, &audit, diagnose(&audit), option_text(arguments, "all")) ? EXIT_FINDING : 0;
}

const Command explain_command = {"explain",
                                 "[--all] -- COMMAND...",
                                 "Run a command; say what was loaded, from where and why, and what failed.",
                                 options,
                                 explain,
                                 .wraps = true};
