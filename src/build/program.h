/* toolkit x linkage x workload -> an executable. */
#pragma once

#include "build/cache.h"
#include "build/compile.h"
#include "build/linkage.h"
#include "build/workload.h"
#include "host/toolkit.h"

typedef struct {
    const Toolkit *toolkit;
    const Linkage *linkage;
    const Workload *workload; /* if it has one of its own, which is no project */
    /* programs_build() fills in the rest. */
    Product product;
    bool unavailable;  /* product.problem is a reason to skip, not a failure */
    LibrarySet called; /* by the program or by its project's libraries */
    bool links_device_code;
    Words old_libraries; /* the project's shared libraries, as its build made them */
    Words new_libraries; /* each of them in this linkage */
    const char *stubs;   /* a folder of stand-ins for a driver that it needs and this machine lacks */
} Program;

typedef LIST(Program) Programs;

/* Builds them all, in parallel within the memory available, and proves from each binary that it is what
 * its linkage claims. Runs the workload's build command, if any. `workload` serves those that have none of
 * their own. `capability` is 90 for sm_90, or 0. */
void programs_build(Programs programs, const Workload *workload, int capability);

/* The folders that go first in its LD_LIBRARY_PATH. */
Words program_run_path(const Program *program);

/* Whether a file that it mapped would have to be shipped with it. */
bool program_ships(const Program *program, const char *path);

/* The commands that a user would type to link main.o this way: for the libraries that the program calls,
 * or for cuBLAS and the runtime. */
Words program_link_commands(const Program *program, int capability);
Words link_commands(const Linkage *linkage, const Toolkit *toolkit, int capability);
