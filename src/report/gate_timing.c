/* The part of the gate that weighs samples. docs/method.md gives the rules. */
#include "report/gate.h"

#include "stats/gate.h"

#include <math.h>

/* However restless the machine was, a change this large is never passed. */
static const double too_large_to_excuse = 0.25;

typedef struct {
    const Comparison *comparison;
    const Cell *old_cell, *new_cell;
    const Series *old, *new;
    double rows, margin;
    bool more_is_better;
} Pair;

static Values logs_of(const Series *series) {
    Values logs = {0};
    EACH (value, series->by_round)
        if (*value > 0)
            PUSH(logs, log(*value));
    return logs;
}

static Estimate level(Values logs) {
    return trimmed_mean(logs.at, logs.count);
}

static double median_of(const Series *series) {
    const Values values = series_values(series);
    return median_interval(values.at, values.count, ALPHA).middle;
}

static void show(Row *row, const Pair *pair, Estimate change, double alpha, GateOutcome outcome) {
    static const Change changes[] = {[GATE_PASS] = CHANGE_NONE,
                                     [GATE_BETTER] = CHANGE_BETTER,
                                     [GATE_OPEN] = CHANGE_UNDECIDED,
                                     [GATE_WORSE] = CHANGE_REGRESSION};
    const Interval logs = estimate_interval(change, alpha);
    const bool inside = logs.low >= -pair->margin && logs.high <= pair->margin;
    row->ratio = (Interval){exp(logs.middle), exp(logs.low), exp(logs.high)};
    row->change = changes[outcome];
    if (metric_named(row->metric).measure != MEASURE_MEMORY)
        row->verdict = verdict_name(outcome == GATE_WORSE    ? VERDICT_SLOWER
                                    : outcome == GATE_BETTER ? VERDICT_FASTER
                                    : inside                 ? VERDICT_SAME
                                                             : VERDICT_INCONCLUSIVE);
}

static void judge_paired(Row *row, const Pair *pair) {
    const Values ratios = paired_log_ratios(pair->new, pair->old);
    const double alpha = ALPHA / get_number(pair->new_cell->plan, "looks");
    row->n = ratios.count;
    show(row, pair, level(ratios), alpha,
         gate_outcome(level(ratios), pair->more_is_better, pair->margin, alpha, pair->rows));
}

/* The gauge is recorded with the first toolkit's baseline. */
static double pace_of(const Run *run, const Cell *cell) {
    const Cell *gauge =
        run_cell(run, (CellId){cell->id.experiment, run_toolkits(run).at[0],
                               get_text(cell->plan, "base_linkage"), get_text(cell->plan, "base_variant")});
    return cell_series(gauge, "pace") ? median_of(cell_series(gauge, "pace")) : NAN;
}

static double spread(Values logs) {
    return level(logs).error * sqrt((double)logs.count);
}

/* The run-to-run variation: the largest of what the two runs show of it. */
static double variation_of(const Pair *pair, Values old, Values new) {
    const double within =
        fmax(fmax(wander(old.at, old.count), wander(new.at, new.count)), fmax(spread(old), spread(new)));
    const double pace = fabs(log(pace_of(pair->comparison->new.run, pair->new_cell) /
                                 pace_of(pair->comparison->old.run, pair->old_cell)));
    return within + (metric_named(pair->new->metric).measure == MEASURE_TIME && isfinite(pace) ? pace : 0);
}

/* How the cell moved against its own run's baseline, which drift moves along with it. */
static Estimate relative_change(const Pair *pair) {
    const Series *old_base =
        cell_series(run_baseline(pair->comparison->old.run, pair->old_cell), pair->old->key);
    const Series *new_base =
        cell_series(run_baseline(pair->comparison->new.run, pair->new_cell), pair->new->key);
    return estimate_difference(level(paired_log_ratios(pair->new, new_base)),
                               level(paired_log_ratios(pair->old, old_base)));
}

static void judge_apart(Row *row, const Pair *pair) {
    const Values old = logs_of(pair->old), new = logs_of(pair->new);
    const Estimate change = estimate_difference(level(new), level(old)), relative = relative_change(pair);
    const double variation = variation_of(pair, old, new),
                 worse_by = pair->more_is_better ? -change.mean : change.mean;
    GateOutcome outcome =
        gate_outcome(change, pair->more_is_better, pair->margin + variation, ALPHA, pair->rows);
    row->note = format("run-to-run variation %.1f %%", 100 * expm1(variation));
    if (outcome == GATE_OPEN || outcome == GATE_PASS)
        outcome = worse_by > fmin(pair->margin + variation, fmax(pair->margin, log1p(too_large_to_excuse)))
                      ? GATE_OPEN
                      : GATE_PASS;
    if (outcome != GATE_WORSE && worse_by > pair->margin &&
        gate_outcome(relative, pair->more_is_better, pair->margin, ALPHA, pair->rows) == GATE_WORSE) {
        outcome = GATE_WORSE;
        row->note = format("its ratio to its run's baseline changed by %+.1f %%", 100 * expm1(relative.mean));
    }
    row->n = new.count;
    show(row, pair, change, ALPHA, outcome);
}

static void judge(Row *row, const Pair *pair) {
    const Run *old = pair->comparison->old.run, *new = pair->comparison->new.run;
    if (old == new) {
        judge_paired(row, pair);
    } else if (pair->comparison->no_timing) {
        row->note = "other hardware: no verdict";
    } else if (json_object_get(old->shared_gpu, row->id.experiment) ||
               json_object_get(new->shared_gpu, row->id.experiment)) {
        row->change = CHANGE_UNDECIDED;
        row->note = "the GPU was shared: no verdict";
    } else {
        judge_apart(row, pair);
    }
}

void compare_timings(const Comparison *comparison, double gated_rows) {
    EACH (cell, comparison->old.run->cells) {
        CellId id = (*cell)->id;
        if (!equal(id.toolkit, comparison->old.toolkit) || equal(id.linkage, CONTROL_LINKAGE))
            continue;
        id.toolkit = comparison->new.toolkit;
        const Cell *new_cell = run_cell(comparison->new.run, id);
        EACH (series, (*cell)->series) {
            const Measure measure = metric_named(series->metric).measure;
            const Pair pair = {comparison,
                               *cell,
                               new_cell,
                               series,
                               cell_series(new_cell, series->key),
                               fmax(1, gated_rows),
                               log1p(comparison->margins.of[measure]),
                               measure == MEASURE_RATE};
            if (!pair.new || !plan_lists(*cell, "gate", series))
                continue;
            Row *row = add_change(comparison, (CellId){id.experiment, "", id.linkage, series->variant},
                                  series->metric, CHANGE_NEUTRAL, "");
            row->baseline = median_of(pair.old);
            row->value.middle = median_of(pair.new);
            judge(row, &pair);
        }
    }
}
