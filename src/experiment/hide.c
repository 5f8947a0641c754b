/* Every linkage with each library hidden: what was expected, what happened, and the proof. */
#include "experiment/session.h"

#include "base/files.h"
#include "base/parallel.h"
#include "elf/object.h"
#include "experiment/gpu_room.h"
#include "experiment/sample.h"
#include "host/machine.h"
#include "launch/audit.h"

#include <string.h>

#define RUNS "runs correctly"
#define LOADS "loads, and stops at the missing GPU"
#define REFUSED "refused by the loader"
#define DLOPEN_FAILS "fails at dlopen"

typedef struct {
    const char *name, *file; /* libcudart; the copy that a child would get, or NULL */
    const char *control_problem;
} Target;

typedef struct {
    const Section *section;
    const Program *program;
    const Target *target;
    json_t *record;
} Trial;

typedef struct {
    Session *session;
    const Experiment *experiment;
    LIST(Trial) trials;
} Matrix;

static const char *expectation(const Section *section, const char *mode) {
    const char *value =
        lower_case(section_require(section, section_text(section, "always") ? "always" : mode));
    double code;
    if (starts_with(value, "cuda ") && parse_number(value + strlen("cuda "), 1, 999, &code))
        return format("fails at a CUDA call with %.0f", code);
    if (!words_have(WORDS("runs", "refused", "dlopen fails"), value))
        section_fail(section, mode,
                     "unknown outcome '%s'; choose from: runs, refused, dlopen fails, cuda CODE", value);
    return equal(value, "runs") ? RUNS : equal(value, "refused") ? REFUSED : DLOPEN_FAILS;
}

static const char *observation(const Matrix *matrix, const Program *program, const Sample *sample) {
    const Messages *messages = &sample->messages;
    if (!sample->failure)
        return matrix->session->options.workload.files.count ? "runs, and exits 0" : RUNS;
    if (sample->outcome.status == 127 &&
        strstr(sample->outcome.output, "error while loading shared libraries"))
        return REFUSED;
    if (messages->main_ns && strstr(sample->outcome.output, "dlopen failed: "))
        return DLOPEN_FAILS;
    if (equal(messages->failed_call, "cudaGetDeviceCount") &&
        session_gpu_problem(matrix->session, program->toolkit))
        return LOADS;
    return messages->failed_call ? format("fails at a CUDA call with %ld", messages->error_code)
                                 : sample->failure;
}

/* Without a GPU the workload never reaches its dlopen, so that is tried on its own. */
static Launch trial_launch(const Matrix *matrix, const Trial *trial) {
    const Program *program = trial->program;
    return session_launch(matrix->session, program,
                          session_gpu_problem(matrix->session, program->toolkit) &&
                              (equal(linkage_mode(program->linkage, "cublas"), "dlopen") ||
                               matrix->session->options.workload.files.count));
}

static const char *observe(const Matrix *matrix, const Trial *trial, const Sample *sample) {
    const bool has_gpu = !session_gpu_problem(matrix->session, trial->program->toolkit);
    return !has_gpu && !sample->failure ? LOADS : observation(matrix, trial->program, sample);
}

/* Hides the same files without the loader's help. Returns the proof; `*agrees` is cleared on a conflict. */
static const char *cross_check(const Matrix *matrix, const Trial *trial, Words files, const char *observed,
                               bool *agrees) {
    Launch request = trial_launch(matrix, trial);
    Words argv = WORDS(own_executable(), "hide", "--mount", trial->target->file);
    words_extend(&argv, files);
    PUSH(argv, "--");
    words_extend(&argv, request.argv);
    request.argv = argv;
    SAMPLE sample = sample_of(launch(&request), trial->program);
    if (sample.outcome.status == EXIT_WRAPPER)
        return "no mount namespace is allowed here for a cross-check";
    const char *seen = observe(matrix, trial, &sample);
    *agrees &= equal(seen, observed);
    return equal(seen, observed) ? "a mount namespace agrees"
                                 : format("a mount namespace DISAGREES: %s", seen);
}

static const char *mapping_proof(const Trial *trial, const Audit *audit, const Sample *sample, bool *proven) {
    Words mapped = {0};
    words_extend(&mapped, sample->messages.mapped);
    EACH (process, audit->processes)
        words_extend(&mapped, process->objects);
    EACH (path, mapped)
        if (equal(library_stem(*path), trial->target->name) || same_file(*path, trial->target->file)) {
            *proven = false;
            return "the file WAS mapped";
        }
    return audit->matched.count ? "asked for, and not mapped" : "never asked for, and not mapped";
}

/* Why a failure is not the hidden library's doing, or NULL. */
static const char *other_cause(const Matrix *matrix, const Trial *trial, const Sample *sample,
                               const char *observed, bool held) {
    if (!matrix->session->options.workload.files.count)
        return held ? NULL : or_else(gpu_shortage(matrix->session), gpu_refusal(&sample->messages));
    if (!sample->failure || equal(observed, REFUSED) || equal(observed, DLOPEN_FAILS))
        return NULL;
    const Launch request = trial_launch(matrix, trial);
    SAMPLE unhidden = sample_of(launch(&request), trial->program);
    return unhidden.failure ? format("it fails with nothing hidden too: %s", unhidden.failure) : NULL;
}

