/* Runs the exact check of a list of cases in one program. */
#pragma once

#include "gemm/worker.h"

typedef struct {
    Reply reply;
    bool repeated; /* it was wrong or failed, and again in a fresh process */
} Finding;

typedef struct {
    Finding *findings;   /* one for each case */
    const char *problem; /* why the check did not reach the end; the cases left are ANSWER_UNASKED */
    double seconds;      /* of the first try of every case, with the program's start */
} Findings;

/* Safe on several threads at once. */
Findings check_cases(const Launch *program, GemmCases cases);

bool is_fault(Answer answer);
