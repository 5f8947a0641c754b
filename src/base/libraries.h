/* The CUDA libraries, from experiments/libraries.ini. The file is read at the first use, from any thread,
 * and what is returned here lives until exit. */
#pragma once

#include "base/text.h"

enum { MAX_LIBRARIES = 64 };

/* One bit for each library; see Library.bit. */
typedef uint64_t LibrarySet;

typedef enum {
    LIBRARY_SWITCHED, /* shared, static or opened at run time, as the linkage says */
    LIBRARY_FIXED,    /* shipped with a program, but linked as its own line says */
    LIBRARY_DRIVER,   /* installed with the driver, and never shipped */
} LibraryKind;

typedef struct Library {
    const char *key;  /* its section: "cublaslt" */
    const char *stem; /* "libcublasLt" */
    const char *name; /* what follows -l: "cublasLt" */
    size_t position;
    LibrarySet bit;
    LibraryKind kind;
    bool can_be_pruned, needs_device_link;
    bool is_required;              /* every installation has it, and reports always name it */
    const struct Library *follows; /* whose mode it takes in a linkage that does not name it, or NULL */
    LibrarySet needs;              /* what its archives call, directly or not */
    Words prefixes;                /* of its symbols; a capital letter comes next */
    const char *telltale_symbol;   /* only the library itself defines it; may be NULL */
    const char *telltale_string;   /* survives stripping; may be NULL */
    Words archives;                /* its own, in link order, as for -l */
    Words support;                 /* other archives of the toolkit that those need */
    const char *wheel;             /* its folder among Python's packages, or NULL */
} Library;

typedef LIST(const Library) Libraries;

/* Each comes after those that it needs. */
Libraries cuda_libraries(void);

/* These return NULL if there is none. */
const Library *library_named(const char *key);
const Library *library_of_symbol(const char *symbol);

/* The library whose shared file or archive this is: "/x/libcublas.so.13", "libcublas_static.a". */
const Library *library_of_file(const char *path);
