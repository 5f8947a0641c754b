#include "experiment/session.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/privacy.h"
#include "experiment/header.h"
#include "host/gpu.h"
#include "host/machine.h"
#include "launch/environment.h"

#include <stdlib.h>
#include <string.h>

static bool suits(const Experiment *experiment, const Options *options) {
    return !equal(experiment->workload, options->workload.files.count ? "own" : "user");
}

static Experiments select_experiments(const Options *options) {
    const Experiments all = experiments_read(options->quick);
    Experiments chosen = {0};
    Words names = {0};
    EACH (experiment, all) {
        if (!suits(experiment, options))
            continue;
        PUSH(names, experiment->name);
        size_t requests = 0;
        EACH (request, options->experiments) {
            const Words parts = split(lower_case(*request), ":");
            if (!parts.count || !equal(parts.at[0], lower_case(experiment->name)))
                continue;
            /* Named twice, it runs whole. */
            experiment->only_group = requests++ ? NULL : parts.at[1];
        }
        if (requests || !options->experiments.count)
            PUSH(chosen, *experiment);
    }
    EACH (request, options->experiments)
        if (!words_have(split(lower_case(join(names, "/")), "/"),
                        lower_case(copy_text(*request, strcspn(*request, ":")))))
            fail("unknown experiment '%s'%s; choose from: %s", *request,
                 options->workload.files.count ? " for --workload" : "", join(names, ", "));
    return chosen;
}

Words session_linkages(const Session *session) {
    Words names = WORDS(session->linkages.at[0].name);
    EACH (linkage, session->linkages)
        if (session->options.linkages.count ? words_have(session->options.linkages, linkage->name) ||
                                                  words_have(session->options.linkages, "all")
                                            : linkage->standard)
            words_add_once(&names, linkage->name);
    return names;
}

static Words linkages_needed(Session *session) {
    EACH (name, session->options.linkages)
        if (!linkage_named(session->linkages, *name) && !equal(*name, "all"))
            fail("unknown linkage '%s'; choose from: %s, all", *name, linkage_names(session->linkages));
    Words needed = {0};
    EACH (experiment, session->experiments) {
        if (experiment->only_group && experiment->kind != &timing_kind)
            fail("the experiment %s has no groups", experiment->name);
        words_extend(&needed, experiment->kind->prepare(session, experiment));
    }
    return needed;
}

static void plan_programs(Session *session) {
    const Words needed = linkages_needed(session);
    EACH (toolkit, session->toolkits)
        EACH (linkage, session->linkages)
            if (words_have(needed, linkage->name))
                PUSH(session->programs, {.toolkit = toolkit, .linkage = linkage});
}

Session *session_open(Options options) {
    Session *session = NEW(Session);
    *session = (Session){
        .options = options, .linkages = linkages_read(), .experiments = select_experiments(&options)};
    session->toolkits = toolkits_chosen(options.toolkits);
    linkages_needed(session); /* refuses a bad manifest before any waiting */
    privacy_alias(folder_of(own_path("-")), "$LINKLAB");
    make_folders(cache_folder());
    privacy_alias(cache_folder(), "$LINKLAB_CACHE");
    for (size_t i = 0; i < session->toolkits.count; i++) {
        const bool by_path = i < options.toolkits.count && *options.toolkits.at[i] == '/';
        privacy_alias(by_path ? options.toolkits.at[i] : session->toolkits.at[i].root,
                      i ? format("$CUDA_HOME%zu", i + 1) : "$CUDA_HOME");
    }
    machine_honour_scheduler();
    machine_lock();
    /* A run leaves out what only a GPU could use; a build cannot know where its programs will run. */
    session->gpu = options.out ? gpu_describe() : NULL;
    plan_programs(session);
    EACH (program, session->programs)
        if (program->linkage->pruned && !options.capability && !session->gpu)
            session->gpu = gpu_describe();
    if (!options.capability && json_object_get(session->gpu, "capability"))
        session->options.capability = (int)get_number(session->gpu, "capability");
    return session;
}

size_t session_build(Session *session) {
    progress(format("building %zu program%s", session->programs.count, plural(session->programs.count)), "",
             session->seconds_after + 10);
    programs_build(session->programs, &session->options.workload, session->options.capability);
    EACH (experiment, session->experiments)
        if (experiment->kind == &hide_kind)
            build_library_opener();
    size_t failures = 0, built = 0;
    EACH (program, session->programs) {
        failures += program->product.problem && !program->unavailable;
        built += program->product.path != NULL;
    }
    const Program *baseline = session->programs.at;
    if (baseline && !built && (baseline->product.tool_missing || session->options.workload.files.count))
        fail("cannot build the workload: %s", baseline->product.problem);
    return failures;
}

