/* Hands each gated series, with its counterpart, to the rule. */
#include "gate/comparison.h"

#include "gate/verdict.h"

#include <math.h>

typedef struct {
    const Cell *old_cell, *new_cell;
    const Series *old, *new;
    Terms terms;
} Pair;

static Verdict verdict_of(Judgement judgement, Terms terms) {
    if (terms.measure != MEASURE_TIME && terms.measure != MEASURE_RATE)
        return VERDICT_NONE;
    if (judgement.ruling == RULING_REGRESSION)
        return VERDICT_SLOWER;
    if (judgement.ruling == RULING_BETTER)
        return VERDICT_FASTER;
    const bool is_same =
        judgement.ruling == RULING_OK && ratio_verdict(judgement.ratio, terms.margin, false) == VERDICT_SAME;
    return is_same ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

static const char *cause_on(Side side, const Cell *cell, const Series *series) {
    const CellId id = {cell->id.experiment, side.toolkit, cell->id.linkage, series->variant};
    EACH (fact, side.run->facts)
        if ((*fact)->kind == FACT_CAUSE && same_cell((*fact)->id, id))
            return (*fact)->note;
    return NULL;
}

static const char *note_on(const Comparison *comparison, const Pair *pair, Judgement judgement) {
    Words notes = {0};
    if (judgement.stalls)
        PUSH(notes, "most launches are no worse, but a few stalled, and the mean is far worse");
    else if (judgement.ruling == RULING_UNDECIDED)
        PUSH(notes, format("not shown to be within %g %% in %zu round%s", 100 * pair->terms.margin,
                           judgement.n, plural(judgement.n)));
    if (!isnan(judgement.machine))
        PUSH(notes,
             format("the ratio allows for a reference program at %.2f of its old time", judgement.machine));
    const char *before =
        judgement.ruling == RULING_OK ? NULL : cause_on(comparison->old, pair->old_cell, pair->old);
    const char *after = before ? cause_on(comparison->new, pair->new_cell, pair->new) : NULL;
    if (after && !equal(before, after))
        PUSH(notes, format("was: %s; now: %s", before, after));
    return join(notes, "; ");
}

static GaugeTrust trust_in(const Comparison *comparison, const Cell *gauge) {
    const Setting *old = &comparison->old.run->setting;
    const Setting *new = &comparison->new.run->setting;
    if (gauge->plan.role != CELL_GAUGE)
        return GAUGE_CRUDE;
    const bool same_software = equal(old->gpu.driver, new->gpu.driver) &&
                               equal(old->machine.kernel, new->machine.kernel) &&
                               equal(old->machine.glibc, new->machine.glibc) &&
                               equal(old->machine.huge_pages, new->machine.huge_pages);
    return same_software ? GAUGE_TRUSTED : GAUGE_OTHER_SOFTWARE;
}

/* Why samples from two runs cannot be set side by side, or NULL. */
static const char *obstacle(const Comparison *comparison, const Pair *pair) {
    const Run *old = comparison->old.run;
    const Run *new = comparison->new.run;
    if (comparison->hardware_differs)
        return "other hardware";
    if (comparison->method_differs)
        return "timed differently";
    const char *experiment = pair->new_cell->id.experiment;
    if (words_have(old->shared_gpu, experiment) || words_have(new->shared_gpu, experiment))
        return "the GPU was shared";
    const Cell *old_gauge = run_gauge(old, pair->old_cell);
    const Cell *new_gauge = run_gauge(new, pair->new_cell);
    const bool same_gauge = old_gauge && new_gauge && equal(old_gauge->plan.gauge, new_gauge->plan.gauge);
    if (pair->terms.measure == MEASURE_TIME && !same_gauge)
        return "no common reference program shows how fast the machine was";
    return NULL;
}

static Judgement judge_apart(const Comparison *comparison, const Pair *pair) {
    const Gauged old = series_gauged(comparison->old.run, pair->old_cell, pair->old);
    const Gauged new = series_gauged(comparison->new.run, pair->new_cell, pair->new);
    if (!old.gauge || !new.gauge)
        return rule_apart((Gauged){pair->old, NULL}, (Gauged){pair->new, NULL}, GAUGE_TRUSTED, pair->terms);
    return rule_apart(old, new, trust_in(comparison, run_gauge(comparison->new.run, pair->new_cell)),
                      pair->terms);
}

static void compare_pair(const Comparison *comparison, const Pair *pair) {
    const bool is_paired = comparison->old.run == comparison->new.run;
    const CellId id = {pair->new_cell->id.experiment, "", pair->new_cell->id.linkage, pair->new->variant};
    const char *problem = is_paired ? NULL : obstacle(comparison, pair);
    Change *change = add_change(comparison, id, pair->new->metric, RULING_UNDECIDED, "");
    change->before = series_median(pair->old, is_paired ? pair->new : NULL);
    change->after = series_median(pair->new, is_paired ? pair->old : NULL);
    if (problem) {
        change->note = format("no verdict: %s", problem);
        return;
    }
    const Judgement judgement =
        is_paired ? rule_paired(pair->old, pair->new, pair->terms) : judge_apart(comparison, pair);
    change->ruling = judgement.ruling;
    change->verdict = verdict_of(judgement, pair->terms);
    change->ratio = judgement.ratio;
    change->n = judgement.n;
    change->note = note_on(comparison, pair, judgement);
}

void compare_samples(const Comparison *comparison) {
    const Run *run = comparison->new.run;
    EACH (entry, comparison->old.run->cells) {
        const Cell *old_cell = *entry;
        const Cell *new_cell = run_cell(run, with_toolkit(old_cell->id, comparison->new.toolkit));
        if (!new_cell || !equal(old_cell->id.toolkit, comparison->old.toolkit))
            continue;
        const SeriesList all = series_in_order(comparison->old.run, old_cell);
        EACH (old, all) {
            const Series *new = cell_series(new_cell, (*old)->key);
            if (!new || !is_gated(old_cell, *old))
                continue;
            const Terms terms =
                series_terms(run, new_cell, new, &comparison->margins, comparison->gated_rows);
            compare_pair(comparison, &(Pair){old_cell, new_cell, *old, new, terms});
        }
    }
}
