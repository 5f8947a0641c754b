#include "experiment/footprint.h"

#include "base/files.h"
#include "elf/object.h"
#include "experiment/sample.h"

#include <math.h>
#include <string.h>

static void record_number(Run *run, CellId id, const char *metric, double value, const char *note) {
    run_add_fact(run, (Fact){.id = id, .metric = metric, .kind = FACT_NUMBER, .value = value, .note = note});
}

static void record_list(Run *run, CellId id, const char *metric, Words items) {
    run_add_fact(run, (Fact){.id = id, .metric = metric, .kind = FACT_LIST, .items = sorted_words(items)});
}

double record_footprint(Session *session, const Program *program, const char *experiment) {
    const CellId id = {experiment, program->toolkit->name, program->linkage->name, ""};
    if (!session_require(session, program, id))
        return NAN;
    const Launch request = session_launch(session, program, true);
    const Sample sample = sample_of(launch(&request), program, session->metrics);
    if (sample.failure) {
        run_add_fact(session->run, (Fact){.id = id,
                                          .metric = RUNS_METRIC,
                                          .kind = FACT_RUNS,
                                          .status = STATUS_BROKEN,
                                          .note = sample.failure});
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
                     "unknown section '%s'; choose from: metric, headline, figure",
                     experiment->sections.at->type);
    experiment->seconds = 1;
    return session_linkages(session);
}

static void run(Session *session, const Experiment *experiment) {
    const Words linkages = session_linkages(session);
    EACH (toolkit, session->toolkits)
        EACH (linkage, linkages)
            record_footprint(session, session_program(session, toolkit, *linkage), experiment->name);
}

const Kind footprint_kind = {.name = "footprint", .prepare = prepare, .run = run};
