/* The regression gate: what changed from one toolkit or run to another. It passes only what it has
 * shown to be no worse. */
#pragma once

#include "gate/rule.h"
#include "record/run.h"

/* One thing compared. Numbers are NAN where they do not apply. */
typedef struct {
    CellId id; /* its toolkit names both sides: "12.8 vs 12.6" */
    Metric metric;
    Ruling ruling;
    Verdict verdict; /* for a time or a rate */
    Status status;   /* for a check: the new side's */
    size_t n;
    double before, after;
    Interval ratio;
    const char *note;
} Change;

typedef LIST(Change) Changes;

/* Each further toolkit of a run against its first, by paired rounds. Empty for a single toolkit. */
Changes gate_toolkits(const Run *run);

/* Toolkits are matched by position. Never empty. */
Changes gate_runs(const Run *old, const Run *new, Margins margins);

/* 0, EXIT_FINDING or EXIT_UNDECIDED: the exit status wherever there is a gate. */
int gate_status(Changes changes);
