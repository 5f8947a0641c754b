/* A goal picks the best cell of a group, or the smallest linkage, and records it as a recipe. */
#include "experiment/groups.h"

#include "stats/interval.h"

#include <math.h>

static const Section *group_of(const Experiment *experiment, const Section *goal, const char *key) {
    return section_named(experiment, "group", lower_case(or_else(section_text(goal, key), "")));
}

static double score(Session *session, const Experiment *experiment, const Section *goal,
                    const Toolkit *toolkit, const Choice *choice) {
    const Section *group = group_of(experiment, goal, "from");
    if (!group)
        return record_footprint(session, session_program(session, toolkit, choice->linkage),
                                experiment->name);
    const Cell *cell = run_cell(session->run, choice_cell(experiment, group, toolkit, choice));
    const Series *series = cell_series(cell, lower_case(section_require(goal, "by")));
    if (!series || cell->failures)
        return NAN;
    const Values values = series_values(series);
    const double middle = hodges_lehmann(values.at, values.count, ALPHA).middle;
    return metric_named(series->metric).measure == MEASURE_RATE ? -middle : middle;
}

static void record_recipe(Session *session, const Experiment *experiment, const Section *goal,
                          const Toolkit *toolkit, const Choice *winner) {
    const Linkage *linkage = linkage_named(session->linkages, winner->linkage);
    json_t *recipe = record_new("recipe", (CellId){.experiment = experiment->name, .toolkit = toolkit->name});
    set_text(recipe, "metric", goal->name);
    set_text(recipe, "title", section_require(goal, "title"));
    set_text(recipe, "by", lower_case(section_require(goal, "by")));
    set_text(recipe, "winner", winner->linkage);
    Words costs = choice_settings(experiment, winner, "cost");
    words_extend(&costs, linkage->costs);
    json_object_set_new(recipe, "settings", words_to_json(winner->settings));
    json_object_set_new(recipe, "limits", words_to_json(costs));
    set_words(recipe, "environment", choice_settings(experiment, winner, "env"));
    set_words(recipe, "commands", link_commands(linkage, toolkit, session->options.capability));
    const Words keys = WORDS("confirm", "costs");
    EACH (key, keys)
        if (group_of(experiment, goal, *key))
            set_text(recipe, *key,
                     choice_cell(experiment, group_of(experiment, goal, *key), toolkit, winner).variant);
    run_append(session->run, recipe);
}

void goal_decide(Session *session, const Experiment *experiment, const Section *goal,
                 const Toolkit *toolkit) {
    const Section *group = group_of(experiment, goal, "from");
    const Choices choices = choices_of(session, experiment, group ? group : goal);
    const Choice *winner = NULL;
    double best = INFINITY;
    EACH (choice, choices) {
        const double value =
            choice->is_control || choice->goal ? NAN : score(session, experiment, goal, toolkit, choice);
        if (value < best) {
            best = value;
            winner = choice;
        }
    }
    if (winner)
        record_recipe(session, experiment, goal, toolkit, winner);
}

bool goal_resolve(const Session *session, const Experiment *experiment, const Toolkit *toolkit,
                  Choice *choice) {
    const json_t *recipe =
        run_record(session->run, "recipe", (CellId){.experiment = experiment->name, .toolkit = toolkit->name},
                   choice->goal);
    if (recipe)
        *choice = (Choice){.linkage = get_text(recipe, "winner"), .settings = get_words(recipe, "settings")};
    return recipe;
}
