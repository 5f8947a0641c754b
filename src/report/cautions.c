/* What a reader must know before quoting a run. */
#include "report/parts.h"

#include <math.h>

enum { MOST_LISTED = 3 };

static void add_some(Words *cautions, const char *lead, Words items) {
    if (!items.count)
        return;
    const size_t shown = items.count < MOST_LISTED ? items.count : MOST_LISTED;
    PUSH(*cautions, format("%s: %s%s.", lead, join(words_from(items.at, shown), "; "),
                           shown < items.count ? format("; and %zu more", items.count - shown) : ""));
}

Words gpu_cautions(const Run *run) {
    Words cautions = {0}, throttled = {0};
    EACH (cell, run->cells)
        if ((*cell)->throttled)
            PUSH(throttled, format("%s %s (%zu of %zu launches)", (*cell)->id.experiment,
                                   cell_text((*cell)->id), (*cell)->throttled, (*cell)->rounds));
    add_some(&cautions, "The GPU throttled its clocks in", throttled);
    if (json_object_size(run->shared_gpu) ||
        get_number(json_object_get(run->header, "gpu"), "other_processes") > 0)
        PUSH(
            cautions,
            "Another process was using the GPU, which shortens the driver's start and can lower throughput.");
    return cautions;
}

Words cautions_of(const Results *results) {
    Words cautions = {0}, broken = {0}, biased = {0}, noisy = {0}, brief = {0};
    if (!results->run->complete)
        PUSH(cautions, "This run is incomplete; linklab run --resume finishes it.");
    EACH (row, results->rows) {
        if (equal(row->verdict, "broken"))
            PUSH(broken, trimmed(format("%s %s %s", row->id.experiment, cell_text(row->id), row->metric)));
        if (is_watched(row) && equal(row->id.linkage, CONTROL_LINKAGE) && *row->verdict &&
            !equal(row->verdict, "same") && !equal(row->metric, "ready")) {
            Words *kind = row_differs(row) ? &biased : isnan(row->ratio.low) ? &brief : &noisy;
            PUSH(*kind,
                 trimmed(format("%s %s %s in %zu round%s", row->id.variant, metric_named(row->metric).title,
                                ratio_text(row->ratio), row->n, plural(row->n))));
        }
    }
    add_some(&cautions, "Broken", broken);
    add_some(&cautions,
             "The control (the baseline against itself) differed, so a difference this small is noise",
             biased);
    add_some(&cautions, "The control (the baseline against itself) was too noisy to settle", noisy);
    add_some(&cautions, "The control (the baseline against itself) had too few rounds for an interval",
             brief);
    words_extend(&cautions, gpu_cautions(results->run));
    return cautions;
}
