/* Seeded noise like a real machine's, so a failure repeats. */
#pragma once

#include "stats/random.h"

#include <math.h>

static inline double uniform(uint64_t *seed) {
    return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

static inline double normal(uint64_t *seed) {
    const double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* A launch's log time: 6 % of noise, and now and then a stall. */
static inline double noise(uint64_t *seed) {
    const double ordinary = 0.06 * normal(seed);
    return ordinary + (uniform(seed) < 0.03 ? 0.5 : 0);
}
