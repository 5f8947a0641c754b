/* Lets a program that is linked with -lcuda start on a machine that has no driver. */
#pragma once

#include "host/toolkit.h"

/* A folder that offers the toolkit's stubs under the names of the driver's libraries which `files` need
 * and the loader cannot find here. NULL if there are none. Not thread-safe. */
const char *driver_stubs_for(Words files, const Toolkit *toolkit);
