/* How the stand-in cuBLAS hands a product to the stand-in cuBLASLt, as the real one does. */
#pragma once

#include "../../experiments/gemm/api.h"
#include "../../experiments/gemm/protocol.h"
#include "stream.h"

#include <stddef.h>

struct LtLayout {
    unsigned type;
    int64_t rows, columns, ld, stride;
    int batch;
};

typedef struct {
    int transa, transb;
    int64_t m, n, k;
    const void *a, *b, *bias;
    void *c;
    struct LtLayout a_layout, b_layout, c_layout; /* without rows and columns */
    bool beta;                                    /* alpha is always 1 */
} Product;

int cublasLtProduct(const Product *product, CudaStream stream);
