/* Takes a workload as far as it goes without a linkage: compiles it, and learns what it calls. */
#pragma once

#include "build/module.h"
#include "build/workload.h"

typedef struct {
    Modules modules; /* each after those that it needs, so the program is last */
    Words objects;   /* linklab's own, for the program */
    Product failure; /* has a problem if no linkage can be built */
} Survey;

/* `project` holds the links of the user's own build, if the workload has one. */
Survey survey_workload(const Workload *workload, LinkSteps project, const Toolkit *toolkit, int capability);
