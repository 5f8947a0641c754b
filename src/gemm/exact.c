#include "gemm/exact.h"

#include <math.h>

/* Odd and unlike each other, so that data misplaced by a whole tile differs from what belongs there. */
enum { ROW_PERIOD = 7, COLUMN_PERIOD = 5, DEPTH_PERIOD = 31, BATCH_PERIOD = 3 };

/* B holds 1 and 2; C and the bias add up to 3 each. */
enum { LARGEST_B = 2, LEAST_LARGEST_A = 2, LARGEST_ADDEND = 6 };

static int64_t divided_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static int64_t odd_if_room(int64_t count, int64_t room) {
    return count % 2 == 0 && count < room ? count + 1 : count;
}

static int64_t period(int64_t spacing, int64_t least) {
    return spacing < least ? spacing * least : spacing;
}

static double largest_sum(const GemmCase *product) {
    const double in_output = number_info[product->out].exact;
    return product->type == NUMBER_FP8 ? fmin(in_output, number_info[NUMBER_F16].exact) : in_output;
}

ExactPlan exact_plan(const GemmCase *product) {
    const int64_t room = ((int64_t)largest_sum(product) - LARGEST_ADDEND) / LARGEST_B;
    const int64_t outputs_needed = divided_up(product->k, room / LEAST_LARGEST_A);

    const double square_side = ceil(sqrt((double)outputs_needed));
    const double wanted_rows = fmax(square_side, (double)divided_up(outputs_needed, product->n));
    const int64_t p = odd_if_room((int64_t)fmin(wanted_rows, (double)product->m), product->m);
    const int64_t q = odd_if_room(divided_up(outputs_needed, p), product->n);

    /* A uses all the bits that are left, so that a product at less precision than was asked for shows. */
    const int64_t largest_a = room / divided_up(product->k, p * q);
    const Pattern pattern = {.p = p,
                             .q = q,
                             .largest = (int64_t)fmin((double)largest_a, number_info[product->type].exact),
                             .row_period = period(p, ROW_PERIOD),
                             .column_period = period(q, COLUMN_PERIOD),
                             .depth_period = period(p * q, DEPTH_PERIOD),
                             .batch_period = BATCH_PERIOD};
    return (ExactPlan){pattern, divided_up(q, product->n)};
}
