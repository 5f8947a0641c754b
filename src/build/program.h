/* toolkit x linkage x sources -> an executable. */
#pragma once

#include "build/cache.h"
#include "build/linkage.h"
#include "build/workload.h"
#include "host/toolkit.h"

typedef struct {
    const Toolkit *toolkit;
    const Linkage *linkage;
    Product product;
    bool unavailable; /* product.problem is a reason to skip, not a failure */
    Words objects;
} Program;

typedef LIST(Program) Programs;

/* Builds them all, in parallel within the memory available. `capability` is 90 for sm_90, or 0. */
void programs_build(Programs programs, const Workload *workload, int capability);

/* A program that only opens the library named by its argument. */
Product build_library_opener(void);

/* The commands that a user would type to link main.o this way. */
Words link_commands(const Linkage *linkage, const Toolkit *toolkit, int capability);
Words compiler(void);
