/* A section for each experiment. */
#include "report/parts.h"

#include <math.h>

static Rows rows_of(Rows all, const char *experiment, const char *toolkit) {
    Rows rows = {0};
    EACH (row, all)
        if (equal(row->id.experiment, experiment) && equal(row->id.toolkit, toolkit))
            PUSH(rows, *row);
    return rows;
}

static const char *fact_text(Rows rows, CellId id, const char *metric) {
    const Row *row = find_row(rows, id, metric);
    return !row ? "" : row->n ? value_text(metric, row->value.middle) : row->note;
}

static void add_sizes(Document *document, Rows rows) {
    Table sizes = {0}, files = {0};
    PUSH(sizes, WORDS("linkage", "executable", "to ship", "ratio", "link time"));
    PUSH(files, WORDS("linkage", "depends on", "maps at start"));
    EACH (row, rows) {
        if (!equal(row->metric, "ship"))
            continue;
        PUSH(sizes, WORDS(row->id.linkage, fact_text(rows, row->id, "size"), fact_text(rows, row->id, "ship"),
                          ratio_text(row->ratio), fact_text(rows, row->id, "link_time")));
        if (equal(row->id.experiment, "footprint"))
            PUSH(files, WORDS(row->id.linkage, fact_text(rows, row->id, "dependencies"),
                              fact_text(rows, row->id, "opened")));
    }
    add_table(document, sizes);
    document->in_detail = true;
    add_table(document, files);
    document->in_detail = false;
}

static void add_outcomes(Document *document, Rows rows) {
    Table table = {0};
    Words proofs = {0}, notes = {0};
    PUSH(table, WORDS("hidden", "linkage", "expected", "observed", "verdict", "proof"));
    EACH (row, rows) {
        if (!equal(row->metric, "outcome") || equal(row->verdict, "skipped"))
            continue;
        words_add_once(&proofs, get_text(row->record, "proof"));
        size_t proof = 0;
        while (!equal(proofs.at[proof], get_text(row->record, "proof")))
            proof++;
        PUSH(table, WORDS(row->id.variant, row->id.linkage, get_text(row->record, "expected"),
                          get_text(row->record, "observed"), row->verdict, format("%zu", proof + 1)));
    }
    add_table(document, table);
    EACH (proof, proofs)
        PUSH(notes, format("Proof %td: %s.", proof - proofs.at + 1, *proof));
    add_list(document, notes);
}

static bool is_tabled(const Row *row) {
    const Measure measure = metric_named(row->metric).measure;
    return row->series &&
           (is_watched(row) || (measure == MEASURE_RATE && plan_lists(row->cell, "gate", row->series)));
}

static const char *median_text(const Row *row) {
    const char *bounds = isnan(row->value.low) ? ""
                                               : format(" (%s to %s)", number_text(row->value.low),
                                                        number_text(row->value.high));
    return format("%s%s", number_text(row->value.middle), bounds);
}

/* A table for each metric, with the cases of one condition together. */
static void add_verdicts(Document *document, Rows rows, const char *metric) {
    Table table = {0};
    Words variants = {0};
    const Metric about = metric_named(metric);
    PUSH(table,
         WORDS(equal(rows.at[0].id.experiment, "time") ? "command" : "linkage", "variant", "n",
               format("%s, %s", about.title, about.unit), "baseline, same rounds", "ratio", "verdict"));
    EACH (row, rows)
        if (is_tabled(row) && equal(row->metric, metric))
            words_add_once(&variants, row->series->key);
    EACH (key, variants)
        EACH (row, rows)
            if (is_tabled(row) && equal(row->series->key, *key))
                PUSH(table, WORDS(row->id.linkage, row->id.variant, format("%zu", row->n), median_text(row),
                                  row->left_early ? number_text(row->baseline) : "", ratio_text(row->ratio),
                                  starts_with(row->note, "cuBLAS") ? "deferred to dlopen" : row->verdict));
    add_table(document, table);
}

