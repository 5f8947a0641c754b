#include "report/rows.h"

#include <math.h>

Row row_new(CellId id, const char *metric) {
    return (Row){.id = id,
                 .metric = metric,
                 .verdict = "",
                 .note = "",
                 .value = {NAN, NAN, NAN},
                 .ratio = {NAN, NAN, NAN},
                 .baseline = NAN};
}

Margins run_margins(const Run *run) {
    Margins margins = default_margins;
    for (size_t i = 0; i < COUNT(margin_names); i++) {
        const double stored = get_number(json_object_get(run->header, "margins"), margin_names[i]);
        margins.of[i] = stored >= 0 && stored <= 10 ? stored : margins.of[i];
    }
    return margins;
}

static double median_of_first(const Series *series, size_t rounds) {
    Series first = *series;
    first.by_round.count = rounds < first.by_round.count ? rounds : first.by_round.count;
    const Values values = series_values(&first);
    return median_interval(values.at, values.count, ALPHA).middle;
}

static const char *group_key(const Run *run, const Cell *cell) {
    return format("%p", (const void *)(run_baseline(run, cell) ? run_baseline(run, cell) : cell));
}

/* By baseline, the fewest rounds that a cell which did not fail has. */
static json_t *common_rounds_of(const Run *run) {
    json_t *fewest = json_object();
    EACH (cell, run->cells) {
        const char *key = group_key(run, *cell);
        if ((*cell)->rounds && !(*cell)->failures && !(get_number(fewest, key) <= (double)(*cell)->rounds))
            set_number(fewest, key, (double)(*cell)->rounds);
    }
    return fewest;
}

static Row series_row(const Run *run, const Cell *cell, const Series *series, const Margins *margins) {
    SCRATCH_SCOPE;
    Row row = row_new((CellId){cell->id.experiment, cell->id.toolkit, cell->id.linkage, series->variant},
                      series->metric);
    const Measure measure = metric_named(series->metric).measure;
    const Values values = series_values(series);
    const Series *baseline = cell_series(run_baseline(run, cell), series->key);
    const Values ratios = paired_log_ratios(series, baseline);
    row.cell = cell;
    row.series = series;
    row.n = values.count;
    row.value = median_interval(values.at, values.count, ALPHA);
    if (measure == MEASURE_OTHER || !ratios.count)
        return row;
    row.left_early = series->by_round.count < baseline->by_round.count;
    row.baseline = median_of_first(baseline, series->by_round.count);
    row.ratio = ratio_interval(ratios.at, ratios.count, get_number(cell->plan, "looks"));
    if (measure == MEASURE_TIME || measure == MEASURE_RATE)
        row.verdict = verdict_name(ratio_verdict(row.ratio, margins->of[measure], measure == MEASURE_RATE));
    if (cell_series(cell, "dlopen") &&
        (equal(row.metric, "load") || equal(row.metric, "constructors") || equal(row.metric, "loader")))
        row.note = "cuBLAS is not loaded yet: see dlopen";
    else if (isnan(row.ratio.low))
        row.note = "too few rounds for an interval";
    return row;
}

static void add_cell(Rows *rows, const Run *run, const Cell *cell, const Margins *margins,
                     const json_t *common) {
    const size_t rounds = (size_t)fmin(get_number(common, group_key(run, cell)), (double)cell->rounds);
    EACH (series, cell->series) {
        Row row = series_row(run, cell, series, margins);
        row.common_rounds = rounds;
        row.common_median = median_of_first(series, rounds);
        PUSH(*rows, row);
    }
    if (!cell->failures)
        return;
    Row row = row_new(cell->id, "runs");
    row.verdict = "broken";
    row.note = cell->failure;
    PUSH(*rows, row);
}

