/* The program that is built in each linkage, and what may be assumed of it. */
#pragma once

#include "base/text.h"

/* Which experiments a workload takes part in. */
typedef enum { AUDIENCE_OWN = 1, AUDIENCE_USER = 2, AUDIENCE_ANY = AUDIENCE_OWN | AUDIENCE_USER } Audience;

typedef struct {
    Words own_sources; /* NAME.c from experiments/workload, or FOLDER/NAME.c from experiments */
    Words own_flags;   /* for compiling those, but for the probe */
    Words files;       /* the user's sources, objects and archives, by absolute path */
    Words compile_flags, link_flags, arguments;
    Words nvcc_flags; /* for .cu files only */
    /* If not NULL, a shell command that builds the user's project. `files` then holds just its program. */
    const char *build_command;
    Audience audience;
    bool checks_itself;      /* it verifies its result and names a failed call, so outcomes can be expected */
    bool is_self_contained;  /* it needs no library folder or variable of the user's */
    bool shares_the_machine; /* it is content with a few cores, and with a twin running beside it */
    double timeout_s;        /* for one launch, unless the user says otherwise */
} Workload;

/* linklab's SGEMM program. */
Workload workload_own(void);

/* A program of which nothing is known; the caller adds its files, flags and arguments. */
Workload workload_of_user(void);
