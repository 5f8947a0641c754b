/* Stands in for cuBLAS at link time, and opens it at the first call. Compile with
 *   -DCUBLAS_SONAME='"libcublas.so.13"' -DCUBLAS_ENTRIES='FORWARD(cublasCreate_v2) FORWARD(...)'
 * It serves other CUDA libraries too: list their sonames, with commas between, and their functions. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* No function of these libraries takes more than this, so passing on all of it forwards any call on x86-64
 * and AArch64. The result covers both an integer and a floating-point return. */
#define EIGHT(type, name)                                                                                    \
    type name##0, type name##1, type name##2, type name##3, type name##4, type name##5, type name##6,        \
        type name##7
#define ARGUMENTS(word, real) EIGHT(word, a), EIGHT(word, b), EIGHT(word, c), EIGHT(word, d), EIGHT(real, x)

typedef struct {
    uintptr_t integer;
    double real;
} Result;
typedef Result Entry(ARGUMENTS(uintptr_t, double));

void cublas_shim_open(void);

#define FORWARD(name)                                                                                        \
    static Entry *real_##name;                                                                               \
    __attribute__((weak)) Entry name;                                                                        \
    Result name(ARGUMENTS(uintptr_t, double)) {                                                              \
        cublas_shim_open();                                                                                  \
        return real_##name(ARGUMENTS(, ));                                                                   \
    }
CUBLAS_ENTRIES
#undef FORWARD

static void *or_exit(void *found) {
    if (!found) {
        fprintf(stderr, "dlopen failed: %s\n", dlerror());
        exit(1);
    }
    return found;
}

static void open_once(void) {
    const char *const sonames[] = {CUBLAS_SONAME};
    enum { LIBRARY_COUNT = sizeof sonames / sizeof *sonames };
    __attribute__((unused)) void *libraries[LIBRARY_COUNT];
    for (int i = 0; i < LIBRARY_COUNT; i++)
        libraries[i] = or_exit(dlopen(sonames[i], RTLD_LAZY));
#define FORWARD(name)                                                                                        \
    for (int i = 0; i < LIBRARY_COUNT - 1 && !real_##name; i++)                                              \
        real_##name = (Entry *)dlsym(libraries[i], #name);                                                   \
    if (LIBRARY_COUNT == 1 || !real_##name)                                                                  \
        real_##name = (Entry *)or_exit(dlsym(libraries[LIBRARY_COUNT - 1], #name));
    CUBLAS_ENTRIES
}

void cublas_shim_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
}
