/* The current product, as a call of one of cuBLAS's entry points. */
#include "program.h"

#include <stdio.h>

enum { LOG_NOTHING = 0, LOG_PRODUCTS = 2 };

static CudaStream stream;
static CublasHandle handle;
static LtHandle lt_handle;

static const Gemm *gemm;
static const Operands *operands;
static uint64_t alpha, beta; /* in the low bytes, as the scale type has them */
static LtOperation operation;
static LtLayout a_layout, b_layout, c_layout;
static LtChoice choice;

static Reply *listener;

/* The classic calls run through cuBLASLt too, so its log is the one place that names every algorithm. */
static void note_algorithm(int level, const char *function, const char *message) {
    (void)level;
    (void)function;
    const char *start = strstr(message, "algo=[");
    if (!start || !listener || listener->algorithm[0])
        return;
    start += strlen("algo=[");
    snprintf(listener->algorithm, sizeof listener->algorithm, "%.*s", (int)strcspn(start, "]"), start);
}

CudaStream call_start(void) {
    MUST(cudaStreamCreate(&stream));
    MUST(cublasCreate_v2(&handle));
    MUST(cublasSetStream_v2(handle, stream));
    MUST(cublasLtCreate(&lt_handle));
    MUST(cublasLtLoggerSetCallback(note_algorithm));
    return stream;
}

static bool is_accepted(const char *call, int status, Reply *reply) {
    const char *refusal = NULL;
    if (status == STATUS_NOT_SUPPORTED)
        refusal = "CUBLAS_STATUS_NOT_SUPPORTED";
    else if (status == STATUS_ARCH_MISMATCH)
        refusal = "CUBLAS_STATUS_ARCH_MISMATCH";
    else if (status == STATUS_INVALID_VALUE)
        refusal = "CUBLAS_STATUS_INVALID_VALUE";
    if (!refusal) {
        must(call, status);
        return true;
    }
    reply->answer = ANSWER_REFUSED;
    snprintf(reply->trouble, sizeof reply->trouble, "%s from %s", refusal, call);
    return false;
}

static bool describe_matrix(const Matrix *matrix, LtLayout *layout, Reply *reply) {
    if (*layout)
        MUST(cublasLtMatrixLayoutDestroy(*layout));
    *layout = NULL;
    const int status = cublasLtMatrixLayoutCreate(layout, matrix->type.code, (uint64_t)matrix->rows,
                                                  (uint64_t)matrix->columns, matrix->ld);
    if (!is_accepted("cublasLtMatrixLayoutCreate", status, reply))
        return false;
    if (gemm->batch > 1) {
        MUST(cublasLtMatrixLayoutSetAttribute(*layout, LAYOUT_BATCH, &gemm->batch, sizeof gemm->batch));
        MUST(
            cublasLtMatrixLayoutSetAttribute(*layout, LAYOUT_STRIDE, &matrix->stride, sizeof matrix->stride));
    }
    return true;
}

static void set_number(unsigned key, int value) {
    MUST(cublasLtMatmulDescSetAttribute(operation, key, &value, sizeof value));
}

/* No scale pointer is ever set, so each of FP8's scales is 1. */
static void describe_operation(void) {
    if (operation)
        MUST(cublasLtMatmulDescDestroy(operation));
    MUST(cublasLtMatmulDescCreate(&operation, gemm->compute, gemm->scale.code));
    set_number(OPERATION_TRANSA, gemm->a.transposed);
    set_number(OPERATION_TRANSB, gemm->b.transposed);
    if (gemm->bias) {
        set_number(OPERATION_EPILOGUE, EPILOGUE_BIAS);
        MUST(cublasLtMatmulDescSetAttribute(operation, OPERATION_BIAS, &operands->bias,
                                            sizeof operands->bias));
    }
}

