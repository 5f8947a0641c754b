/* The ways to link, from experiments/linkages.ini. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name, *summary;
    Words link;    /* as a user would type it */
    Words sources; /* extra files from experiments/workload */
    Words costs;
    bool standard; /* one of those that every experiment takes */
    bool pruned;   /* its cuBLAS archives go through nvprune first */
} Linkage;

typedef LIST(Linkage) Linkages;

/* LINKLAB_EXPERIMENTS, or the folder that came with linklab. */
const char *experiments_folder(void);

Linkages linkages_read(void);
const Linkage *linkage_named(Linkages linkages, const char *name);
const char *linkage_names(Linkages linkages);

/* How it gets `part` ("cudart" or "cublas"): "shared", "static" or "dlopen". */
const char *linkage_mode(const Linkage *linkage, const char *part);
