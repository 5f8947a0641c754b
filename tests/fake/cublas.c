/* A stand-in for cuBLAS, for the argument values that linklab's programs pass. */
#include "../../tests/fake/product.h" /* this path also holds from the folder of cuda_api.h */

struct cublasContext {
    CudaStream stream;
};

int cublasCreate_v2(CublasHandle *handle) {
    return !(*handle = calloc(1, sizeof **handle));
}

int cublasSetMathMode(CublasHandle handle, int mode) {
    return !handle || (mode != DEFAULT_MATH && mode != TF32_MATH);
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

int cublasGemmStridedBatchedEx(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,
                               const void *alpha, const void *a, unsigned a_type, int lda, long long stride_a,
                               const void *b, unsigned b_type, int ldb, long long stride_b, const void *beta,
                               void *c, unsigned c_type, int ldc, long long stride_c, int batch,
                               unsigned compute, int algorithm) {
    static const double zero = 0;
    size_t scale_bytes = compute == COMPUTE_F64 ? sizeof(double) : sizeof(float);
    if (compute == COMPUTE_F16)
        scale_bytes = sizeof(uint16_t);
    if (memcmp(alpha, &zero, scale_bytes) == 0 || algorithm != DEFAULT_ALGORITHM)
        return 1;
    const Product product = {.transa = transpose_a,
                             .transb = transpose_b,
                             .m = m,
                             .n = n,
                             .k = k,
                             .a = a,
                             .b = b,
                             .c = c,
                             .a_layout = {.type = a_type, .ld = lda, .stride = stride_a},
                             .b_layout = {.type = b_type, .ld = ldb, .stride = stride_b},
                             .c_layout = {.type = c_type, .ld = ldc, .stride = stride_c, .batch = batch},
                             .beta = memcmp(beta, &zero, scale_bytes) != 0};
    return cublasLtProduct(&product, handle->stream);
}

int cublasGemmEx(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,
                 const void *alpha, const void *a, unsigned a_type, int lda, const void *b, unsigned b_type,
                 int ldb, const void *beta, void *c, unsigned c_type, int ldc, unsigned compute,
                 int algorithm) {
    return cublasGemmStridedBatchedEx(handle, transpose_a, transpose_b, m, n, k, alpha, a, a_type, lda, 0, b,
                                      b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, compute, algorithm);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Number is a type. */
#define CLASSIC(single, batched, Number, type, compute)                                                      \
    int batched(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,                  \
                const Number *alpha, const Number *a, int lda, long long stride_a, const Number *b, int ldb, \
                long long stride_b, const Number *beta, Number *c, int ldc, long long stride_c, int batch) { \
        return cublasGemmStridedBatchedEx(handle, transpose_a, transpose_b, m, n, k, alpha, a, type, lda,    \
                                          stride_a, b, type, ldb, stride_b, beta, c, type, ldc, stride_c,    \
                                          batch, compute, DEFAULT_ALGORITHM);                                \
    }                                                                                                        \
    int single(CublasHandle handle, int transpose_a, int transpose_b, int m, int n, int k,                   \
               const Number *alpha, const Number *a, int lda, const Number *b, int ldb, const Number *beta,  \
               Number *c, int ldc) {                                                                         \
        return batched(handle, transpose_a, transpose_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, \
                       0, 1);                                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CLASSIC(cublasSgemm_v2, cublasSgemmStridedBatched, float, TYPE_F32, COMPUTE_F32)
CLASSIC(cublasDgemm_v2, cublasDgemmStridedBatched, double, TYPE_F64, COMPUTE_F64)
CLASSIC(cublasHgemm, cublasHgemmStridedBatched, uint16_t, TYPE_F16, COMPUTE_F16)
