/* What each linkage weighs, and what it depends on. */
#include "experiment/session.h"

#include "base/files.h"
#include "elf/object.h"
#include "experiment/sample.h"

#include <math.h>
#include <string.h>

static json_t *fact_new(CellId id, const char *metric) {
    json_t *fact = record_new("fact", id);
    set_text(fact, "metric", metric);
    return fact;
}

static void record_number(Run *run, CellId id, const char *metric, double value, const char *note) {
    json_t *fact = fact_new(id, metric);
    set_number(fact, "value", value);
    set_text(fact, "note", note);
    run_append(run, fact);
}

static void record_list(Run *run, CellId id, const char *metric, Words items) {
    json_t *fact = fact_new(id, metric);
    set_words(fact, "items", sorted_words(items));
    run_append(run, fact);
}

double record_footprint(Session *session, const Program *program, const char *experiment) {
    const CellId id = {experiment, program->toolkit->name, program->linkage->name, ""};
    if (!session_require(session, program, id))
        return NAN;
    const Launch request = session_launch(session, program, true);
    SAMPLE sample = sample_of(launch(&request), program);
    if (sample.failure) {
        run_append(session->run, check_new(id, "runs", "broken", sample.failure));
        return NAN;
    }
    double ship = 0;
    const Words shipped = shipped_files(&sample, program);
    EACH (file, shipped)
        ship += (double)file_size(*file);
    Words opened = {0};
    EACH (path, sample.messages.mapped)
        if (strstr(base_name(*path), ".so"))
            words_add_once(&opened, base_name(*path));
    record_number(session->run, id, "size", (double)file_size(program->product.path), NULL);
    record_number(session->run, id, "ship", ship, NULL);
    record_number(session->run, id, "link_time", program->product.milliseconds,
                  program->product.was_cached ? "one link, timed when the cache was filled"
                                              : "one link, beside the others");
    record_list(session->run, id, "dependencies", read_dynamic(program->product.path).needed);
    record_list(session->run, id, "opened", opened);
    return ship;
}

static Words prepare(const Session *session, Experiment *experiment) {
    if (experiment->sections.count)
        section_fail(experiment->sections.at, NULL,
                     "a footprint experiment has only the section [experiment]");
    experiment->seconds = 1;
    return session_linkages(session);
}

static void run(Session *session, const Experiment *experiment) {
    const Words linkages = session_linkages(session);
    EACH (toolkit, session->toolkits)
        EACH (linkage, linkages)
            record_footprint(session, session_program(session, toolkit, *linkage), experiment->name);
}

const Kind footprint_kind = {"footprint", prepare, run};
