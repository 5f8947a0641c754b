/* The part of the gate that needs no statistics. */
#include "report/gate.h"

#include "base/files.h"

#include <math.h>
#include <string.h>

static CellId on_side(Side side, CellId id) {
    id.toolkit = side.toolkit;
    return id;
}

static const json_t *counterpart(Side side, const json_t *record) {
    const CellId id = on_side(side, record_id(record));
    const json_t *fact = run_record(side.run, "fact", id, get_text(record, "metric"));
    return fact ? fact : run_record(side.run, "check", id, get_text(record, "metric"));
}

static void compare_sizes(const Comparison *comparison, const json_t *old, const json_t *new) {
    const double before = get_number(old, "value"), after = get_number(new, "value");
    const double margin = comparison->margins.of[MEASURE_SIZE];
    /* A page more in a tiny executable is no event. */
    const bool matters = fabs(after - before) > fmax(before * margin, 8192);
    Row *row = add_change(comparison, record_id(old), get_text(old, "metric"),
                          after == before  ? CHANGE_NONE
                          : !matters       ? CHANGE_NEUTRAL
                          : after > before ? CHANGE_REGRESSION
                                           : CHANGE_BETTER,
                          "");
    row->n = 1;
    row->baseline = before;
    row->value.middle = after;
    row->ratio.middle = before > 0 ? after / before : NAN;
}

/* The files of `list` that `other` lacks; with `by_stem`, in every version. The driver's belong to the
 * machine. */
static Words lacking(Words list, Words other, bool by_stem) {
    Words lacked = {0};
    EACH (item, list) {
        bool found = equal(library_stem(*item), "libcuda") || starts_with(*item, "libnvidia-");
        EACH (candidate, other)
            found |=
                by_stem ? equal(library_stem(*item), library_stem(*candidate)) : equal(*item, *candidate);
        if (!found)
            PUSH(lacked, *item);
    }
    return lacked;
}

static void compare_lists(const Comparison *comparison, const json_t *old, const json_t *new) {
    const Words before = get_words(old, "items"), after = get_words(new, "items");
    const Words added = lacking(after, before, true), dropped = lacking(before, after, true),
                renamed = lacking(after, before, false);
    add_change(comparison, record_id(old), get_text(old, "metric"),
               added.count                      ? CHANGE_REGRESSION
               : dropped.count || renamed.count ? CHANGE_NEUTRAL
                                                : CHANGE_NONE,
               added.count     ? format("new: %s", join(added, " "))
               : dropped.count ? format("gone: %s", join(dropped, " "))
               : renamed.count ? format("now %s", join(renamed, " "))
                               : "");
}

static bool is_good(const json_t *record) {
    return equal(get_text(record, "verdict"), "held") ||
           (record_is(record, "fact") && starts_with(get_text(record, "observed"), "works"));
}

static const char *state_of(const json_t *record) {
    return or_else(get_text(record, "observed"),
                   or_else(get_text(record, "note"), get_text(record, "verdict")));
}

static void compare_outcomes(const Comparison *comparison, const json_t *old, const json_t *new) {
    const bool was_good = is_good(old),
               flipped = !equal(state_of(old), state_of(new)) || was_good != is_good(new);
    /* A user's program has no expected outcome: it is worse off if it stopped running. */
    const bool stopped = !json_object_get(old, "expected") && starts_with(state_of(old), "runs") && flipped;
    const Change change = (was_good && !is_good(new)) || stopped ? CHANGE_REGRESSION
                          : !was_good && is_good(new)            ? CHANGE_BETTER
                          : flipped                              ? CHANGE_NEUTRAL
                                                                 : CHANGE_NONE;
    add_change(comparison, record_id(old), get_text(old, "metric"), change,
               flipped ? format("was: %s; now: %s", state_of(old), state_of(new)) : "")
        ->verdict = get_text(new, "verdict");
}

