#include "experiment/commands.h"

#include "base/files.h"
#include "base/privacy.h"
#include "experiment/rounds.h"
#include "host/machine.h"
#include "launch/audit.h"
#include "launch/cold.h"
#include "launch/environment.h"

#include <string.h>

#define EXPERIMENT "time"

static Words parse(const char *command) {
    Words argv = {0};
    if (!split_command(command, &argv) || !argv.count)
        fail("cannot run '%s': %s", command,
             *trimmed(command) ? "a quote is not closed" : "the command is empty");
    const Words operators = WORDS("|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1", "&");
    EACH (word, argv)
        if (words_have(operators, *word) && !strpbrk(command, "'\"\\"))
            fail("'%s' uses %s, but commands run without a shell; write: sh -c '...'", command, *word);
    return argv;
}

/* One watched launch shows which files a cold start must evict, and proves the hiding. */
static void survey(Contender *contender, const CommandTiming *timing, const char *command) {
    const Audit audit = launch_audited(contender->launch, timing->hide);
    if (timing->hide.count && outcome_ok(&audit.outcome)) {
        if (!audit.processes.count)
            fail("cannot hide anything from '%s': it is fully static or set-user-ID", command);
        EACH (target, timing->hide)
            if (!words_have(audit.matched, *target))
                say("'%s' never asked for %s", command, *target);
    }
    if (timing->hide.count)
        contender->launch.environment = hiding_environment(contender->launch.environment, timing->hide);
    if (!timing->cold || !outcome_ok(&audit.outcome))
        return;
    Words files = WORDS(find_program(contender->launch.argv.at[0]));
    EACH (process, audit.processes)
        EACH (object, process->objects)
            words_add_once(&files, *object);
    EACH (file, files) {
        const char *problem = eviction_problem(WORDS(*file));
        if (!problem)
            PUSH(contender->cold_files, *file);
        else if (file == files.at || is_toolkit_file(*file))
            fail("cannot start '%s' cold: %s", command, problem);
    }
}

static void enter(Contest *contest, const CommandTiming *timing, const Options *options, const char *command,
                  const char *name) {
    Contender contender = {.id = {EXPERIMENT, "", name, timing->cold ? "cold" : ""},
                           .launch = {.argv = parse(command),
                                      .environment = environment_inherited(),
                                      .timeout_s = options->timeout_s,
                                      .output = OUTPUT_DISCARD},
                           .counterpart = contest->contenders.count};
    EACH (earlier, contest->contenders)
        if (equal(earlier->id.linkage, name) || (equal(name, CONTROL_LINKAGE) && equal(command, name)))
            contender.id.linkage = format("%s (%zu)", name, contest->contenders.count + 1);
    if (timing->cold || timing->hide.count)
        survey(&contender, timing, command);
    PUSH(contest->contenders, contender);
}

static Values planned_looks(const CommandTiming *timing, const Options *options) {
    static const double planned[] = {8, 14, 24, 48, 128};
    Values looks = {0};
    if (options->rounds || (timing->commands.count == 1 && !timing->control))
        PUSH(looks, options->rounds ? (double)options->rounds : 10);
    for (size_t i = 0; looks.count == i && i < COUNT(planned); i++)
        PUSH(looks, planned[i]);
    return looks;
}

Run *time_commands(const CommandTiming *timing, const Options *options) {
    Contest contest = {.title = "timing",
                       .looks = planned_looks(timing, options),
                       .seconds = timing->seconds,
                       .watch = WORDS("wall"),
                       .gate = WORDS("wall"),
                       .keep = options->out ? WORDS("wall", "pace") : WORDS("wall"),
                       .cold = timing->cold,
                       .warm_up = true,
                       .seed = options->seed,
                       .margins = options->margins};
    machine_lock();
    EACH (command, timing->commands)
        enter(&contest, timing, options, *command, one_line(scrubbed(*command)));
    if (timing->control)
        enter(&contest, timing, options, timing->commands.at[0], CONTROL_LINKAGE);
    json_auto_t *machine = machine_describe("");
    json_object_del(machine, "pinned_cpus");
    Run *run = run_create(options->out, header_new(options, machine));
    json_t *experiment = record_new("experiment", (CellId){.experiment = EXPERIMENT});
    set_text(experiment, "kind", "timing");
    set_text(experiment, "question", "How long does each command take, against the first?");
    run_append(run, experiment);
    contest_run(&contest, run);
    EACH (cell, run->cells)
        if ((*cell)->failures)
            fail("'%s' failed, so it has no timing: %s", (*cell)->id.linkage, (*cell)->failure);
    EACH (cell, run->cells)
        if (run_record(run, "check", (*cell)->id, "runs"))
            fail("'%s' has no timing: %s", (*cell)->id.linkage,
                 get_text(run_record(run, "check", (*cell)->id, "runs"), "note"));
    run_append(run, record_new("end", (CellId){0}));
    progress_clear();
    return run;
}
