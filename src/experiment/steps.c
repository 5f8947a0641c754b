/* Disputes: shell steps that provoke a failure, apply its fixes and try its non-fixes. Nothing is
 * timed here, so the steps of all such experiments run side by side. */
#include "experiment/step.h"

#include "base/files.h"
#include "base/parallel.h"
#include "base/privacy.h"
#include "experiment/gpu_room.h"
#include "host/machine.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/utsname.h>

enum { PREPARATION_FAILED = 111, STEP_TIMEOUT_S = 600 };

typedef struct {
    Step step;
    const Experiment *experiment;
    const Bench *bench;
    const char *folder;
    size_t depth; /* the longest chain of steps before it */
    json_t *record;
    bool usable; /* later steps may build on it */
} Work;

typedef struct {
    Run *run;
    LIST(Work) works;
    LIST(Work *) queue;
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    sem_t gpu_seats;
} Board;

static bool follows(const Work *work, const Work *earlier) {
    return earlier->folder == work->folder &&
           words_have(section_names(work->step.section, "after"), earlier->step.section->name);
}

static const char *obstacle(Board *board, const Work *work, Words needs) {
    EACH (need, needs)
        if (bench_lacks(work->bench, *need))
            return bench_lacks(work->bench, *need);
    const char *reason = NULL;
    pthread_mutex_lock(&board->lock);
    for (const Work *earlier = board->works.at; earlier < work && !reason; earlier++) {
        if (!follows(work, earlier))
            continue;
        while (!earlier->record)
            pthread_cond_wait(&board->progressed, &board->lock);
        if (!earlier->usable)
            reason = format("%s", or_else(get_text(earlier->record, "note"),
                                          format("the step %s broke", earlier->step.section->name)));
    }
    pthread_mutex_unlock(&board->lock);
    return reason;
}

static Outcome shell(const Work *work, const char *script) {
    const Outcome outcome = launch(&(Launch){.argv = WORDS("/bin/sh", "-c", script),
                                             .environment = work->bench->environment,
                                             .folder = work->folder,
                                             .timeout_s = STEP_TIMEOUT_S});
    fail_if_disk_full(&outcome);
    return outcome;
}

/* Only the last command is on trial; those before it must succeed. */
static const char *script_of(Words commands) {
    Text script = {0};
    for (size_t i = 0; i + 1 < commands.count; i++)
        text_add(&script, "{ %s\n} || exit %d\n", commands.at[i], PREPARATION_FAILED);
    return format("%s%s", text_of(script), commands.at[commands.count - 1]);
}

static bool should_work(const Work *work, const char *role) {
    const char *rule = step_text(&work->step, "works_if");
    return rule ? shell(work, rule).status == 0 : !equal(role, "failure") && !equal(role, "non-fix");
}

static json_t *perform(const Work *work, CellId id, const char *role) {
    const Step *step = &work->step;
    const Words commands = step_lines(step, "run");
    const Outcome outcome = shell(work, script_of(commands));
    const bool works = outcome_ok(&outcome),
               tried = outcome.status != PREPARATION_FAILED && !outcome.timed_out;
    const char *pattern = step_text(step, works ? "shows" : "error");
    const char *lines = pattern ? matching_lines(outcome.output, pattern,
                                                 (size_t)section_number(step->section, "lines", 1, 100))
                                : NULL;
    const bool observation = tried && equal(role, "observation"), expected = should_work(work, role);
    const bool held = tried && works == expected && (lines || !pattern);
    json_t *record = observation ? record_new("fact", id)
                                 : check_new(id, step->section->name, held ? "held" : "broken", NULL);
    set_text(record, "metric", step->section->name);
    set_text(record, "expected", observation ? NULL : expected ? "works" : "fails");
    set_text(record, "observed",
             !tried              ? "could not be tried"
             : lines || !pattern ? (works ? "works" : "fails")
                                 : (works ? "works, with other output" : "fails otherwise"));
    set_observed(record, "output", lines ? lines : works && !pattern ? NULL : outcome_text(&outcome, true));
    json_object_set_new(record, "commands", words_to_json(commands));
    return record;
}

