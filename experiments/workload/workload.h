#pragma once

#include "cuda_api.h"
#include "probe.h"

/* Column-major C = A B, `batch` times. */
typedef struct {
    int m, n, k, batch;
} Shape;

/* Uniform values in [-1, 1). Element i of an input is values[i % count]. */
typedef struct {
    float *values;
    size_t count;
} Inputs;

/* Exits if a call fails, after reporting its name and code. */
#define MUST(call) must(#call, call)
void must(const char *call, int code);

void *host_memory(size_t bytes);
Inputs make_inputs(size_t count);

/* Exits unless `c` is the product of the A that starts at input 0 and the B that follows it. */
void check_product(Inputs inputs, Shape shape, const float *c);
_Noreturn void report_wrong(const char *what);

/* Of all the products checked so far. */
uint64_t output_digest(void);

void measure_throughput(CublasHandle handle, char **cases);
