/* From what the loader did to why a program failed, and what to do about it. */
#pragma once

#include "launch/audit.h"

#include <stdio.h>

typedef enum {
    CERTAIN,  /* the loader refused something, or loaded what cannot work */
    POSSIBLE, /* shown only if the command failed and nothing certain explains it */
    HARMLESS, /* worth knowing, and no fault */
} Certainty;

typedef struct {
    Certainty certainty;
    const char *cause;
    Words files;
    Words fixes; /* those that begin "$ " are commands to paste */
} Finding;

typedef LIST(Finding) Findings;

/* On return nothing is POSSIBLE unless it is the best explanation of a failure. */
Findings diagnose(const Audit *audit);

/* Returns the number of faults. `every_path` also lists absent hwcaps subfolders. */
size_t explain_print(FILE *out, const Audit *audit, Findings findings, bool every_path);
