/* The name of a cell: one program under one set of conditions. */
#pragma once

#include "base/text.h"

/* The baseline's second name. */
#define CONTROL_LINKAGE "control"

/* A part that does not apply is "" in a stored record, and may be NULL in one that is being made. */
typedef struct {
    const char *experiment, *toolkit, *linkage, *variant;
} CellId;

/* The same cell of another toolkit. */
static inline CellId with_toolkit(CellId id, const char *toolkit) {
    id.toolkit = toolkit;
    return id;
}

static inline bool same_cell(CellId a, CellId b) {
    return equal(a.linkage, b.linkage) && equal(a.variant, b.variant) && equal(a.experiment, b.experiment) &&
           equal(a.toolkit, b.toolkit);
}
