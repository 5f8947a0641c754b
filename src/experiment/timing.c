/* Timing experiments: each [group] becomes a contest between cells. */
#include "experiment/groups.h"

#include "base/bounds.h"
#include "experiment/rounds.h"
#include "host/gpu.h"
#include "launch/environment.h"

#include <math.h>

static size_t index_of(const Contest *contest, CellId id, size_t fallback) {
    for (size_t i = 0; i < contest->contenders.count; i++) {
        const CellId other = contest->contenders.at[i].id;
        if (equal(other.toolkit, id.toolkit) && equal(other.linkage, id.linkage) &&
            equal(other.variant, id.variant))
            return i;
    }
    return fallback;
}

static Contender contender_for(const Session *session, const Experiment *experiment, const Section *group,
                               const Program *program, const Choice *choice) {
    const Words focus = section_names(group, "focus");
    Contender contender = {.id = choice_cell(experiment, group, program->toolkit, choice),
                           .launch = session_launch(
                               session, program, equal(section_choice(group, "until", "exit main"), "main")),
                           .program = program};
    contender.focus = words_have(focus, contender.id.linkage);
    words_extend(&contender.launch.argv, section_words(group, "args"));
    Words variables = section_lines(group, "env");
    words_extend(&variables, choice_settings(experiment, choice, "env"));
    contender.launch.environment = environment_with(contender.launch.environment, variables);
    if (session->options.workload.files.count)
        contender.launch.output = OUTPUT_DISCARD;
    return contender;
}

static void enter_toolkit(Session *session, const Experiment *experiment, const Section *group,
                          const Toolkit *toolkit, Contest *contest) {
    const char *gpu = group_gpu(group), *problem = session_gpu_problem(session, toolkit);
    if (problem && equal(gpu, "maybe"))
        contest->excuse = problem;
    const size_t baseline = contest->contenders.count;
    const Choices choices = choices_of(session, experiment, group);
    EACH (choice, choices) {
        if (choice->goal && !goal_resolve(session, experiment, toolkit, choice))
            continue;

        CellId id = choice_cell(experiment, group, toolkit, choice);
        if (problem && equal(gpu, "needed")) {
            run_append(session->run, check_new(id, "runs", "skipped", problem));
            continue;
        }
        const Program *program = session_program(session, toolkit, choice->linkage);
        if (session_require(session, program, id) && index_of(contest, id, SIZE_MAX) == SIZE_MAX) {
            Contender contender = contender_for(session, experiment, group, program, choice);
            id.toolkit = session->toolkits.at[0].name;
            contender.baseline = baseline;
            contender.counterpart = choice->is_control ? contest->contenders.count
                                                       : index_of(contest, id, contest->contenders.count);
            PUSH(contest->contenders, contender);
        }
    }
}

static void record_gpu_state(Session *session, const Experiment *experiment, const Section *group) {
    json_auto_t *state = gpu_state(get_text(session->gpu, "pci"));
    json_t *record = record_new("gpu", (CellId){.experiment = experiment->name, .variant = group->name});
    const Words keys = WORDS("other_processes", "utilization", "free_mib", "temperature_c");
    EACH (key, keys)
        set_number(record, *key, get_number(state, *key));
    run_append(session->run, record);
}

static void check_identical(Session *session, const Contest *contest) {
    EACH (contender, contest->contenders) {
        const Cell *cell = contender->cell, *baseline = contest->contenders.at[contender->baseline].cell;
        if (!cell->digests.count || !baseline->digests.count)
            continue;
        const bool steady = cell->digests.count == 1;
        const bool identical = steady && equal(cell->digests.at[0], baseline->digests.at[0]);
        json_t *check = check_new(cell->id, "identical", identical ? "held" : "broken", NULL);
        set_text(check, "expected", "outputs are bit-identical");
        set_text(check, "observed",
                 identical ? "outputs are bit-identical"
                 : steady  ? format("outputs differ from %s's", baseline->id.linkage)
                           : "outputs differ between launches");
        set_text(check, "proof", format("digest %s", join(cell->digests, ", ")));
        run_append(session->run, check);
    }
}

static Contest contest_for(const Session *session, const Experiment *experiment, const Section *group) {
    Contest contest = {.title = format("%s: %s", experiment->name, group->name),
                       .looks = group_looks(group),
                       .seconds =
                           section_number(group, "seconds", 60, 86400) * (double)session->toolkits.count,
                       .least = session->options.rounds ? 0 : section_number(group, "least", 0, MAX_ROUNDS),
                       .watch = section_names(group, "watch"),
                       .gate = section_names(group, "gate"),
                       .keep = section_names(group, "metrics"),
                       .cold = equal(section_choice(group, "cache", "warm cold"), "cold"),
                       .warm_up = equal(section_choice(group, "warm_up", "yes no"), "yes"),
                       .seed = session->options.seed,
                       .margins = session->options.margins};
    if (session->options.rounds) {
        contest.looks.at[0] = (double)session->options.rounds;
        contest.looks.count = 1;
    }
    return contest;
}

static void run_group(Session *session, const Experiment *experiment, const Section *group) {
    const CellId id = {.experiment = experiment->name, .variant = group->name};
    Contest contest = contest_for(session, experiment, group);
    contest.seconds_after = session->seconds_after = fmax(0, session->seconds_after - contest.seconds);
    if (run_record(session->run, "done", id, ""))
        return;
    EACH (toolkit, session->toolkits)
        enter_toolkit(session, experiment, group, toolkit, &contest);
    if (!contest.contenders.count)
        return;
    const bool has_gpu = !json_object_get(session->gpu, "absent");
    if (has_gpu && equal(section_choice(group, "driver", "idle held"), "held"))
        contest.spared = gpu_hold_driver();
    contest_run(&contest, session->run);
    kill_strays(0);
    if (has_gpu && !equal(group_gpu(group), "unneeded"))
        record_gpu_state(session, experiment, group);
    if (section_flag(group, "identical"))
        check_identical(session, &contest);
    run_append(session->run, record_new("done", id));
}

static void run(Session *session, const Experiment *experiment) {
    EACH (section, experiment->sections) {
        if (!is_wanted(experiment, section))
            continue;
        if (equal(section->type, "group"))
            run_group(session, experiment, section);
        else if (equal(section->type, "goal"))
            EACH (toolkit, session->toolkits)
                goal_decide(session, experiment, section, toolkit);
    }
}

const Kind timing_kind = {"timing", timing_prepare, run};
