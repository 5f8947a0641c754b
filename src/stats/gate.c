#include "stats/gate.h"

#include "base/memory.h"

#include <math.h>

/* P(|T| < t) for whole degrees of freedom, where angle = atan(t / sqrt(freedom)). */
static double student_coverage(int freedom, double angle) {
    const double cosine = cos(angle);
    const bool odd = freedom % 2;
    double sum = 0, term = odd ? cosine : 1;
    for (int k = odd ? 3 : 2; k <= freedom; k += 2) {
        sum += term;
        term *= cosine * cosine * (k - 1) / k;
    }
    return odd ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double student_critical(double freedom, double alpha) {
    if (!(freedom >= 1))
        return NAN;
    const int whole = (int)fmin(freedom, 300);
    double low = 0, high = M_PI_2;
    while (high - low > 1e-10)
        *(student_coverage(whole, (low + high) / 2) < 1 - alpha ? &low : &high) = (low + high) / 2;
    return sqrt(whole) * tan(high);
}

Estimate trimmed_mean(const double *values, size_t count) {
    if (!count)
        return (Estimate){NAN, NAN, 0};
    SCRATCH_SCOPE;
    double *sorted = sorted_copy(values, count);
    const size_t cut = count / 6;
    const double kept = (double)(count - 2 * cut), lowest = sorted[cut], highest = sorted[count - 1 - cut];
    double kept_sum = 0, squares = 0;
    for (size_t i = cut; i < count - cut; i++)
        kept_sum += sorted[i];
    const double winsorized_mean = (kept_sum + (double)cut * (lowest + highest)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(sorted[i], lowest), highest) - winsorized_mean, 2);
    return (Estimate){kept_sum / kept, kept > 1 ? sqrt(squares / (kept * (kept - 1))) : NAN, kept - 1};
}

Estimate estimate_difference(Estimate new, Estimate old) {
    const double a = new.error *new.error, b = old.error *old.error;
    const double freedom = a + b > 0 ? pow(a + b, 2) / (a * a / new.freedom + b *b / old.freedom)
                                     : fmin(new.freedom, old.freedom);
    return (Estimate){new.mean - old.mean, sqrt(a + b), freedom};
}

Interval estimate_interval(Estimate estimate, double alpha) {
    const double reach = student_critical(estimate.freedom, alpha) * estimate.error;
    return (Interval){estimate.mean, estimate.mean - reach, estimate.mean + reach};
}

GateOutcome gate_outcome(Estimate change, bool more_is_better, double allowance, double alpha, double rows) {
    if (more_is_better)
        change.mean = -change.mean;
    const Interval corrected = estimate_interval(change, alpha / rows);
    if (change.mean > allowance && corrected.low > 0)
        return GATE_WORSE;
    if (change.mean < -allowance && corrected.high < 0)
        return GATE_BETTER;
    return estimate_interval(change, alpha).high <= allowance ? GATE_PASS : GATE_OPEN;
}

double wander(const double *values, size_t count) {
    const size_t blocks = count >= 16 ? 4 : 2;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t block = 0; count >= 4 && block < blocks; block++) {
        const size_t start = block * count / blocks, end = (block + 1) * count / blocks;
        const double median = median_interval(values + start, end - start, ALPHA).middle;
        lowest = fmin(lowest, median);
        highest = fmax(highest, median);
    }
    return fmax(0, highest - lowest);
}
