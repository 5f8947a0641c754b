/* What the harness and the GEMM program say to each other. The program reads a GemmRequest from its
 * standard input, a socket, and writes one Reply back, until the socket closes. */
#pragma once

#include "pattern.h"

#include <stdbool.h>

enum {
    TYPE_F32 = 0,
    TYPE_F64 = 1,
    TYPE_F16 = 2,
    TYPE_INT8 = 3,
    TYPE_INT32 = 10,
    TYPE_BF16 = 14,
    TYPE_FP8 = 28
};
enum { COMPUTE_F16 = 64, COMPUTE_F32 = 68, COMPUTE_F64 = 70, COMPUTE_INT32 = 72, COMPUTE_TF32 = 77 };

/* cublasSgemm and its kin, cublasGemmEx, or cublasLtMatmul. */
typedef enum { ENTRY_CLASSIC, ENTRY_EX, ENTRY_LT, ENTRY_COUNT } GemmEntry;

/* As it lies in memory, column-major. `ld` and `stride` count elements. */
typedef struct {
    Encoding type;
    bool transposed;
    int64_t rows, columns, ld, stride;
} Matrix;

/* C = op(A) op(B) + beta C + bias, `batch` times, where beta is 0 or 1. */
typedef struct {
    GemmEntry entry;
    unsigned compute;
    Encoding scale;
    int m, n, k, batch;
    Matrix a, b, c;
    bool beta, bias;
    int64_t workspace_bytes;
} Gemm;

typedef enum {
    VERB_CHECK,     /* compute it `count` times from `pattern`, with the shift growing by n, and compare */
    VERB_LOAD,      /* capture `count` calls in a graph, on random inputs */
    VERB_TIME,      /* replay the loaded graph `count` times */
    VERB_TIME_HOST, /* queue the loaded product `count` times, and time the host alone */
} Verb;

typedef struct {
    Verb verb;
    int count;
    Gemm gemm;
    Pattern pattern;
} GemmRequest;

typedef enum {
    ANSWER_DONE,
    ANSWER_WRONG,
    ANSWER_REFUSED,   /* this GPU or release does not support the product */
    ANSWER_TOO_LARGE, /* for the free memory */
    ANSWER_FAILED,    /* the program is gone after this one */
    ANSWER_UNASKED,   /* never sent: the harness kept the request back */
} Answer;

/* The first wrong output. A write outside C has the row -1. */
typedef struct {
    int64_t shift, batch, row, column;
    int64_t offset; /* in elements from the start of C */
    double found, expected;
} Mistake;

typedef struct {
    Answer answer;
    char trouble[160];   /* if refused or failed: the call and its status */
    char algorithm[256]; /* after a check or a load: as cuBLASLt logs it; empty if it logged none */
    int64_t wrong_outputs;
    Mistake mistake;
    double microseconds; /* a call */
} Reply;

/* The elements from a matrix's first to its last, over all batches. */
static inline int64_t matrix_extent(const Matrix *matrix, int64_t batch) {
    return (batch - 1) * matrix->stride + (matrix->columns - 1) * matrix->ld + matrix->rows;
}
