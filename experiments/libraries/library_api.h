/* The few functions of each library that the tasks call, so that they need no CUDA headers. */
#pragma once

#include <stddef.h>

typedef struct {
    float real, imaginary;
} Complex;
typedef struct cusparseContext *SparseHandle;
typedef struct cusparseSpMatDescr *SparseMatrix;
typedef struct cusparseDnVecDescr *DenseVector;
typedef struct cusolverDnContext *SolverHandle;
typedef struct curandGenerator_st *Generator;

enum {
    AS_IT_IS = 0, /* not transposed */
    REAL_32 = 0,
    FFT_COMPLEX = 0x29,
    FFT_FORWARD = -1,
    INDEX_32 = 2,
    FROM_ZERO = 0,
    DEFAULT_SPMV = 0,
    XORWOW = 101,
};

int cufftPlan1d(int *plan, int length, int type, int batch);
int cufftExecC2C(int plan, Complex *input, Complex *output, int direction);

int cusparseCreate(SparseHandle *handle);
int cusparseCreateCsr(SparseMatrix *matrix, long rows, long columns, long count, void *row_starts,
                      void *column_indices, void *values, int start_type, int index_type, int base,
                      int value_type);
int cusparseCreateDnVec(DenseVector *vector, long length, void *values, int value_type);
int cusparseSpMV_bufferSize(SparseHandle handle, int operation, const void *alpha, SparseMatrix a,
                            DenseVector x, const void *beta, DenseVector y, int compute_type, int algorithm,
                            size_t *bytes);
int cusparseSpMV(SparseHandle handle, int operation, const void *alpha, SparseMatrix a, DenseVector x,
                 const void *beta, DenseVector y, int compute_type, int algorithm, void *workspace);

int cusolverDnCreate(SolverHandle *handle);
int cusolverDnSgetrf_bufferSize(SolverHandle handle, int m, int n, float *a, int lda, int *length);
int cusolverDnSgetrf(SolverHandle handle, int m, int n, float *a, int lda, float *workspace, int *pivots,
                     int *info);
int cusolverDnSgetrs(SolverHandle handle, int operation, int n, int columns, const float *a, int lda,
                     const int *pivots, float *b, int ldb, int *info);

int curandCreateGenerator(Generator *generator, int type);
int curandCreateGeneratorHost(Generator *generator, int type);
int curandSetPseudoRandomGeneratorSeed(Generator generator, unsigned long long seed);
int curandGenerate(Generator generator, unsigned *numbers, size_t count);
