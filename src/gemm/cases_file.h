/* Cases files: CSV as docs/gemm.md describes it, and as spreadsheets save it. */
#pragma once

#include "gemm/case.h"

typedef struct {
    GemmCases cases; /* complete and distinct; equal rows add up their calls */
    Words ignored;   /* the columns that mean nothing here */
} CasesFile;

/* Returns NULL, or "FILE:LINE: cause". */
const char *cases_parse(const char *file, Text contents, CasesFile *result);

/* Fails on a bad file, and names the columns that it ignores. */
GemmCases cases_read(const char *file);

/* A header and a row for each case. A layout or workspace that is the default stays empty, so that a row
 * still holds when its sizes are edited. */
const char *cases_csv(GemmCases cases);
