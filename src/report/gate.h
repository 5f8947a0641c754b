/* The regression gate: what changed from one toolkit or run to another. */
#pragma once

#include "report/rows.h"

typedef struct {
    const Run *run;
    const char *toolkit;
} Side;

typedef struct {
    Side old, new;
    const char *label;
    Margins margins;
    const char *no_timing; /* why times cannot be compared, or NULL */
    Rows *rows;
} Comparison;

Row *add_change(const Comparison *comparison, CellId id, const char *metric, Change change, const char *note);
void compare_exact(const Comparison *comparison);
void compare_timings(const Comparison *comparison, double gated_rows);

/* Each further toolkit of a run against its first, by paired rounds. */
Rows compare_toolkits(const Run *run);

/* Toolkits are matched by position. */
Rows compare_runs(const Run *old, const Run *new, Margins margins);

/* Rows of (what, old, new) for everything in which the two settings differ. */
typedef LIST(Words) Differences;
Differences setting_differences(const Run *old, const Run *new);

/* 0, EXIT_FINDING or EXIT_UNDECIDED. */
int gate_status(Rows changes);
const char *change_name(Change change);
