/* Trimmed means (Yuen's test). They shrug off outliers, and reach levels of significance that a rank
 * test on a dozen values cannot. */
#pragma once

#include "stats/interval.h"

/* `error` is the standard error; it is NAN for fewer than two values. */
typedef struct {
    double mean, error, freedom;
} Estimate;

/* The two-sided critical value of Student's t. */
double student_critical(double freedom, double alpha);

/* Leaves out a sixth at each end. */
Estimate trimmed_mean(const double *values, size_t count);

/* Of two independent estimates. */
Estimate estimate_difference(Estimate after, Estimate before);
Interval estimate_interval(Estimate estimate, double alpha);
