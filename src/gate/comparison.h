/* Private to gate/: two sides, and the parts that compare them. Each part adds to `changes`. */
#pragma once

#include "gate/gate.h"

typedef struct {
    const Run *run;
    const char *toolkit;
} Side;

typedef struct {
    Side old, new;
    const char *label;
    Margins margins;
    double gated_rows;
    bool hardware_differs, method_differs; /* either way, samples cannot be compared */
    Changes *changes;
} Comparison;

/* The result is valid until the next is added. */
Change *add_change(const Comparison *comparison, CellId id, const char *metric, Ruling ruling,
                   const char *note);

/* Sizes, dependencies and checks. */
void compare_facts(const Comparison *comparison);

/* Cells that failed or never ran, and the bits of their outputs. */
void compare_cells(const Comparison *comparison);

/* Times, rates and memory. */
void compare_samples(const Comparison *comparison);

/* The old side has a result for `id` and the new side none. `skipped` is the new side's word on it, if any.
 */
void report_absence(const Comparison *comparison, CellId id, const Fact *skipped);

/* The new side has a size, a time or the like for `id`, and the old side nothing to hold it against. */
void report_unmatched(const Comparison *comparison, CellId id);
