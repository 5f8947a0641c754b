/* What the parts of the `gemm` kind share. docs/gemm.md has the method and the manifest's keys. */
#pragma once

#include "experiment/groups.h"
#include "gemm/case.h"

typedef struct {
    Session *session;
    const Experiment *experiment;
    Programs programs; /* the GEMM program, for every toolkit and linkage */
    GemmCases cases;   /* to check and to time: the user's, or the manifest's */
    bool are_the_users;
} GemmJob;

/* The launch of the program, if it can be used as `id`. If not, it records why and returns NULL.
 * `gated` says whether the gate would have compared `id`. */
const Launch *gemm_launch(const GemmJob *job, const Program *program, CellId id, bool gated);

/* Whether the group takes this linkage: the baseline, and then the user's choice, or else its `linkages`. */
bool gemm_takes(const Session *session, const Section *group, const Linkage *linkage);

/* The cases in the file that the section's `key` names, in the experiment's folder. */
GemmCases gemm_cases_named(const Experiment *experiment, const Section *section, const char *key);

/* A sentence for the report; `name` is unique for the toolkit. */
Fact gemm_remark(const GemmJob *job, const Toolkit *toolkit, const char *name, const char *sentence);

/* Each runs its [group]. */
void gemm_check(const GemmJob *job, const Section *section);
void gemm_rates(const GemmJob *job, const Section *section);
