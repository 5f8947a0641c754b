/* Chooses inputs on which a case has exactly one right answer (experiments/gemm/pattern.h). */
#pragma once

#include "gemm/case.h"

typedef struct {
    Pattern pattern;
    int64_t passes; /* more than 1 if C has too few elements to hold all of k's terms at once */
} ExactPlan;

ExactPlan exact_plan(const GemmCase *product);
