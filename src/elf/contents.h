/* What an executable, shared library, object or archive holds of CUDA. */
#pragma once

#include "elf/fatbin.h"
#include "elf/object.h"

typedef enum { API_RUNTIME, API_CUBLAS, API_CUBLAS_LT, API_DRIVER, API_COUNT } Api;
typedef enum {
    BYTES_GPU,
    BYTES_CODE,
    BYTES_CONSTANT,
    BYTES_DATA,
    BYTES_TABLES,
    BYTES_DEBUG,
    BYTES_COUNT
} ByteKind;

typedef struct {
    const char *problem, *kind;
    bool is_linked; /* an executable or shared library, as opposed to objects */
    Dynamic dynamic;
    size_t members;
    uint64_t size, bytes[BYTES_COUNT];
    Words needed[API_COUNT], provided[API_COUNT];
    bool carries[API_COUNT];  /* holds the library's code, whether or not it exports it */
    bool mentions[API_COUNT]; /* names the shared library in a string, as a dlopen would */
    Architectures architectures;
    bool gpu_code_damaged;
} Contents;

extern const char *const api_libraries[API_COUNT];

/* API_COUNT for a name that is not CUDA's. */
Api api_of(const char *symbol);

Contents read_contents(const char *path);

/* "static", "shared", "left to the final link" and so on. */
const char *linkage_of(const Contents *contents, Api api);