/* The first choice of the heuristic, which is what frameworks take. */
static bool choose_algorithm(Reply *reply) {
    LtPreference preference = NULL;
    MUST(cublasLtMatmulPreferenceCreate(&preference));
    MUST(cublasLtMatmulPreferenceSetAttribute(preference, PREFERENCE_WORKSPACE, &gemm->workspace_bytes,
                                              sizeof gemm->workspace_bytes));
    int found = 0;
    int status = cublasLtMatmulAlgoGetHeuristic(lt_handle, operation, a_layout, b_layout, c_layout, c_layout,
                                                preference, 1, &choice, &found);
    MUST(cublasLtMatmulPreferenceDestroy(preference));
    if (status == 0 && !found)
        status = STATUS_NOT_SUPPORTED;
    return is_accepted("cublasLtMatmulAlgoGetHeuristic", status, reply);
}

bool call_prepare(const Gemm *product, const Operands *place, Reply *reply) {
    gemm = product;
    operands = place;
    alpha = encode(gemm->scale, 1);
    beta = encode(gemm->scale, gemm->beta);
    if (gemm->entry == ENTRY_LT) {
        describe_operation();
        return describe_matrix(&gemm->a, &a_layout, reply) && describe_matrix(&gemm->b, &b_layout, reply) &&
               describe_matrix(&gemm->c, &c_layout, reply) && choose_algorithm(reply);
    }
    const bool by_math_mode = gemm->entry == ENTRY_CLASSIC && gemm->compute == COMPUTE_TF32;
    MUST(cublasSetMathMode(handle, by_math_mode ? TF32_MATH : DEFAULT_MATH));
    MUST(cublasSetWorkspace_v2(handle, operands->workspace, (size_t)gemm->workspace_bytes));
    return true;
}

#define SIZES handle, gemm->a.transposed, gemm->b.transposed, gemm->m, gemm->n, gemm->k

/* The classic calls differ only in the types of their pointers. */
#define CLASSIC(single, batched)                                                                             \
    (gemm->batch == 1 ? single(SIZES, one, a, lda, b, ldb, keep, c, ldc)                                     \
                      : batched(SIZES, one, a, lda, gemm->a.stride, b, ldb, gemm->b.stride, keep, c, ldc,    \
                                gemm->c.stride, gemm->batch))

static int issue(size_t turn) {
    const size_t offset = turn % operands->copies * operands->spacing;
    const void *a = operands->a + offset;
    const void *b = operands->b + offset;
    void *c = operands->c + offset;
    const void *one = &alpha;
    const void *keep = &beta;
    const int lda = (int)gemm->a.ld;
    const int ldb = (int)gemm->b.ld;
    const int ldc = (int)gemm->c.ld;
    const unsigned in = gemm->a.type.code;
    const unsigned out = gemm->c.type.code;

    if (gemm->entry == ENTRY_LT)
        return cublasLtMatmul(lt_handle, operation, one, a, a_layout, b, b_layout, keep, c, c_layout, c,
                              c_layout, &choice.algorithm, operands->workspace, (size_t)gemm->workspace_bytes,
                              stream);
    if (gemm->entry == ENTRY_EX && gemm->batch == 1)
        return cublasGemmEx(SIZES, one, a, in, lda, b, in, ldb, keep, c, out, ldc, gemm->compute,
                            DEFAULT_ALGORITHM);
    if (gemm->entry == ENTRY_EX)
        return cublasGemmStridedBatchedEx(SIZES, one, a, in, lda, gemm->a.stride, b, in, ldb, gemm->b.stride,
                                          keep, c, out, ldc, gemm->c.stride, gemm->batch, gemm->compute,
                                          DEFAULT_ALGORITHM);
    if (in == TYPE_F64)
        return CLASSIC(cublasDgemm_v2, cublasDgemmStridedBatched);
    if (in == TYPE_F16)
        return CLASSIC(cublasHgemm, cublasHgemmStridedBatched);
    return CLASSIC(cublasSgemm_v2, cublasSgemmStridedBatched);
}

static const char *entry_name(void) {
    static const char *const names[ENTRY_COUNT] = {"the classic call", "cublasGemmEx", "cublasLtMatmul"};
    return names[gemm->entry];
}

bool call_first(Reply *reply) {
    listener = reply;
    MUST(cublasLtLoggerSetMask(LOG_PRODUCTS));
    const int status = issue(0);
    MUST(cublasLtLoggerSetMask(LOG_NOTHING));
    listener = NULL;
    return is_accepted(entry_name(), status, reply);
}

void call_again(size_t turn) {
    must(entry_name(), issue(turn));
}