/* The medians of every other metric, a column each, over the rounds that a whole group ran. */
static void add_breakdown(Document *document, Rows rows, bool times) {
    const Words order = split(metric_names(), ", ");
    Words metrics = {0}, header = WORDS(times ? "median ms" : "median", "n");
    EACH (name, order)
        EACH (row, rows)
            if (row->series && equal(row->series->key, *name) && !is_tabled(row) && !equal(*name, "pace") &&
                (metric_named(*name).measure == MEASURE_TIME) == times)
                words_add_once(&metrics, *name);
    EACH (name, metrics)
        PUSH(header, times ? metric_named(*name).title
                           : format("%s, %s", metric_named(*name).title, metric_named(*name).unit));
    Table table = {0};
    PUSH(table, header);
    const Cell *cell = NULL;
    EACH (row, rows) {
        if (!row->cell || row->cell == cell || !metrics.count)
            continue;
        cell = row->cell;
        Words line = WORDS(cell_text(cell->id), format("%zu", row->common_rounds));
        EACH (name, metrics) {
            const Series *series = cell_series(cell, *name);
            /* A cell's rows stand together, in the order of its series. */
            PUSH(line, series ? number_text(row[series - cell->series.at].common_median) : "");
        }
        if (*join(words_from(line.at + 2, line.count - 2), ""))
            PUSH(table, line);
    }
    add_table(document, table);
}

static void add_timings(Document *document, Rows rows) {
    Words metrics = {0};
    EACH (row, rows)
        if (is_tabled(row))
            words_add_once(&metrics, row->metric);
    EACH (metric, metrics)
        add_verdicts(document, rows, *metric);
    document->in_detail = rows.count && equal(rows.at[0].id.experiment, "tuning");
    add_breakdown(document, rows, true);
    add_breakdown(document, rows, false);
    document->in_detail = false;
}

static void add_exceptions(Document *document, Rows rows) {
    Words lines = {0}, reasons = {0};
    EACH (row, rows)
        if (equal(row->verdict, "broken") && !equal(row->metric, "outcome") &&
            !json_object_get(row->record, "claim"))
            PUSH(lines, format("Broken: %s: %s", cell_text(row->id), row->note));
        else if (equal(row->verdict, "skipped"))
            words_add_once(&reasons, get_text(row->record, "note"));
    EACH (reason, reasons) {
        Words names = {0};
        EACH (row, rows)
            if (equal(row->verdict, "skipped") && equal(get_text(row->record, "note"), *reason))
                words_add_once(&names, equal(row->metric, "outcome") ? row->id.variant
                                                                     : or_else(row->id.linkage, row->metric));
        PUSH(lines, format("Skipped (%s): %s.", join(names, ", "), *reason));
    }
    add_list(document, lines);
}

static void add_experiment(Document *document, const Results *results, const json_t *experiment) {
    const char *name = get_text(experiment, "experiment");
    const Words toolkits = run_toolkits(results->run);
    add_text(document, BLOCK_HEADING, name);
    add_text(document, BLOCK_PARAGRAPH, get_text(experiment, "question"));
    EACH (toolkit, toolkits) {
        const Rows rows = rows_of(results->rows, name, *toolkit);
        if (toolkits.count > 1)
            add_text(document, BLOCK_SUBHEADING, format("CUDA %s", *toolkit));
        if (!rows.count)
            add_text(document, BLOCK_PARAGRAPH, "No results.");
        add_timings(document, rows);
        add_sizes(document, rows);
        add_outcomes(document, rows);
        add_dispute(document, rows);
        add_exceptions(document, rows);
    }
}

static void add_link_lines(Document *document, const Run *run) {
    const char *name;
    json_t *linkage;
    Words lines = {0};
    json_object_foreach (json_object_get(run->header, "linkages"), name, linkage)
        PUSH(lines, format("# %s: %s\n%s", name, get_text(linkage, "summary"),
                           join(get_words(linkage, "link"), "\n")));
    document->in_detail = true;
    if (lines.count) {
        add_text(document, BLOCK_HEADING, "linkages");
        add_text(document, BLOCK_PARAGRAPH,
                 format("Compiler: %s. $CUDA_LIB is the toolkit's library folder; the C files are in "
                        "linklab's experiments/workload.",
                        get_text(run->header, "compiler")));
    }
    add_text(document, BLOCK_CODE, join(lines, "\n"));
    document->in_detail = false;
}

void add_experiments(Document *document, const Results *results) {
    size_t index;
    const json_t *record;
    json_array_foreach (results->run->records, index, record)
        if (record_is(record, "experiment"))
            add_experiment(document, results, record);
    add_link_lines(document, results->run);
}
