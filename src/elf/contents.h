/* What an executable, shared library, object or archive holds of CUDA. */
#pragma once

#include "base/libraries.h"
#include "elf/fatbin.h"
#include "elf/object.h"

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
    Words needed[MAX_LIBRARIES], provided[MAX_LIBRARIES]; /* symbols, by Library.position */
    LibrarySet defines;  /* a symbol shows that it holds the library's code, exported or not */
    LibrarySet carries;  /* that, or a string shows it */
    LibrarySet mentions; /* it names the shared library in a string, as a dlopen would */
    Architectures architectures;
    bool gpu_code_damaged;
} Contents;

Contents read_contents(const char *path);

/* The same, but leaves an archive at the first member after which `is_sufficient` holds. */
typedef bool Sufficient(const Contents *so_far, const void *context);
Contents read_contents_until(const char *path, Sufficient *is_sufficient, const void *context);

/* "static", "shared", "left to the final link" and so on. */
const char *linkage_of(const Contents *contents, const Library *library);
