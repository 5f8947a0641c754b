/* The winners of goals: what to copy, what it gains, and what it costs. */
#include "report/findings.h"
#include "report/sections.h"
#include "report/wording.h"

#include <math.h>
#include <string.h>

static CellId winner_in(const Recipe *recipe, const char *variant) {
    return (CellId){recipe->id.experiment, recipe->id.toolkit, recipe->winner, variant};
}

static const Row *confirming_row(const Results *results, const Recipe *recipe) {
    return recipe->is_confirmed ? find_row(results, winner_in(recipe, recipe->confirm), recipe->by) : NULL;
}

static const Cell *costs_cell(const Results *results, const Recipe *recipe) {
    return recipe->has_costs ? run_cell(results->run, winner_in(recipe, recipe->costs)) : NULL;
}

bool recipe_was_confirmed(const Results *results, const Recipe *recipe) {
    const Row *row = confirming_row(results, recipe);
    return row && row->verdict == VERDICT_FASTER;
}

const char *recipe_name(const Recipe *recipe) {
    return recipe->settings.count ? format("%s with %s", recipe->winner, listed(recipe->settings))
                                  : recipe->winner;
}

/* "SGEMM streams" */
static const char *cost_name(const Row *row) {
    const char *at = strchr(row->series->key, '@');
    return at ? format("%s %s", row->metric.title, at + 1) : row->metric.title;
}

/* A gain is never quoted without what it cost. */
static const char *losses_text(const Results *results, const Recipe *recipe) {
    const Cell *costs = costs_cell(results, recipe);
    Words losses = {0};
    EACH (row, results->rows) {
        const bool is_rate = row->metric.measure == MEASURE_RATE;
        const double loss = is_rate ? 1 - row->ratio.middle : row->ratio.middle - 1;
        if (costs && row->cell == costs && row->verdict != VERDICT_NONE && loss > row->margin)
            PUSH(losses, format("%s went to %.2f of the baseline's%s", cost_name(row), row->ratio.middle,
                                row->verdict == VERDICT_SLOWER ? "" : " (not settled)"));
    }
    return losses.count ? format(", but %s", listed(losses)) : "";
}

const char *recipe_sentence(const Results *results, const Recipe *recipe) {
    const Row *size = find_row(results, winner_in(recipe, ""), recipe->by);
    if (size && size->fact)
        return format("It ships %s%s%s.", value_text(size->metric, size->value.middle),
                      isnan(size->ratio.middle) ? ""
                                                : format(", %s of the baseline", ratio_text(size->ratio)),
                      losses_text(results, recipe));
    const Row *row = confirming_row(results, recipe);
    if (!row || isnan(row->baseline))
        return row ? "Nothing tried beat the baseline." : "It was not confirmed on fresh rounds.";
    const char *numbers = format("%s against %s for %s", value_text(row->metric, row->value.middle),
                                 value_text(row->metric, row->baseline), row->cell->plan.base_linkage);
    if (row->verdict != VERDICT_FASTER)
        return format("Fresh rounds did not confirm a gain: %s, in %zu round%s.", numbers, row->n,
                      plural(row->n));
    const bool is_rate = row->metric.measure == MEASURE_RATE;
    const Interval gain =
        is_rate ? row->ratio : (Interval){1 / row->ratio.middle, 1 / row->ratio.high, 1 / row->ratio.low};
    return format("On %zu fresh rounds its %s %s %s times %s, at %s%s.", row->n, row->metric.title,
                  is_rate ? "was" : "came", ratio_text(gain), is_rate ? "higher" : "sooner", numbers,
                  losses_text(results, recipe));
}

static const char *check_text(const Cell *costs) {
    if (costs && costs->failure)
        return format("It FAILED its check: %s", costs->failure);
    return costs && costs->digests.count ? "Its results passed the float64 check."
                                         : "Its results were not checked here.";
}

static void add_costs(Document *document, const Results *results, const Recipe *recipe) {
    const Cell *costs = costs_cell(results, recipe);
    const Row *confirming = confirming_row(results, recipe);
    Table table = {0};
    PUSH(table, WORDS("cost", "recipe", "baseline", "ratio", "verdict"));
    EACH (row, results->rows) {
        const bool is_memory =
            confirming && row->cell == confirming->cell && row->metric.measure == MEASURE_MEMORY;
        if (row->series && (row->cell == costs || is_memory) && !isnan(row->baseline))
            PUSH(table,
                 WORDS(cost_name(row), value_text(row->metric, row->value.middle),
                       value_text(row->metric, row->baseline), ratio_text(row->ratio), verdict_word(row)));
    }
    add_table(document, table);
    Words notes = WORDS(check_text(costs));
    EACH (limit, recipe->limits)
        PUSH(notes, format("Limit: %s.", *limit));
    add_list(document, notes);
}

void add_recipes(Document *document, const Results *results) {
    if (results->run->recipes.count)
        add_text(document, BLOCK_HEADING, "recipes");
    EACH (entry, results->run->recipes) {
        const Recipe *recipe = *entry;
        add_text(document, BLOCK_SUBHEADING,
                 format("%s, CUDA %s: %s", recipe->title, recipe->id.toolkit, recipe_name(recipe)));
        add_text(document, BLOCK_PARAGRAPH, recipe_sentence(results, recipe));
        const char *start = trimmed(format("%s ./app", shell_line(recipe->environment)));
        add_text(document, BLOCK_CODE, format("%s\n%s", join(recipe->commands, "\n"), start));
        add_costs(document, results, recipe);
    }
}
