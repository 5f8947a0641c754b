/* A stand-in for cuBLASLt. Like the real one it does the work, and has a slow constructor. */
#include <stddef.h>
#include <unistd.h>

#ifndef LOAD_MICROSECONDS
#define LOAD_MICROSECONDS 5000
#endif
#ifndef ERROR
#define ERROR 0
#endif

__attribute__((constructor)) static void start(void) {
    usleep(LOAD_MICROSECONDS);
}

void cublasLtProduct(size_t m, size_t n, size_t k, const float *restrict a, const float *restrict b,
                     float *restrict c) {
    for (size_t column = 0; column < n; column++) {
        for (size_t row = 0; row < m; row++)
            c[column * m + row] = ERROR;
        for (size_t i = 0; i < k; i++)
            for (size_t row = 0; row < m; row++)
                c[column * m + row] += a[i * m + row] * b[column * k + i];
    }
}
