/* One program with one library hidden: what happened, and the proof that the library was gone. */
#pragma once

#include "experiment/session.h"

/* What a program did, or should do. */
typedef struct {
    Behaviour behaviour;
    int error_code; /* with BEHAVIOUR_CALL_FAILS */
} Conduct;

typedef struct {
    const char *name;    /* libcudart */
    const char *file;    /* the copy that a child would get */
    const char *problem; /* why hiding it cannot be proven here, or NULL */
} Target;

/* Finds the library, and tries the hider on a control program. */
Target target_prepare(const Session *session, const Toolkit *toolkit, const char *library);

/* Returns a FACT_HIDING for the cell `id`. With BEHAVIOUR_NONE nothing is expected, and only the proof can
 * break. Safe from several threads. */
Fact trial_run(const Session *session, const Program *program, const Target *target, Conduct expected,
               CellId id);
