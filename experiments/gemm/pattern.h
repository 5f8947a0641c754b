/* The inputs are small whole numbers, none negative, so that every partial sum is exact in the output
 * type, whatever the order of the additions. Where a sum would grow too large, p and q thin the inputs:
 * each k then counts in one output of every p x q block. */
#pragma once

#include <stdint.h>
#include <string.h>

typedef struct {
    unsigned code;                           /* a cudaDataType */
    int bytes, exponent_bits, mantissa_bits; /* integers have no exponent */
} Encoding;

typedef struct {
    int64_t p, q, shift, largest;
    int64_t row_period, column_period, depth_period, batch_period;
} Pattern;

/* The low bytes of the result are `value`, which is 0 or a positive normal number. */
static inline uint64_t encode(Encoding type, double value) {
    if (!type.exponent_bits || value == 0)
        return (uint64_t)value;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t bias_change = 1024 - (UINT64_C(1) << (type.exponent_bits - 1));
    return (bits >> (52 - type.mantissa_bits)) - (bias_change << type.mantissa_bits);
}

static inline int64_t scatter(int64_t x, int64_t y, int64_t z, int64_t range) {
    uint64_t hash = (uint64_t)x * 0x9e3779b97f4a7c15 + (uint64_t)y * 0xbf58476d1ce4e5b9 + (uint64_t)z;
    hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
    return 1 + (int64_t)(hash >> 32) % range;
}

static inline int64_t element_a(const Pattern *t, int64_t batch, int64_t i, int64_t k) {
    if (k % t->p != i % t->p)
        return 0;
    return scatter(i % t->row_period, k % t->depth_period, batch % t->batch_period, t->largest);
}

static inline int64_t element_b(const Pattern *t, int64_t batch, int64_t k, int64_t j) {
    if (k / t->p % t->q != (j + t->shift) % t->q)
        return 0;
    return scatter(k % t->depth_period, j % t->column_period, batch % t->batch_period, 2);
}

/* What C holds before the call, if beta is 1. Its first column is also the bias. */
static inline int64_t element_c(const Pattern *t, int64_t batch, int64_t i, int64_t j) {
    return scatter(i % t->row_period, j % t->column_period, batch % t->batch_period, 3);
}
