/* The winners of the tuning experiment: what to copy, what it gains, and what it costs. */
#include "report/parts.h"

#include <math.h>

static CellId recipe_cell(const json_t *recipe, const char *group) {
    return (CellId){get_text(recipe, "experiment"), get_text(recipe, "toolkit"), get_text(recipe, "winner"),
                    get_text(recipe, group)};
}

const Row *confirmed_row(const Results *results, const json_t *recipe) {
    return json_object_get(recipe, "confirm")
               ? find_row(results->rows, recipe_cell(recipe, "confirm"), get_text(recipe, "by"))
               : NULL;
}

static const Row *baseline_row(const Results *results, const Row *row) {
    const Series *series = cell_series(run_baseline(results->run, row->cell), row->series->key);
    EACH (other, results->rows)
        if (series && other->series == series)
            return other;
    return NULL;
}

const char *recipe_name(const json_t *recipe) {
    const Words settings = get_words(recipe, "settings");
    return settings.count ? format("%s with %s", get_text(recipe, "winner"), join(settings, " and "))
                          : get_text(recipe, "winner");
}

const char *recipe_sentence(const Results *results, const json_t *recipe) {
    const char *metric = get_text(recipe, "by");
    const Row *size = find_row(results->rows, recipe_cell(recipe, ""), metric),
              *row = confirmed_row(results, recipe);
    if (size && size->record)
        return format("It ships %s%s.", value_text(metric, size->value.middle),
                      isnan(size->ratio.middle) ? ""
                                                : format(", %s of the baseline", ratio_text(size->ratio)));
    const Row *base = row ? baseline_row(results, row) : NULL;
    if (!base)
        return row ? "Nothing tried beat the baseline." : "It was not confirmed on fresh rounds.";
    const char *numbers = format("%s against %s for %s", value_text(metric, row->value.middle),
                                 value_text(metric, base->value.middle), base->id.linkage);
    if (!equal(row->verdict, "faster"))
        return format("Fresh rounds did not confirm a gain: %s, %s in %zu round%s.", numbers, row->verdict,
                      row->n, plural(row->n));
    return format("On %zu fresh rounds its %s came %s times sooner: %s.", row->n, metric_named(metric).title,
                  ratio_text((Interval){1 / row->ratio.middle, 1 / row->ratio.high, 1 / row->ratio.low}),
                  numbers);
}

static void add_costs(Document *document, const Results *results, const json_t *recipe) {
    const Cell *costs = run_cell(results->run, recipe_cell(recipe, "costs"));
    const Row *confirmed = confirmed_row(results, recipe);
    Table table = {0};
    PUSH(table, WORDS("cost", "recipe", "baseline", "ratio", "verdict"));
    EACH (row, results->rows) {
        const bool is_memory =
            confirmed && row->cell == confirmed->cell && metric_named(row->metric).measure == MEASURE_MEMORY;
        const Row *base =
            row->series && (row->cell == costs || is_memory) ? baseline_row(results, row) : NULL;
        if (base)
            PUSH(table,
                 WORDS(trimmed(format("%s %s", metric_named(row->metric).title,
                                      or_else(split(row->series->key, "@").at[1], ""))),
                       value_text(row->metric, row->value.middle),
                       value_text(row->metric, base->value.middle), ratio_text(row->ratio), row->verdict));
    }
    add_table(document, table);
    Words notes = WORDS(costs && costs->failures       ? format("It FAILED its check: %s", costs->failure)
                        : costs && costs->series.count ? "Its results passed the float64 check."
                                                       : "Its results were not checked here.");
    const Words limits = get_words(recipe, "limits");
    EACH (limit, limits)
        PUSH(notes, format("Limit: %s.", *limit));
    add_list(document, notes);
}

void add_recipes(Document *document, const Results *results) {
    bool first = true;
    size_t index;
    const json_t *recipe;
    json_array_foreach (results->run->records, index, recipe) {
        if (!record_is(recipe, "recipe"))
            continue;
        if (first)
            add_text(document, BLOCK_HEADING, "recipes");
        first = false;
        add_text(document, BLOCK_SUBHEADING,
                 format("%s, CUDA %s: %s", get_text(recipe, "title"), get_text(recipe, "toolkit"),
                        recipe_name(recipe)));
        add_text(document, BLOCK_PARAGRAPH, recipe_sentence(results, recipe));
        Words lines = get_words(recipe, "commands");
        PUSH(lines, trimmed(format("%s ./app", shell_line(get_words(recipe, "environment")))));
        add_text(document, BLOCK_CODE, join(lines, "\n"));
        add_costs(document, results, recipe);
    }
}
