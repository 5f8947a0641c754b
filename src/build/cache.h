/* Runs a build tool unless the cache holds its product. Safe between threads and processes. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name; /* the product's file name */
    Words tool;       /* not part of the key, so a node without the tool still finds the product */
    Words arguments;  /* "-o PRODUCT" is added. Files that the tool lists on its output count as inputs */
    Words inputs;
    const char *folder; /* where the tool runs, if the arguments may name files relative to it */
    /* It may read what linklab cannot list, or find a new file earlier on a search path. Wherever the
     * tool is at hand, such a job runs again in each process. */
    bool has_unknown_inputs;
} Job;

typedef struct {
    const char *path, *problem; /* one of the two. The file stays as it is until this process ends */
    /* Changes whenever the product, or a shared library that it was linked with, could behave
     * otherwise. Stays when the same product is built again or taken from the cache. NULL without a path. */
    const char *identity;
    bool tool_missing, was_cached;
    double milliseconds; /* what making it took, whenever that was */
} Product;

Product cache_make(const Job *job);