static void run_trial(void *context, size_t index) {
    const Matrix *matrix = context;
    Trial *trial = &matrix->trials.at[index];
    const Program *program = trial->program;
    const CellId id = {matrix->experiment->name, program->toolkit->name, program->linkage->name,
                       trial->target->name};
    if (trial->target->control_problem) {
        trial->record = check_new(id, "outcome", "skipped", trial->target->control_problem);
        return;
    }
    const Audit audit = launch_audited(trial_launch(matrix, trial), WORDS(trial->target->name));
    SAMPLE sample = sample_of(audit.outcome, program);
    const char *observed = observe(matrix, trial, &sample);
    const char *expected =
        expectation(trial->section,
                    linkage_mode(program->linkage, section_choice(trial->section, "part", "cudart cublas")));
    if (equal(expected, RUNS) && session_gpu_problem(matrix->session, program->toolkit))
        expected = LOADS;
    if (matrix->session->options.workload.files.count) /* what a user's program needs is the question */
        expected = NULL;
    bool proven = audit.processes.count > 0;
    Words proof =
        WORDS(proven ? "the hider reported in" : "the hider did NOT report in", "the control failed");
    PUSH(proof, mapping_proof(trial, &audit, &sample, &proven));
    PUSH(proof, cross_check(matrix, trial, audit.hidden_files, observed, &proven));
    const bool held = proven && (!expected || equal(expected, observed));
    const char *excuse = other_cause(matrix, trial, &sample, observed, held);
    trial->record = check_new(id, "outcome", excuse ? "skipped" : held ? "held" : "broken", excuse);
    if (excuse)
        return;
    set_text(trial->record, "expected", expected);
    set_observed(trial->record, "observed", observed);
    set_observed(trial->record, "proof", join(proof, "; "));
    set_observed(trial->record, "output", sample.failure ? outcome_text(&sample.outcome, true) : NULL);
}

static void record_trial(void *context, size_t index) {
    const Matrix *matrix = context;
    run_append(matrix->session->run, matrix->trials.at[index].record);
}

/* The control opens the library twice: it must succeed as things are, and fail with it hidden. */
static const Target *prepare_target(const Session *session, const Toolkit *toolkit, const Section *section) {
    Target *target = NEW(Target);
    target->name = section_require(section, "library");
    const bool is_driver = equal(target->name, "libcuda");
    target->file = is_driver ? get_text(session->gpu, "library")
                             : toolkit_library(toolkit, target->name + strlen("lib"));
    const Product opener = build_library_opener();
    if (is_driver && session_gpu_problem(session, toolkit))
        target->control_problem = session_gpu_problem(session, toolkit);
    else if (!target->file || opener.problem)
        target->control_problem =
            or_else(opener.problem, format("toolkit %s has no %s", toolkit->name, target->name));
    if (target->control_problem)
        return target;
    const Launch control = {.argv =
                                WORDS(opener.path, or_else(read_dynamic(target->file).soname, target->file)),
                            .environment = session_environment(session, toolkit),
                            .timeout_s = session->options.timeout_s};
    const Outcome visible = launch(&control), hidden = launch_audited(control, WORDS(target->name)).outcome;
    if (!outcome_ok(&visible) || hidden.status != 1)
        target->control_problem =
            format("hiding %s cannot be proven: the control gave %s without it and %s with it", target->name,
                   outcome_text(&hidden, false), outcome_text(&visible, false));
    return target;
}

static Words prepare(const Session *session, Experiment *experiment) {
    const Words linkages = session_linkages(session);
    EACH (section, experiment->sections) {
        if (!equal(section->type, "hide"))
            section_fail(section, NULL, "unknown section '%s'; choose from: hide", section->type);
        section_allow(section, "library part always shared static dlopen", "");
        if (!starts_with(section_require(section, "library"), "lib"))
            section_fail(section, "library", "a library is named like libcudart");
        EACH (name, linkages)
            expectation(section, linkage_mode(linkage_named(session->linkages, *name),
                                              section_choice(section, "part", "cudart cublas")));
    }
    experiment->seconds = 5;
    return linkages;
}

static void run(Session *session, const Experiment *experiment) {
    Matrix matrix = {session, experiment, {0}};
    const Words linkages = session_linkages(session);
    EACH (toolkit, session->toolkits)
        EACH (section, experiment->sections) {
            const Target *target = prepare_target(session, toolkit, section);
            EACH (linkage, linkages) {
                const Program *program = session_program(session, toolkit, *linkage);
                if (session_require(session, program,
                                    (CellId){experiment->name, toolkit->name, *linkage, ""}))
                    PUSH(matrix.trials, {section, program, target, NULL});
            }
        }
    /* A user's program may not bear a twin. */
    const size_t workers = session->options.workload.files.count ? 1 : gpu_seats(session, machine_workers(1));
    parallel_for(matrix.trials.count, workers < 4 ? workers : 4, run_trial, record_trial, &matrix);
}

const Kind hide_kind = {"hide", prepare, run};
