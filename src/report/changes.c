/* The gate's rows as sentences and tables, and several runs side by side. */
#include "report/parts.h"

#include <math.h>

const char *changes_sentence(Rows changes) {
    size_t counts[CHANGE_KINDS] = {0};
    EACH (row, changes)
        counts[row->change]++;
    const size_t regressions = counts[CHANGE_REGRESSION];
    return format("%s among %zu rows compared; %zu undecided, %zu better, %zu changed otherwise.",
                  regressions ? format("%zu regression%s", regressions, plural(regressions))
                              : "no regression",
                  changes.count, counts[CHANGE_UNDECIDED], counts[CHANGE_BETTER], counts[CHANGE_NEUTRAL]);
}

static const char *what_text(const Row *row) {
    return format("%s: %s", row->id.experiment,
                  *metric_named(row->metric).unit ? metric_named(row->metric).title : row->metric);
}

static void add_kind(Document *document, Rows changes, Change kind, const char *heading) {
    bool several = false;
    EACH (row, changes)
        several |= !equal(row->id.toolkit, changes.at[changes.count - 1].id.toolkit) && *row->id.toolkit;
    Table table = {0};
    PUSH(table, WORDS("toolkit", "what", "linkage", "before", "after", "ratio", "note"));
    EACH (row, changes)
        if (row->change == kind && (kind != CHANGE_NONE || !isnan(row->ratio.low)))
            PUSH(table, WORDS(several ? row->id.toolkit : "", what_text(row), cell_text(row->id),
                              value_text(row->metric, row->baseline),
                              value_text(row->metric, row->value.middle), ratio_text(row->ratio), row->note));
    if (table.count > 1)
        add_text(document, BLOCK_SUBHEADING, heading);
    add_table(document, table);
}

void add_changes(Document *document, Rows changes) {
    add_kind(document, changes, CHANGE_REGRESSION, "Regressions");
    add_kind(document, changes, CHANGE_UNDECIDED, "Undecided");
    add_kind(document, changes, CHANGE_BETTER, "Better");
    add_kind(document, changes, CHANGE_NEUTRAL, "Changed, and no regression");
    add_kind(document, changes, CHANGE_NONE, "Measured, and no regression");
}

static bool is_compared(const Row *row) {
    return is_watched(row) || equal(row->metric, "ship") || equal(row->metric, "outcome") ||
           equal(row->metric, "runs") || equal(row->verdict, "broken");
}

static void fill_column(Table *table, json_t *lines, const Results *results, const char *toolkit,
                        size_t column, size_t columns) {
    EACH (row, results->rows) {
        if (!equal(row->id.toolkit, toolkit) || !is_compared(row))
            continue;
        const char *key = format("%s\n%s", what_text(row), cell_text(row->id));
        if (!json_object_get(lines, key)) {
            json_object_set_new_nocheck(lines, key, json_integer((json_int_t)table->count));
            Words line = WORDS(what_text(row), cell_text(row->id));
            while (line.count < columns)
                PUSH(line, "");
            PUSH(*table, line);
        }
        Words parts = split(format("%s\n%s\n%s", value_text(row->metric, row->value.middle),
                                   ratio_text(row->ratio), row->verdict),
                            "\n");
        table->at[json_integer_value(json_object_get(lines, key))].at[column] = join(parts, ", ");
    }
}

void add_side_by_side(Document *document, ResultsList runs) {
    add_text(document, BLOCK_TITLE, format("linklab: %zu runs side by side", runs.count));
    Table settings = {0}, table = {0};
    Words header = WORDS("what", "linkage");
    PUSH(settings, WORDS("run", "setting"));
    EACH (results, runs) {
        const Words cautions = cautions_of(results), toolkits = run_toolkits(results->run);
        EACH (caution, cautions)
            add_text(document, BLOCK_WARNING, format("%s: %s", results->name, *caution));
        PUSH(settings, WORDS(results->name, setting_text(results->run)));
        EACH (toolkit, toolkits)
            PUSH(header, toolkits.count > 1 ? format("%s, CUDA %s", results->name, *toolkit) : results->name);
    }
    add_table(document, settings);
    add_text(document, BLOCK_PARAGRAPH,
             "Nothing is pooled: each median, ratio and verdict comes from one run, against that run's own "
             "baseline.");
    PUSH(table, header);
    json_auto_t *lines = json_object();
    size_t column = 2;
    EACH (results, runs) {
        const Words toolkits = run_toolkits(results->run);
        EACH (toolkit, toolkits)
            fill_column(&table, lines, results, *toolkit, column++, header.count);
    }
    add_table(document, table);
}
