/* The sections of a timing experiment: [setting], [group] and [goal]. docs/extending.md has the keys. */
#pragma once

#include "experiment/session.h"

/* "static+huge-pages": a linkage and settings. "best:GOAL" stands for the winner of a goal. */
typedef struct {
    const char *linkage, *goal;
    Words settings;
    bool is_control;
} Choice;

typedef LIST(Choice) Choices;

/* The `cells` of a group or goal, with "standard" spelt out. The first is the baseline. */
Choices choices_of(const Session *session, const Experiment *experiment, const Section *section);
const Section *section_named(const Experiment *experiment, const char *type, const char *name);

/* The cell of a choice in a group. */
CellId choice_cell(const Experiment *experiment, const Section *group, const Toolkit *toolkit,
                   const Choice *choice);

/* What the choice's settings give under `key`: "env" or "cost". */
Words choice_settings(const Experiment *experiment, const Choice *choice, const char *key);

bool is_wanted(const Experiment *experiment, const Section *section);
const char *group_gpu(const Section *group); /* "needed", "unneeded" or "maybe" */
Values group_looks(const Section *group);
Words timing_prepare(const Session *session, Experiment *experiment);

/* Picks the goal's winner and records its recipe. */
void goal_decide(Session *session, const Experiment *experiment, const Section *goal, const Toolkit *toolkit);

/* Turns "best:GOAL" into the winner; false if the goal has none. */
bool goal_resolve(const Session *session, const Experiment *experiment, const Toolkit *toolkit,
                  Choice *choice);
