/* The reference program: a fixed piece of work that no toolkit affects. It runs in the same rounds as
 * what is measured, so that two runs can be compared although the machine's speed drifts. It is
 * linklab itself, started with GAUGE_OPTION, and so needs no compiler. */
#pragma once

#include "base/text.h"

#define GAUGE_OPTION "--gauge"

/* It always takes page faults and cache misses, which is what loading a large library consists of. */
typedef struct {
    bool starts_driver;
    const char *cold_file; /* from gauge_cold_file(), to be evicted before each launch; or NULL */
} GaugeWork;

/* A large file in the cache, made at first use. */
const char *gauge_cold_file(void);

/* A command that does the work and prints the milliseconds that it took. */
Words gauge_command(GaugeWork work);

/* Two gauges compare only if this is equal. */
const char *gauge_name(GaugeWork work);

/* What that command runs; `arguments` follow GAUGE_OPTION. Returns the exit status. */
int gauge_main(Words arguments);