static const char *record_note(const json_t *record) {
    Words parts = {0};
    const Words keys = WORDS("expected", "observed", "output", "proof", "stand_in");
    if (json_object_get(record, "items"))
        PUSH(parts, join(get_words(record, "items"), " "));
    if (*get_text(record, "note"))
        PUSH(parts, get_text(record, "note"));
    EACH (key, keys)
        if (*get_text(record, *key))
            PUSH(parts, format("%s: %s", *key, get_text(record, *key)));
    return join(parts, "; ");
}

static Row record_row(const Run *run, const json_t *record) {
    Row row = row_new(record_id(record), get_text(record, "metric"));
    row.record = record;
    row.verdict = get_text(record, "verdict");
    row.note = record_note(record);
    row.value.middle = get_number(record, "value");
    row.n = !isnan(row.value.middle);
    CellId base = row.id;
    base.linkage = json_object_iter_key(json_object_iter(json_object_get(run->header, "linkages")));
    const double baseline = get_number(run_record(run, "fact", base, row.metric), "value");
    if (baseline > 0 && !equal(base.linkage, row.id.linkage)) {
        row.baseline = baseline;
        row.ratio.middle = row.value.middle / baseline;
    }
    return row;
}

Rows run_rows(const Run *run) {
    const Margins margins = run_margins(run);
    json_auto_t *common = common_rounds_of(run);
    Rows rows = {0};
    size_t index;
    const json_t *record;
    json_array_foreach (run->records, index, record)
        if (record_is(record, "cell"))
            add_cell(&rows, run, run_cell(run, record_id(record)), &margins, common);
        else if (record_is(record, "fact") || record_is(record, "check"))
            PUSH(rows, record_row(run, record));
    return rows;
}

const Row *find_row(Rows rows, CellId id, const char *metric) {
    EACH (row, rows)
        if (equal(row->metric, metric) && equal(row->id.linkage, id.linkage) &&
            equal(row->id.variant, id.variant) && equal(row->id.experiment, id.experiment) &&
            equal(row->id.toolkit, id.toolkit))
            return row;
    return NULL;
}

bool row_differs(const Row *row) {
    return equal(row->verdict, "faster") || equal(row->verdict, "slower");
}

bool is_watched(const Row *row) {
    return row->series && plan_lists(row->cell, "watch", row->series);
}

bool rows_have_failure(Rows rows) {
    EACH (row, rows)
        if (equal(row->verdict, "broken") || row->change == CHANGE_REGRESSION)
            return true;
    return false;
}

const char *number_text(double value) {
    const double size = fabs(value);
    return isnan(value) ? ""
                        : format("%.*f",
                                 size >= 99.95 || size == 0 ? 0
                                 : size >= 9.995            ? 1
                                 : size >= 0.9995           ? 2
                                                            : 3,
                                 value);
}

const char *value_text(const char *metric, double value) {
    const char *unit = metric_named(metric).unit;
    if (isnan(value))
        return "";
    if (equal(unit, "bytes"))
        return value >= 1e6   ? format("%s MB", number_text(value / 1e6))
               : value >= 1e3 ? format("%s kB", number_text(value / 1e3))
                              : format("%.0f B", value);
    return trimmed(format("%s %s", number_text(value), unit));
}

const char *ratio_text(Interval ratio) {
    if (isnan(ratio.middle))
        return "";
    /* A third digit wherever two could round a bound across 1 or hide the interval. */
    const int digits =
        ratio.high - ratio.low < 0.02 || fabs(ratio.low - 1) < 0.005 || fabs(ratio.high - 1) < 0.005 ? 3 : 2;
    if (isnan(ratio.low))
        return format(ratio.middle < 0.01 ? "%.1g" : "%.2f", ratio.middle);
    return format("%.*f (%.*f to %.*f)", digits, ratio.middle, digits, ratio.low, digits, ratio.high);
}

const char *cell_text(CellId id) {
    return format("%s%s%s", id.linkage, *id.linkage && *id.variant ? ", " : "", id.variant);
}
