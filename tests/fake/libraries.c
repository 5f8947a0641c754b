/* Stand-ins for cuFFT, cuSPARSE, cuSOLVER and cuRAND, for the calls of experiments/libraries. They compute on
 * the CPU. -DONLY=1 to 4 keeps one of them, and -DERROR spoils its result. */
#include "../../experiments/libraries/library_api.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifndef ERROR
#define ERROR 0
#endif

#if !defined ONLY || ONLY == 1
int cufftPlan1d(int *plan, int length, int type, int batch) {
    *plan = length;
    return type != FFT_COMPLEX || batch != 1;
}

int cufftExecC2C(int plan, Complex *input, Complex *output, int direction) {
    Complex sums[plan];
    for (int k = 0; k < plan; k++) {
        double complex sum = ERROR;
        for (int j = 0; j < plan; j++)
            sum += (input[j].real + I * input[j].imaginary) * cexp(direction * 2 * M_PI * I * j * k / plan);
        sums[k] = (Complex){(float)creal(sum), (float)cimag(sum)};
    }
    memcpy(output, sums, sizeof sums);
    return 0;
}
#endif

#if !defined ONLY || ONLY == 2
struct cusparseSpMatDescr {
    long rows;
    const int *starts, *columns;
    const float *values;
};

int cusparseCreate(SparseHandle *handle) {
    *handle = NULL;
    return 0;
}

int cusparseCreateCsr(SparseMatrix *matrix, long rows, long columns, long count, void *row_starts,
                      void *column_indices, void *values, int start_type, int index_type, int base,
                      int value_type) {
    static struct cusparseSpMatDescr only;
    only = (struct cusparseSpMatDescr){rows, row_starts, column_indices, values};
    *matrix = &only;
    return columns != rows || only.starts[rows] != count || start_type != index_type || base || value_type;
}

int cusparseCreateDnVec(DenseVector *vector, long length, void *values, int value_type) {
    *vector = values;
    return !length || value_type;
}

int cusparseSpMV_bufferSize(SparseHandle handle, int operation, const void *alpha, SparseMatrix a,
                            DenseVector x, const void *beta, DenseVector y, int compute_type, int algorithm,
                            size_t *bytes) {
    *bytes = 1;
    return handle || operation || !alpha || !a || !x || !beta || !y || compute_type || algorithm;
}

int cusparseSpMV(SparseHandle handle, int operation, const void *alpha, SparseMatrix a, DenseVector x,
                 const void *beta, DenseVector y, int compute_type, int algorithm, void *workspace) {
    for (long row = 0; row < a->rows; row++) {
        float sum = ERROR;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++)
            sum += a->values[at] * ((const float *)x)[a->columns[at]];
        ((float *)y)[row] = *(const float *)alpha * sum + *(const float *)beta * ((float *)y)[row];
    }
    return handle || operation || compute_type || algorithm || !workspace;
}
#endif

#if !defined ONLY || ONLY == 3
int cusolverDnCreate(SolverHandle *handle) {
    *handle = NULL;
    return 0;
}

int cusolverDnSgetrf_bufferSize(SolverHandle handle, int m, int n, float *a, int lda, int *length) {
    *length = m;
    return handle || m != n || !a || lda != m;
}

/* Without pivoting. */
int cusolverDnSgetrf(SolverHandle handle, int m, int n, float *a, int lda, float *workspace, int *pivots,
                     int *info) {
    for (int k = 0; k < n; k++)
        for (int row = k + 1; row < m; row++) {
            a[k * lda + row] /= a[k * lda + k];
            for (int column = k + 1; column < n; column++)
                a[column * lda + row] -= a[k * lda + row] * a[column * lda + k];
        }
    return handle || !workspace || !pivots || !info;
}

int cusolverDnSgetrs(SolverHandle handle, int operation, int n, int columns, const float *a, int lda,
                     const int *pivots, float *b, int ldb, int *info) {
    for (int k = 0; k < n; k++)
        for (int row = k + 1; row < n; row++)
            b[row] -= a[k * lda + row] * b[k];
    for (int k = n - 1; k >= 0; k--) {
        b[k] = b[k] / a[k * lda + k] + ERROR;
        for (int row = 0; row < k; row++)
            b[row] -= a[k * lda + row] * b[k];
    }
    return handle || operation || columns != 1 || !pivots || ldb != n || !info;
}
#endif

#if !defined ONLY || ONLY == 4
struct curandGenerator_st {
    unsigned state, error;
};

int curandCreateGenerator(Generator *generator, int type) {
    static struct curandGenerator_st device = {.error = ERROR};
    *generator = &device;
    return type != XORWOW;
}

int curandCreateGeneratorHost(Generator *generator, int type) {
    static struct curandGenerator_st host;
    *generator = &host;
    return type != XORWOW;
}

int curandSetPseudoRandomGeneratorSeed(Generator generator, unsigned long long seed) {
    generator->state = (unsigned)seed;
    return 0;
}

int curandGenerate(Generator generator, unsigned *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = (unsigned)rand_r(&generator->state) + generator->error;
    return 0;
}
#endif
