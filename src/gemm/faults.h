/* Sorts wrong products by their likely cause, and puts them into words. */
#pragma once

#include "gemm/check.h"

/* "algorithm 66, tile 64x80, K split 32, ...", from what cuBLASLt logs. It has every part of the choice. */
const char *algorithm_text(const char *logged);

/* What one wrong or failed case did: "gives 60 where 61 is right, ...". */
const char *fault_text(const Finding *finding);

/* The faults that share an algorithm and a way of going wrong. */
typedef struct {
    const char *cause; /* "wrong values from algorithm 66 with K split" */
    Words cases;       /* their labels */
    Words types, linkages;
    size_t repeated;
    const GemmCase *example; /* the smallest of those that repeated, if any did */
    const Finding *example_finding;
} FaultGroup;

typedef LIST(FaultGroup) FaultGroups;

/* Adds one program's faults. A case that another linkage also gets wrong counts once. The groups point into
 * `cases` and `findings`. */
void faults_add(FaultGroups *groups, const char *linkage, GemmCases cases, const Finding *findings);

/* Sentences that follow "cuBLAS ... ". */
const char *fault_group_text(const FaultGroup *group, size_t cases_checked);
