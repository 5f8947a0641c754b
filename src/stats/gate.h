/* The statistics of the regression gate. It tests many rows at once, at a level that a rank test on
 * a dozen rounds cannot reach, so it uses trimmed means (Yuen's test), which also shrug off outliers. */
#pragma once

#include "stats/interval.h"

typedef struct {
    double mean, error, freedom;
} Estimate;

typedef enum { GATE_PASS, GATE_BETTER, GATE_OPEN, GATE_WORSE } GateOutcome;

/* The two-sided critical value of Student's t. */
double student_critical(double freedom, double alpha);

Estimate trimmed_mean(const double *values, size_t count);
Estimate estimate_difference(Estimate new, Estimate old);
Interval estimate_interval(Estimate estimate, double alpha);

/* Judges a log change. Worse and better need the estimate beyond `allowance`
 * and an interval that excludes 0 at alpha / rows; a pass needs the bound at alpha within it. */
GateOutcome gate_outcome(Estimate change, bool more_is_better, double allowance, double alpha, double rows);

/* How far the level wandered during a run: the range of the medians of its quarters. */
double wander(const double *values, size_t count);
