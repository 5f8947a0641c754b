/* A stand-in for cuBLAS, for the argument values that the workload passes. */
#include "../../tests/fake/stream.h" /* this path also holds from the folder of cuda_api.h */
#include "cuda_api.h"

#include <string.h>

void cublasLtProduct(size_t m, size_t n, size_t k, const float *a, const float *b, float *c);

struct cublasContext {
    CudaStream stream;
};

typedef struct {
    size_t m, n, k;
    const float *a, *b;
    float *c;
} Product;

static void multiply(const void *arguments) {
    const Product *product = arguments;
    cublasLtProduct(product->m, product->n, product->k, product->a, product->b, product->c);
}

int cublasCreate_v2(CublasHandle *handle) {
    return !(*handle = calloc(1, sizeof **handle));
}

int cublasSetMathMode(CublasHandle handle, int mode) {
    return !handle || mode;
}

int cublasSetStream_v2(CublasHandle handle, CudaStream stream) {
    handle->stream = stream;
    return 0;
}

int cublasSetWorkspace_v2(CublasHandle handle, void *workspace, size_t bytes) {
    return !handle || (bytes && !workspace);
}

int cublasSetVector(int count, int size, const void *host, int host_step, void *device, int device_step) {
    return host_step != device_step || !memcpy(device, host, (size_t)count * (size_t)size);
}

int cublasGetVector(int count, int size, const void *device, int device_step, void *host, int host_step) {
    return host_step != device_step || !memcpy(host, device, (size_t)count * (size_t)size);
}

int cublasSgemmStridedBatched(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,
                              const float *alpha, const float *a, int lda, long long stride_a, const float *b,
                              int ldb, long long stride_b, const float *beta, float *c, int ldc,
                              long long stride_c, int batch) {
    for (int i = 0; i < batch; i++) {
        const Product product = {m, n, k, a + i * stride_a, b + i * stride_b, c + i * stride_c};
        enqueue(handle->stream, multiply, &product, sizeof product);
    }
    return transpose_a || transpose_b || *alpha != 1 || *beta != 0 || lda != m || ldb != k || ldc != m;
}

int cublasSgemm_v2(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,
                   const float *alpha, const float *a, int lda, const float *b, int ldb, const float *beta,
                   float *c, int ldc) {
    return cublasSgemmStridedBatched(handle, transpose_a, transpose_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                     beta, c, ldc, 0, 1);
}
