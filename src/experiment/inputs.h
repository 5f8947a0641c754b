/* One run never mixes two of anything. Each function records what it is given the first time, and
 * on a resume fails if that has changed. */
#pragma once

#include "experiment/session.h"

/* `name` completes "cannot resume: ... changed". */
void require_same_input(Run *run, const char *name, const char *identity);

/* The machine, the driver, linklab itself, the toolkits' files and the manifests. */
void require_same_conditions(const Session *session, const Setting *present);

/* Once they are built. */
void require_same_programs(Run *run, const char *what, Programs programs);
