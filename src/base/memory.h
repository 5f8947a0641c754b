/* Region allocation. A block lives until the enclosing SCRATCH_SCOPE ends, or else until exit, so
 * nothing is freed by hand. Allocation never returns NULL and is safe from any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void *allocate(size_t count, size_t size); /* zeroed */
#define NEW(type) ((type *)allocate(1, sizeof(type)))

size_t scratch_begin(void);
void scratch_end(const size_t *mark);

/* While threads run, a scope cannot tell its blocks from theirs, so it frees nothing. */
void scratch_pause(bool paused);

/* Frees, at the end of the block, all that was first allocated since. */
#define SCRATCH_SCOPE                                                                                        \
    __attribute__((cleanup(scratch_end), unused)) const size_t scratch_mark = scratch_begin()

/* Returns `block` with room for more than `needed` items; new room is zeroed. */
void *reserve(void *block, size_t *capacity, size_t needed, size_t size);

/* A growing array. A zeroed item always follows the last, so a list of strings is an argv. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                                   \
        size_t count, capacity;                                                                              \
    }

#define PUSH(list, ...)                                                                                      \
    do {                                                                                                     \
        __typeof__(*(list).at) pushed = __VA_ARGS__;                                                         \
        (list).at = reserve((list).at, &(list).capacity, (list).count + 1, sizeof(__typeof__(pushed)));      \
        (list).at[(list).count++] = pushed;                                                                  \
    } while (0)

/* `item` points at each element in turn. The list must not grow meanwhile. */
#define EACH(item, list)                                                                                     \
    for (__typeof__(*(list).at) *(item) = (list).at; (item) && (item) < (list).at + (list).count; (item)++)

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
