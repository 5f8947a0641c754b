/* Where steps work: a folder of links to one toolkit's libraries, and the variables they may use. */
#pragma once

#include "experiment/session.h"

typedef struct {
    const Session *session;
    const Toolkit *toolkit;
    const char *folder, *libraries, *stub, *old_driver;
    Words environment;
} Workbench;

/* Makes `folder` and what is in it. */
Workbench *workbench_new(const Session *session, const Toolkit *toolkit, const char *folder);

/* Why `need` (gpu, stub, a library, a program...) cannot be met here, or NULL. */
const char *workbench_lacks(const Workbench *bench, const char *need);
