#include "experiment/groups.h"

#include "base/bounds.h"

#include <math.h>
#include <string.h>

const Section *section_named(const Experiment *experiment, const char *type, const char *name) {
    EACH (section, experiment->sections)
        if (equal(section->type, type) && equal(section->name, name))
            return section;
    return NULL;
}

static const Section *require_named(const Experiment *experiment, const Section *from, const char *key,
                                    const char *type, const char *name) {
    const Section *found = section_named(experiment, type, name);
    Words names = {0};
    EACH (section, experiment->sections)
        if (equal(section->type, type))
            PUSH(names, section->name);
    if (!found)
        section_fail(from, key, "unknown %s '%s'; choose from: %s", type, name,
                     or_else(join(names, ", "), "(none)"));
    return found;
}

static Choice parse_choice(const Session *session, const Experiment *experiment, const Section *section,
                           const char *word) {
    if (starts_with(word, "best:"))
        return (Choice){
            .goal = require_named(experiment, section, "cells", "goal", word + strlen("best:"))->name};
    const Words parts = split(word, "+");
    Choice choice = {.linkage = parts.count ? parts.at[0] : word, .is_control = equal(word, CONTROL_LINKAGE)};
    if (!choice.is_control && !linkage_named(session->linkages, choice.linkage))
        section_fail(section, "cells", "unknown linkage '%s'; choose from: %s, standard, control, best:GOAL",
                     choice.linkage, linkage_names(session->linkages));
    for (size_t i = 1; i < parts.count; i++)
        PUSH(choice.settings, require_named(experiment, section, "cells", "setting", parts.at[i])->name);
    return choice;
}

Choices choices_of(const Session *session, const Experiment *experiment, const Section *section) {
    section_require(section, "cells");
    const Words given = section_names(section, "cells"), chosen = session_linkages(session);
    Words words = {0};
    EACH (word, given)
        words_extend(&words, equal(*word, "standard") ? chosen : WORDS(*word));
    Choices choices = {0};
    EACH (word, words) {
        Choice choice = parse_choice(session, experiment, section, *word);
        if (!choices.count && (choice.is_control || choice.goal))
            section_fail(section, "cells", "the first cell is the baseline, and must be a linkage");
        if (choice.is_control && choices.at)
            choice = (Choice){choices.at[0].linkage, NULL, choices.at[0].settings, true};
        if (!choices.count || !session->options.linkages.count || choice.goal ||
            words_have(chosen, choice.linkage))
            PUSH(choices, choice);
    }
    return choices;
}

CellId choice_cell(const Experiment *experiment, const Section *group, const Toolkit *toolkit,
                   const Choice *choice) {
    return (CellId){
        experiment->name, toolkit->name, choice->is_control ? CONTROL_LINKAGE : choice->linkage,
        trimmed(format("%s %s", or_else(section_text(group, "variant"), ""), join(choice->settings, "+")))};
}

Words choice_settings(const Experiment *experiment, const Choice *choice, const char *key) {
    Words values = {0};
    EACH (name, choice->settings)
        words_extend(&values, section_lines(section_named(experiment, "setting", *name), key));
    return values;
}

bool is_wanted(const Experiment *experiment, const Section *section) {
    return experiment->only_group
               ? equal(section->type, "group") && equal(section->name, experiment->only_group)
               : !section_flag(section, "skip");
}

const char *group_gpu(const Section *group) {
    return section_choice(group, "gpu", "needed unneeded maybe");
}

Values group_looks(const Section *group) {
    section_require(group, "looks");
    const Words words = section_names(group, "looks");
    Values looks = {0};
    double look = 0;
    EACH (word, words) {
        if (!parse_number(*word, look + 1, MAX_ROUNDS - 1, &look) || look != floor(look))
            section_fail(group, "looks", "looks are rising whole numbers below %d, not '%s'", MAX_ROUNDS,
                         *word);
        PUSH(looks, look);
    }
    if (!looks.count)
        section_fail(group, "looks", "a group needs at least one look");
    return looks;
}

static void check_metrics(const Section *section, const char *key) {
    const Words names = section_names(section, key);
    EACH (name, names)
        if (!*metric_named(copy_text(*name, strcspn(*name, "@"))).unit)
            section_fail(section, key, "unknown metric '%s'; choose from: %s", *name, metric_names());
}

static void check_variables(const Section *section) {
    const Words variables = section_lines(section, "env");
    EACH (variable, variables)
        if (!strchr(*variable, '=') || strcspn(*variable, "=") != strcspn(*variable, "= \t"))
            section_fail(section, "env", "expected NAME=VALUE, not '%s'", *variable);
}

static void check_group(const Session *session, const Experiment *experiment, const Section *group) {
    section_allow(group,
                  "skip variant until args cache driver gpu warm_up identical looks least seconds focus "
                  "watch gate metrics",
                  "cells env");
    section_choice(group, "until", "exit main");
    section_choice(group, "cache", "warm cold");
    section_choice(group, "driver", "idle held");
    group_gpu(group);
    section_choice(group, "warm_up", "yes no");
    section_flag(group, "identical");
    section_words(group, "args");
    section_require(group, "metrics");
    group_looks(group);
    section_number(group, "least", 0, MAX_ROUNDS);
    const Words keys = WORDS("metrics", "watch", "gate"), focus = section_names(group, "focus");
    EACH (key, keys)
        check_metrics(group, *key);
    EACH (name, focus)
        parse_choice(session, experiment, group, *name);
    for (const Section *earlier = experiment->sections.at; earlier < group; earlier++)
        if (equal(earlier->type, "group") &&
            equal(or_else(section_text(earlier, "variant"), ""), or_else(section_text(group, "variant"), "")))
            section_fail(group, "variant", "the group '%s' already has this variant", earlier->name);
}

static void check_goal(const Experiment *experiment, const Section *goal) {
    section_allow(goal, "title by from confirm costs", "cells");
    section_require(goal, "title");
    section_require(goal, "by");
    check_metrics(goal, "by");
    const Words keys = WORDS("from", "confirm", "costs");
    EACH (key, keys)
        if (section_text(goal, *key))
            require_named(experiment, goal, *key, "group", lower_case(section_text(goal, *key)));
}

Words timing_prepare(const Session *session, Experiment *experiment) {
    if (experiment->only_group && !section_named(experiment, "group", experiment->only_group))
        require_named(experiment, &(Section){.file = experiment->name, .line = 1}, NULL, "group",
                      experiment->only_group);
    Words linkages = {0};
    experiment->seconds = 0;
    EACH (section, experiment->sections) {
        if (equal(section->type, "group"))
            check_group(session, experiment, section);
        else if (equal(section->type, "goal"))
            check_goal(experiment, section);
        else if (equal(section->type, "setting"))
            section_allow(section, "cost", "env");
        else
            section_fail(section, NULL, "unknown section '%s'; choose from: setting, group, goal",
                         section->type);
        check_variables(section);
        if (equal(section->type, "setting") || section_text(section, "from"))
            continue;
        const Choices choices = choices_of(session, experiment, section);
        const bool needs_gpu = equal(section->type, "group") && equal(group_gpu(section), "needed");
        if (!is_wanted(experiment, section) || (needs_gpu && json_object_get(session->gpu, "absent")))
            continue;
        EACH (choice, choices)
            PUSH(linkages, choice->linkage);
        experiment->seconds +=
            section_number(section, "seconds", equal(section->type, "group") ? 60 : 0, 86400);
    }
    return linkages;
}
