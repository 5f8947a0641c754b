/* The tables of an experiment's samples: the rows that are judged, and the medians of the rest. */
#include "report/sections.h"
#include "report/wording.h"

#include <math.h>

/* A series with a case fits no column of the medians. */
static bool is_tabled(const Row *row) {
    return row->series && (is_watched(row) || !equal(row->series->key, row->series->metric));
}

static const char *median_text(const Row *row) {
    if (isnan(row->value.low))
        return number_text(row->value.middle);
    return format("%s (%s to %s)", number_text(row->value.middle), number_text(row->value.low),
                  number_text(row->value.high));
}

static Words verdict_line(const Row *row, bool shows_margin) {
    const char *verdict =
        row->deferred ? format("deferred to %s", row->metric.deferred_by) : verdict_word(row);
    return WORDS(row->id.linkage, row->id.variant, format("%zu", row->n), median_text(row),
                 row->left_early ? number_text(row->baseline) : "", ratio_text(row->ratio),
                 shows_margin && row->verdict != VERDICT_NONE ? format("%g %%", 100 * row->margin) : "",
                 verdict);
}

/* One metric's table, with the cells of one case together. */
static void add_verdicts(Document *document, const Run *run, Rows rows, Metric metric) {
    Words keys = {0};
    bool has_own_margins = false;
    EACH (row, rows)
        if (equal(row->metric.name, metric.name)) {
            words_add_once(&keys, row->series->key);
            has_own_margins |= row->margin != default_margins.of[metric.measure];
        }
    Table table = {0};
    PUSH(table, WORDS(run->setting.toolkits.count ? "linkage" : "command", "variant", "n",
                      metric_heading(metric), "baseline, same rounds", "ratio", "margin", "verdict"));
    EACH (key, keys)
        EACH (row, rows)
            if (equal(row->series->key, *key))
                PUSH(table, verdict_line(row, has_own_margins));
    add_table(document, table);
}

static const char *tally_text(Rows rows) {
    size_t counts[VERDICT_SLOWER + 1] = {0};
    EACH (row, rows)
        if (row->cell && row->cell->plan.role == CELL_CONTENDER)
            counts[row->verdict]++;
    if (!(counts[VERDICT_SAME] + counts[VERDICT_FASTER] + counts[VERDICT_SLOWER] +
          counts[VERDICT_INCONCLUSIVE]))
        return "";
    return format("Rows against the baseline: %zu the same, %zu faster, %zu slower and %zu inconclusive. The "
                  "CSV has them all.",
                  counts[VERDICT_SAME], counts[VERDICT_FASTER], counts[VERDICT_SLOWER],
                  counts[VERDICT_INCONCLUSIVE]);
}

static bool is_described(const Row *row, bool times) {
    return row->series && !is_tabled(row) && !equal(row->metric.name, GAUGE_METRIC) &&
           (row->metric.measure == MEASURE_TIME) == times;
}

static Metrics described_metrics(const Run *run, Rows rows, bool times) {
    Words names = {0};
    EACH (row, rows)
        if (is_described(row, times))
            words_add_once(&names, row->metric.name);
    Metrics metrics = {0};
    EACH (metric, run->metrics)
        if (words_have(names, metric->name))
            PUSH(metrics, *metric);
    return metrics;
}

/* The medians of the other metrics, a column each, over the rounds that a whole group ran. */
static void add_medians(Document *document, const Run *run, Rows rows, bool times) {
    const Metrics metrics = described_metrics(run, rows, times);
    Words header = WORDS("median", "n");
    const size_t first_column = header.count;
    EACH (metric, metrics)
        PUSH(header,
             times && equal(metric->unit, metrics.at[0].unit) ? metric->title : metric_heading(*metric));
    if (times && metrics.count)
        header.at[0] = format("median %s", metrics.at[0].unit);
    Table table = {0};
    PUSH(table, header);
    const Cell *cell = NULL;
    EACH (row, rows) {
        const Metric *column = row->series ? metric_find(metrics, row->series->key) : NULL;
        if (!column || !equal(row->series->key, column->name))
            continue;
        if (row->cell != cell) { /* a cell's rows stand together */
            cell = row->cell;
            Words line = WORDS(cell_text(cell->id), format("%zu", row->common_rounds));
            while (line.count < header.count)
                PUSH(line, "");
            PUSH(table, line);
        }
        table.at[table.count - 1].at[first_column + (size_t)(column - metrics.at)] =
            number_text(row->common_median);
    }
    add_table(document, table);
}

void add_timings(Document *document, const Run *run, const ExperimentRecord *experiment, Rows rows) {
    Rows tabled = {0};
    Metrics metrics = {0};
    EACH (row, rows) {
        if (!is_tabled(row) || (experiment->shows_only_moved && !row_differs(row)))
            continue;
        PUSH(tabled, *row);
        if (!metric_find(metrics, row->metric.name))
            PUSH(metrics, row->metric);
    }
    if (experiment->shows_only_moved)
        add_text(document, BLOCK_PARAGRAPH, tally_text(rows));
    EACH (metric, metrics)
        add_verdicts(document, run, tabled, *metric);
    document->in_detail = experiment->hides_phases;
    add_medians(document, run, rows, true);
    add_medians(document, run, rows, false);
    document->in_detail = false;
}
