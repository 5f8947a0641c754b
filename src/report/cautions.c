#include "report/cautions.h"

#include "report/wording.h"

#include <math.h>

enum { MOST_LISTED = 3 };

static void add_some(Words *cautions, const char *lead, Words items) {
    if (!items.count)
        return;
    const size_t shown = items.count < MOST_LISTED ? items.count : MOST_LISTED;
    const char *rest = shown < items.count ? format("; and %zu more", items.count - shown) : "";
    PUSH(*cautions, format("%s: %s%s.", lead, join(words_from(items.at, shown), "; "), rest));
}

Words gpu_cautions(const Run *run) {
    Words cautions = {0};
    Words throttled = {0};
    EACH (cell, run->cells)
        if ((*cell)->throttled)
            PUSH(throttled, format("%s %s (%zu of %zu launches)", (*cell)->id.experiment,
                                   cell_text((*cell)->id), (*cell)->throttled, (*cell)->rounds));
    add_some(&cautions, "The GPU throttled its clocks in", throttled);
    if (run->shared_gpu.count || run->setting.gpu.state.other_processes > 0)
        PUSH(
            cautions,
            "Another process was using the GPU, which shortens the driver's start and can lower throughput.");
    else if (run->gpu_unwatched)
        PUSH(cautions, "NVML would not list the GPU's processes, so linklab cannot tell whether it had the "
                       "GPU to itself.");
    return cautions;
}

static const char *broken_text(const Row *row) {
    const char *place = trimmed(format("%s %s", row->id.experiment, cell_text(row->id)));
    if (is_fact(row, FACT_STEP))
        return format("%s, at the step %s", place, row->metric.name);
    const bool needs_no_name = !row->fact || is_fact(row, FACT_RUNS) || is_fact(row, FACT_HIDING);
    return needs_no_name ? place : format("%s (%s)", place, row->metric.title);
}

static bool is_unsettled_control(const Row *row) {
    return row->cell && row->cell->plan.role == CELL_CONTROL && row->verdict != VERDICT_NONE &&
           row->verdict != VERDICT_SAME;
}

/* Among many cases a few always stay open. That says nothing of the machine, and each has its own row. */
static bool is_one_of_few_open(Rows rows, const Row *row) {
    enum { MANY_CASES = 20, FEW_IN = 10 };
    size_t cases = 0;
    size_t open = 0;
    EACH (other, rows)
        if (other->cell == row->cell) {
            cases++;
            open += is_unsettled_control(other);
        }
    return !row_differs(row) && cases >= MANY_CASES && open * FEW_IN <= cases;
}

static void add_control_cautions(Words *cautions, Rows rows) {
    Words biased = {0};
    Words noisy = {0};
    Words brief = {0};
    const Row *last = NULL;
    EACH (row, rows) {
        /* Two metrics can be the same number. */
        if (!is_unsettled_control(row) || is_one_of_few_open(rows, row) ||
            (last && last->cell == row->cell && last->value.middle == row->value.middle))
            continue;
        last = row;
        Words *kind = isnan(row->ratio.low) ? &brief : &noisy;
        if (row_differs(row))
            kind = &biased;
        PUSH(*kind, trimmed(format("%s %s %s in %zu round%s", row->id.variant, row->metric.title,
                                   ratio_text(row->ratio), row->n, plural(row->n))));
    }
    add_some(cautions,
             "The control (the baseline against itself) differed, so a difference this small is noise",
             biased);
    add_some(cautions, "The control (the baseline against itself) was too noisy to settle", noisy);
    add_some(cautions, "The control (the baseline against itself) had too few rounds for an interval", brief);
}

Words cautions_of(const Results *results) {
    Words cautions = {0};
    Words broken = {0};
    Words ungauged = {0};
    if (!results->run->complete)
        PUSH(cautions, "This run is incomplete; linklab run --resume finishes it.");
    EACH (row, results->rows) {
        const Cell *skipped = is_fact(row, FACT_RUNS) ? run_cell(results->run, row->id) : NULL;
        if (row->status == STATUS_BROKEN)
            words_add_once(&broken, broken_text(row));
        else if (skipped && skipped->plan.role == CELL_GAUGE)
            PUSH(ungauged, format("%s (%s)", row->id.experiment, row->note));
    }
    add_some(&cautions, "Broken", broken);
    add_some(&cautions, "The reference program stopped, so compare may be unable to judge the times of",
             ungauged);
    add_control_cautions(&cautions, results->rows);
    words_extend(&cautions, gpu_cautions(results->run));
    return cautions;
}
