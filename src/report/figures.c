/* Which rows go into which chart. */
#include "report/chart.h"

#include <math.h>
#include <string.h>

enum { MOST_DOTS = 400 };

static const char *label_of(const Results *results, CellId id) {
    return run_toolkits(results->run).count > 1 ? format("%s: %s", id.toolkit, cell_text(id)) : cell_text(id);
}

static void add_bar(Chart *chart, const char *label, const char *layer, double from, double to) {
    PUSH(chart->marks,
         {chart_index(&chart->layers, layer), (double)chart_index(&chart->labels, label), {to, from, to}});
}

/* The row that says most about a start: the first result if there was a GPU, else the load. */
static const char *start_metric(Rows rows) {
    const Words metrics = WORDS("first_result", "wall");
    EACH (metric, metrics)
        EACH (row, rows)
            if (is_watched(row) && equal(row->metric, *metric))
                return *metric;
    return "ready";
}

static bool is_main_start(const Row *row, const char *metric) {
    return is_watched(row) && equal(row->metric, metric) && !equal(row->id.variant, "eager") &&
           !equal(row->id.experiment, "tuning");
}

static void chart_phases(const Results *results, Figures *figures, bool tuning) {
    Chart chart = {tuning ? "recipes" : "phases",
                   tuning ? "Start-up phases of the best recipes and of the baseline, as the main thread "
                            "waits for them: medians of the confirming rounds."
                          : "Start-up phases: medians of the rounds that every linkage ran.",
                   "time since exec (ms)", MARK_BAR, .is_ratio = false};
    const Words phases = WORDS("load", "driver", "context", "dlopen", "create", "set_vector", "first_sgemm");
    const char *metric = equal(start_metric(results->rows), "first_result") ? "first_result" : "ready";
    EACH (row, results->rows) {
        const bool shown =
            tuning ? is_watched(row) && starts_with(row->id.variant, "confirm") : is_main_start(row, metric);
        double elapsed = 0;
        EACH (phase, phases) {
            const Row *part = shown ? find_row(results->rows, row->id, *phase) : NULL;
            if (!part)
                continue;
            CellId id = row->id;
            if (tuning)
                id.variant = format("%s%s", strstr(id.variant, "cold") ? "cold" : "warm",
                                    *row->verdict ? ", tuned" : "");
            add_bar(&chart, label_of(results, id), metric_named(*phase).title, elapsed,
                    elapsed + part->common_median);
            elapsed += part->common_median;
            if (!tuning && equal(metric, "first_result"))
                chart.axis = format("time since exec (ms), medians of %zu rounds", part->common_rounds);
        }
    }
    chart_finish(&chart, figures);
}

static void chart_launches(const Results *results, Figures *figures) {
    const char *metric = start_metric(results->rows);
    Chart chart = {"launches", "Every launch, a dot each.", format("%s (ms)", metric_named(metric).title),
                   MARK_DOT, .layers = WORDS("")};
    EACH (row, results->rows) {
        if (!is_main_start(row, metric))
            continue;
        const Values values = series_values(row->series);
        const double line = (double)chart_index(&chart.labels, label_of(results, row->id));
        if (values.count > MOST_DOTS)
            chart.caption = "An even selection of the launches, a dot each.";
        for (size_t i = 0; i < values.count; i += values.count / (MOST_DOTS + 1) + 1)
            PUSH(chart.marks, {0, line + 0.6 * (fmod((double)i * 0.618, 1) - 0.5), {values.at[i], NAN, NAN}});
    }
    chart_finish(&chart, figures);
}

static void chart_ratios(const Results *results, Figures *figures, bool tuning) {
    Chart chart = {
        tuning ? "tuning" : "ratios",
        tuning ? "The first result with each option, against the baseline with defaults; six rounds or more "
                 "give 95 % intervals."
               : "Each linkage against the baseline, with 95 % intervals. The control shows the noise floor.",
        tuning ? "time / baseline (left is faster)" : "time or rate / baseline",
        MARK_INTERVAL,
        .is_ratio = true,
        .layers = WORDS("faster", "slower", "same", "inconclusive")};
    EACH (row, results->rows) {
        if (!is_watched(row) || isnan(row->ratio.middle) || equal(row->id.experiment, "tuning") != tuning ||
            equal(row->metric, "load"))
            continue;
        if (tuning && !words_have(WORDS("", "alone"), get_text(row->cell->plan, "base_variant")))
            continue;
        const char *label = label_of(results, row->id);
        PUSH(chart.marks,
             {chart_index(&chart.layers, row->verdict),
              (double)chart_index(&chart.labels,
                                  tuning ? label : format("%s: %s", metric_named(row->metric).title, label)),
              row->ratio});
    }
    chart_finish(&chart, figures);
}

static void chart_throughput(const Results *results, Figures *figures) {
    Chart chart = {"throughput",
                   "SGEMM by shape (N, or M x N x K, or that x batch): medians with 95 % intervals.",
                   "TFLOP/s", MARK_INTERVAL, .is_ratio = false};
    EACH (row, results->rows)
        if (row->series && equal(row->metric, "tflops") && !equal(row->id.experiment, "tuning"))
            PUSH(chart.marks, {chart_index(&chart.layers, label_of(results, row->cell->id)),
                               (double)chart_index(&chart.labels, row->id.variant), row->value});
    EACH (mark, chart.marks)
        mark->line += 0.7 * (((double)mark->layer + 0.5) / (double)chart.layers.count - 0.5);
    chart_finish(&chart, figures);
}

static void chart_sizes(const Results *results, Figures *figures) {
    Chart chart = {"size", "What has to be shipped, besides the system's libraries and the driver.",
                   "size (MB)", MARK_BAR, .is_ratio = false};
    EACH (row, results->rows) {
        const Row *size = equal(row->metric, "ship") ? find_row(results->rows, row->id, "size") : NULL;
        const char *label = size ? label_of(results, row->id) : NULL;
        if (!size || words_have(chart.labels, label))
            continue;
        add_bar(&chart, label, "executable", 0, size->value.middle / 1e6);
        add_bar(&chart, label, "CUDA libraries", size->value.middle / 1e6, row->value.middle / 1e6);
    }
    chart_finish(&chart, figures);
}

Figures figures_of(const Results *results) {
    Figures figures = {0};
    chart_phases(results, &figures, false);
    chart_launches(results, &figures);
    chart_ratios(results, &figures, false);
    chart_throughput(results, &figures);
    chart_sizes(results, &figures);
    chart_ratios(results, &figures, true);
    chart_phases(results, &figures, true);
    return figures;
}
