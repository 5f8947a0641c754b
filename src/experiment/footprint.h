/* What each linkage weighs, and what it depends on. */
#pragma once

#include "experiment/session.h"

/* Records the sizes and dependencies of one program; returns the bytes to ship, or NAN. */
double record_footprint(Session *session, const Program *program, const char *experiment);

/* The same with only its sizes, for the cell `id`. */
double record_sizes(Session *session, const Program *program, CellId id);
