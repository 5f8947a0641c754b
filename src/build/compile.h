/* Sources to objects. */
#pragma once

#include "build/cache.h"
#include "build/workload.h"
#include "host/toolkit.h"

/* $CC split into words, or cc. */
Words compiler(void);

/* One of linklab's own sources, named as in Workload.own_sources. */
Product compile_own(const char *name, Words flags);

/* One of the user's files. An object or an archive is its own product. */
Product compile_users(const char *file, const Workload *workload, const Toolkit *toolkit, int capability);

/* One of its own sources, compiled and linked at once into a file named `product`. */
Product build_own(const char *product, const char *name, Words flags);

/* A program that only opens the library named by its argument. */
Product build_library_opener(void);
