/* Runs a build tool unless the cache holds its product. Safe between threads and processes. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name; /* the product's file name */
    Words tool;       /* not part of the key, so a node without the tool still finds the product */
    Words arguments;  /* "-o PRODUCT" is added. Files that the tool lists on its output count as inputs */
    Words inputs;
} Job;

typedef struct {
    const char *path, *problem; /* one of the two */
    bool tool_missing, was_cached;
    double milliseconds; /* what making it took, whenever that was */
} Product;

Product cache_make(const Job *job);