/* The old side has a result and the new side none. */
static void report_absence(const Comparison *comparison, CellId id, const json_t *skipped) {
    const Run *run = comparison->new.run;
    const json_t *reason = run_record(run, "check", on_side(comparison->new, id), "runs");
    if (!reason)
        reason = run_record(run, "check", (CellId){id.experiment, comparison->new.toolkit, id.linkage, ""},
                            "runs");
    if (equal(get_text(reason, "verdict"), "broken"))
        return; /* reported as a new failure */
    const bool ran = run_record(run, "done", (CellId){.experiment = id.experiment}, "");
    const bool was_linkage =
        json_object_get(json_object_get(comparison->old.run->header, "linkages"), id.linkage);
    const bool lost =
        json_object_get(reason, "missing") ||
        (ran && was_linkage && !json_object_get(json_object_get(run->header, "linkages"), id.linkage));
    const char *note = or_else(get_text(reason ? reason : skipped, "note"), "the new run does not hold it");
    note =
        format("%s: %.*s", lost ? "the linkage is missing" : "not compared", (int)strcspn(note, ";"), note);
    /* One row for a lost linkage, and one for all that an experiment lacks for the same reason. */
    EACH (row, *comparison->rows)
        if (equal(row->id.toolkit, comparison->label) && equal(row->note, note) &&
            (lost ? equal(row->id.linkage, id.linkage) : equal(row->id.experiment, id.experiment)))
            return;
    add_change(comparison, (CellId){id.experiment, "", lost ? id.linkage : "", ""}, "runs",
               lost ? CHANGE_REGRESSION : CHANGE_UNDECIDED, note)
        ->verdict = "skipped";
}

static bool is_gated(const Cell *cell) {
    return json_array_size(json_object_get(cell->plan, "gate")) && !equal(cell->id.linkage, CONTROL_LINKAGE);
}

static bool is_result(const json_t *record, Side side) {
    return (record_is(record, "fact") || record_is(record, "check")) &&
           equal(get_text(record, "toolkit"), side.toolkit) &&
           !equal(get_text(record, "verdict"), "skipped") && !equal(get_text(record, "metric"), "link_time");
}

/* Tuning weighs again the linkages that footprint has. */
static bool is_repeat(const Run *run, const json_t *record) {
    CellId id = record_id(record);
    id.experiment = "footprint";
    const json_t *first = run_record(run, "fact", id, get_text(record, "metric"));
    return first && first != record;
}

static void compare_record(const Comparison *comparison, const json_t *old) {
    const json_t *new = counterpart(comparison->new, old);
    const Cell *cell = run_cell(comparison->old.run, record_id(old));
    if (!new || equal(get_text(new, "verdict"), "skipped")) {
        /* A cell's own absence is reported once, and tuning's winners differ from run to run. */
        if (!cell && !equal(get_text(old, "verdict"), "broken"))
            report_absence(comparison, record_id(old), new);
    } else if (json_object_get(old, "value")) {
        compare_sizes(comparison, old, new);
    } else if (json_object_get(old, "items")) {
        compare_lists(comparison, old, new);
    } else {
        compare_outcomes(comparison, old, new);
    }
}

/* Why a new cell's failure may not be the toolkit's doing, or "". */
static const char *doubt_about(const Comparison *comparison, const Cell *cell) {
    const Cell *old = run_cell(comparison->old.run, on_side(comparison->old, cell->id));
    if (old && old->failures)
        return "fails on both sides: ";
    return json_object_get(comparison->new.run->shared_gpu, cell->id.experiment) &&
                   !starts_with(cell->failure, "wrong result")
               ? "the GPU was shared: "
               : "";
}

static void compare_cells(const Comparison *comparison) {
    EACH (cell, comparison->old.run->cells) {
        const Cell *new = run_cell(comparison->new.run, on_side(comparison->new, (*cell)->id));
        if (!equal((*cell)->id.toolkit, comparison->old.toolkit) || !is_gated(*cell) || (new &&new->failures))
            continue;
        EACH (series, (*cell)->series)
            if (plan_lists(*cell, "gate", series) && !cell_series(new, series->key)) {
                report_absence(comparison, (*cell)->id, NULL);
                break;
            }
    }
    EACH (cell, comparison->new.run->cells) {
        if (!equal((*cell)->id.toolkit, comparison->new.toolkit) || !(*cell)->failures)
            continue;
        const char *doubt = doubt_about(comparison, *cell);
        add_change(comparison, (*cell)->id, "runs", *doubt ? CHANGE_UNDECIDED : CHANGE_REGRESSION,
                   format("%s%s", doubt, (*cell)->failure))
            ->verdict = "broken";
    }
}

void compare_exact(const Comparison *comparison) {
    size_t index;
    const json_t *record;
    json_array_foreach (comparison->old.run->records, index, record)
        if (is_result(record, comparison->old) && !is_repeat(comparison->old.run, record))
            compare_record(comparison, record);
    json_array_foreach (comparison->new.run->records, index, record) {
        if (!is_result(record, comparison->new) || !equal(get_text(record, "verdict"), "broken"))
            continue;
        const json_t *old = counterpart(comparison->old, record);
        if (!old || !is_result(old, comparison->old))
            add_change(comparison, record_id(record), get_text(record, "metric"), CHANGE_REGRESSION,
                       state_of(record))
                ->verdict = "broken";
    }
    compare_cells(comparison);
}