static json_t *perform_on_gpu(Board *board, const Work *work, CellId id, const char *role) {
    sem_wait(&board->gpu_seats);
    json_auto_t *record = perform(work, id, role);
    const bool as_hoped = equal(get_text(record, "verdict"), "held") ||
                          (record_is(record, "fact") && equal(get_text(record, "observed"), "works"));
    const char *shortage = as_hoped ? NULL : gpu_shortage(work->bench->session);
    sem_post(&board->gpu_seats);
    return shortage ? check_new(id, work->step.section->name, "skipped", shortage) : json_incref(record);
}

static void run_step(void *context, size_t index) {
    Board *board = context;
    Work *work = board->queue.at[index];
    const Step *step = &work->step;
    const CellId id = {work->experiment->name, work->bench->toolkit->name, "", step->instance};
    const char *role = section_choice(step->section, "role", "proof setup failure fix non-fix observation");
    const Words needs = split(format("cc %s", or_else(step_text(step, "needs"), "")), " ,");
    const char *reason = obstacle(board, work, needs);
    const bool on_gpu =
        words_have(needs, "gpu") || words_have(needs, "two-gpus") || words_have(needs, "gpu-if-any");
    json_t *record = reason   ? check_new(id, step->section->name, "skipped", reason)
                     : on_gpu ? perform_on_gpu(board, work, id, role)
                              : perform(work, id, role);
    set_text(record, "role", role);
    set_text(record, "claim", step_text(step, "claim"));
    set_text(record, "stand_in", step_text(step, "stand_in"));
    pthread_mutex_lock(&board->lock);
    work->usable = record_is(record, "fact") || equal(get_text(record, "verdict"), "held");
    set_number(record, "position", (double)(work - board->works.at));
    work->record = record;
    run_append(board->run, json_incref(record));
    pthread_cond_broadcast(&board->progressed);
    pthread_mutex_unlock(&board->lock);
}

static void add_works(Board *board, const Experiment *experiment, const Bench *bench) {
    const char *folder = path_join(bench->folder, format("work/%s", experiment->name));
    make_folders(folder);
    privacy_alias(folder, "$PWD");
    const Outcome copied =
        launch(&(Launch){.argv = WORDS("cp", "-RL", "--no-preserve=mode", path_join(experiment->folder, "."),
                                       path_join(experiments_folder(), "workload/cuda_api.h"), folder)});
    if (!outcome_ok(&copied))
        fail("cannot copy %s to %s: %s", experiment->folder, folder, outcome_text(&copied, true));
    const Steps steps = steps_of(experiment);
    EACH (step, steps) {
        Work work = {.step = *step, .experiment = experiment, .bench = bench, .folder = folder};
        EACH (earlier, board->works)
            if (follows(&work, earlier) && earlier->depth >= work.depth)
                work.depth = earlier->depth + 1;
        PUSH(board->works, work);
    }
}

static void run(Session *session, const Experiment *first) {
    struct utsname system; /* the nodes of a cluster may share the cache */
    uname(&system);
    const char *scratch = format("%s/scratch-%016" PRIx64, cache_folder(), hash_text(system.nodename));
    if (run_record(session->run, "done", (CellId){.variant = "steps"}, ""))
        return;
    remove_tree(scratch);
    Board board = {
        .run = session->run, .lock = PTHREAD_MUTEX_INITIALIZER, .progressed = PTHREAD_COND_INITIALIZER};
    EACH (toolkit, session->toolkits) {
        const Bench *bench =
            bench_new(session, toolkit, format("%s/%td", scratch, toolkit - session->toolkits.at));
        EACH (experiment, session->experiments)
            if (experiment >= first && experiment->kind == first->kind)
                add_works(&board, experiment, bench);
    }
    /* Shallow steps first, so that few workers sit waiting for another. */
    for (size_t depth = 0; board.queue.count < board.works.count; depth++)
        EACH (work, board.works)
            if (work->depth == depth)
                PUSH(board.queue, work);
    const size_t workers = gpu_is_exclusive(session) ? 1 : machine_workers(2);
    sem_init(&board.gpu_seats, 0, (unsigned)gpu_seats(session, workers));
    parallel_for(board.queue.count, workers, run_step, NULL, &board);
    remove_tree(scratch);
    run_append(session->run, record_new("done", (CellId){.variant = "steps"}));
}

static Words prepare(const Session *session, Experiment *experiment) {
    (void)session;
    experiment->seconds = (double)steps_of(experiment).count / 8;
    return (Words){0};
}

const Kind steps_kind = {"steps", prepare, run};
