/* run.json: what was asked, and of which machine. */
#include "experiment/header.h"

#include "base/clock.h"

#include <inttypes.h>

json_t *header_new(const Options *options, json_t *machine) {
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    json_t *margins = json_object();
    for (size_t i = 0; i < COUNT(margin_names); i++)
        set_number(margins, margin_names[i], options->margins.of[i]);
    json_t *header = json_pack("{si ss ss ss sb so sO s[]}", "format", RUN_FORMAT, "linklab", LINKLAB_VERSION,
                               "started", started, "seed", format("%" PRIu64, options->seed), "quick",
                               options->quick, "margins", margins, "machine", machine, "toolkits");
    set_observed(header, "command", options->command);
    set_observed(header, "reproduce", options->reproduce);
    return header;
}

static json_t *describe_toolkit(const Toolkit *toolkit) {
    json_t *description = json_pack("{sb}", "static_cublas", toolkit_is_complete(toolkit));
    set_text(description, "name", toolkit->name);
    set_text(description, "version", toolkit->version);
    set_text(description, "cublas", toolkit->cublas_version);
    set_text(description, "layout", toolkit->layout);
    return description;
}

static const char *compiler_version(void) {
    Words argv = compiler();
    PUSH(argv, "--version");
    const Outcome outcome = launch(&(Launch){.argv = argv, .timeout_s = 30});
    return outcome_ok(&outcome) && *outcome.output ? split(outcome.output, "\n").at[0] : "none on this node";
}

/* Without its address or any path. */
static json_t *public_gpu(const json_t *gpu) {
    json_t *copy = json_deep_copy(gpu);
    json_object_del(copy, "library");
    json_object_del(copy, "pci");
    return copy;
}

json_t *session_header(const Session *session) {
    json_t *header = header_new(&session->options, session->machine), *linkages = json_object();
    json_object_set_new(header, "gpu", public_gpu(session->gpu));
    set_observed(header, "compiler", compiler_version());
    EACH (toolkit, session->toolkits)
        json_array_append_new(json_object_get(header, "toolkits"), describe_toolkit(toolkit));
    EACH (program, session->programs) {
        json_t *linkage = json_object();
        set_text(linkage, "summary", program->linkage->summary);
        set_words(linkage, "link",
                  link_commands(program->linkage, program->toolkit, session->options.capability));
        json_object_set_new(linkages, program->linkage->name, linkage);
    }
    json_object_set_new(header, "linkages", linkages);
    if (session->options.workload.files.count)
        set_words(header, "workload", session->options.workload.files);
    return header;
}

void require_same_setting(const json_t *stored, const json_t *present) {
    static const char *const parts[][2] = {{"machine", "cpu"}, {"machine", "pinned_cpus"}, {"gpu", "name"},
                                           {"gpu", "driver"},  {"toolkits", NULL},         {"linklab", NULL}};
    for (size_t i = 0; i < COUNT(parts); i++) {
        const json_t *then = json_object_get(stored, parts[i][0]),
                     *now = json_object_get(present, parts[i][0]);
        if (parts[i][1]) {
            then = json_object_get(then, parts[i][1]);
            now = json_object_get(now, parts[i][1]);
        }
        if (then != now && !json_equal(then, now))
            fail("cannot resume: '%s' in run.json no longer describes this machine, and one run never mixes "
                 "two",
                 or_else(parts[i][1], parts[i][0]));
    }
}