static void finish_run(const Session *session, int64_t start) {
    json_t *end = record_new("end", (CellId){0});
    const char *peak = strstr(text_of(read_file("/proc/self/status", 1 << 16)), "VmHWM:");
    set_number(end, "seconds", seconds_since(start));
    if (peak)
        set_number(end, "harness_mib", strtod(peak + strlen("VmHWM:"), NULL) / 1024);
    run_append(session->run, end);
}

Run *session_run(Session *session, bool resume) {
    const int64_t start = now_ns();
    session->machine = machine_describe(get_text(session->gpu, "pci"));
    session->cpus =
        machine_cpus(session->machine, session->options.workload.files.count ? "near_cpus" : "pinned_cpus");
    json_auto_t *header = session_header(session);
    Run *run = session->run =
        resume ? run_reopen(session->options.out) : run_create(session->options.out, json_incref(header));
    require_same_setting(run->header, header);
    if (run->complete)
        return run;
    EACH (experiment, session->experiments) {
        json_t *record = record_new("experiment", (CellId){.experiment = experiment->name});
        set_text(record, "kind", experiment->kind->name);
        set_text(record, "question", experiment->question);
        run_append(run, record);
        session->seconds_after += experiment->seconds * (double)session->toolkits.count;
    }
    session_build(session);
    EACH (experiment, session->experiments) {
        const CellId id = {.experiment = experiment->name};
        progress(experiment->name, "", session->seconds_after);
        const double after = session->seconds_after - experiment->seconds * (double)session->toolkits.count;
        if (!run_record(run, "done", id, ""))
            experiment->kind->run(session, experiment);
        session->seconds_after = after;
        kill_strays(0);
        run_append(run, record_new("done", id));
    }
    finish_run(session, start);
    progress_clear();
    return run;
}

const Program *session_program(const Session *session, const Toolkit *toolkit, const char *linkage) {
    EACH (program, session->programs)
        if (program->toolkit == toolkit && equal(program->linkage->name, linkage))
            return program;
    fail("the linkage %s was not planned", linkage);
}

const char *session_gpu_problem(const Session *session, const Toolkit *toolkit) {
    if (json_object_get(session->gpu, "absent"))
        return get_text(session->gpu, "absent");
    const long supported = (long)get_number(session->gpu, "driver_cuda") / 1000;
    return strtol(toolkit->version, NULL, 10) > supported
               ? format("the driver supports CUDA %ld, not %s; update it, or name an older toolkit",
                        supported, toolkit->version)
               : NULL;
}

Words session_environment(const Session *session, const Toolkit *toolkit) {
    Words folders = toolkit_run_path(toolkit);
    /* A user's program may need any folder of the user's path. */
    words_extend(&folders, session->options.workload.files.count
                               ? split(or_else(getenv("LD_LIBRARY_PATH"), ""), ":")
                               : needed_library_path());
    return environment_with(environment_known(), WORDS(format("LD_LIBRARY_PATH=%s", join(folders, ":"))));
}

Launch session_launch(const Session *session, const Program *program, bool stop_at_main) {
    Launch request = {.argv = WORDS(program->product.path),
                      .environment = session_environment(session, program->toolkit),
                      .cpus = &session->cpus,
                      .timeout_s = session->options.timeout_s,
                      .wants_messages = true};
    words_extend(&request.argv, session->options.workload.arguments);
    PUSH(request.environment, format("LINKLAB_MESSAGES=%d", MESSAGE_DESCRIPTOR));
    if (stop_at_main)
        PUSH(request.environment, "LINKLAB_STOP=1");
    return request;
}

json_t *check_new(CellId id, const char *metric, const char *verdict, const char *note) {
    json_t *record = record_new("check", id);
    set_text(record, "metric", metric);
    set_text(record, "verdict", verdict);
    set_observed(record, "note", note);
    return record;
}

bool session_require(Session *session, const Program *program, CellId id) {
    if (!program->product.problem)
        return true;
    /* A tuning option that this linker or toolkit lacks is no finding. */
    const bool excused = program->unavailable || !program->linkage->standard;
    json_t *check = check_new(id, "runs", excused ? "skipped" : "broken", program->product.problem);
    if (program->linkage->standard && !program->product.tool_missing)
        json_object_set_new(check, "missing", json_true());
    run_append(session->run, check);
    return false;
}
