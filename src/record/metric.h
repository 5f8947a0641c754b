/* What the numbers in a run mean. */
#pragma once

typedef enum {
    MEASURE_TIME,
    MEASURE_RATE,
    MEASURE_MEMORY,
    MEASURE_SIZE,
    MEASURE_OTHER,
    MEASURE_COUNT
} Measure;

typedef struct {
    const char *name, *unit, *title;
    Measure measure; /* only for MEASURE_RATE is more better */
} Metric;

/* By Measure: the relative change that still counts as the same. */
typedef struct {
    double of[MEASURE_COUNT];
} Margins;

extern const Margins default_margins;
extern const char *const margin_names[MEASURE_OTHER];

/* An unknown name gives a MEASURE_OTHER without a unit. */
Metric metric_named(const char *name);
const char *metric_names(void);
