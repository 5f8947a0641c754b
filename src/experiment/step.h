/* The [step] sections of a dispute. docs/extending.md has the keys. */
#pragma once

#include "experiment/session.h"

typedef struct {
    const Section *section;
    const char *instance; /* the labels of its `each` values */
    Words names, values;  /* {name} becomes value */
} Step;

typedef LIST(Step) Steps;

/* One step for each combination of a section's `each` values. Fails on a bad section. */
Steps steps_of(const Experiment *experiment);

const char *step_text(const Step *step, const char *key); /* NULL if absent */
Words step_lines(const Step *step, const char *key);

/* Up to `most` lines that match an extended regular expression; NULL if none does. */
const char *matching_lines(const char *text, const char *pattern, size_t most);

/* Where steps work: a folder of links to one toolkit's libraries, and the variables they may use. */
typedef struct {
    const Session *session;
    const Toolkit *toolkit;
    const char *folder, *libraries, *stub, *old_driver;
    Words environment;
} Bench;

Bench *bench_new(const Session *session, const Toolkit *toolkit, const char *folder);

/* Why `need` (gpu, stub, a library, a program...) cannot be met here, or NULL. */
const char *bench_lacks(const Bench *bench, const char *need);
