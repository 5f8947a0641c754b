#include "base/memory.h"

#include "base/fail.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef union {
    size_t slot;
    max_align_t alignment;
} Header;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static void **table;
static size_t table_count, table_capacity;
static bool scratch_paused;

static void lock_table(void) {
    pthread_mutex_lock(&table_lock);
}

static void unlock_table(void) {
    pthread_mutex_unlock(&table_lock);
}

/* A child forked while another thread allocates would inherit the lock for good. */
__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(lock_table, unlock_table, unlock_table);
}

static void *or_fail(void *memory) {
    if (!memory)
        fail("out of memory");
    return memory;
}

static size_t block_bytes(size_t count, size_t size) {
    if (size && count > (SIZE_MAX - sizeof(Header)) / size)
        fail("out of memory");
    return sizeof(Header) + count * size;
}

void *allocate(size_t count, size_t size) {
    Header *header = or_fail(calloc(1, block_bytes(count, size)));
    lock_table();
    if (table_count == table_capacity) {
        table_capacity = 2 * table_capacity + 1024;
        table = or_fail(realloc(table, table_capacity * sizeof *table));
    }
    header->slot = table_count;
    table[table_count++] = header;
    unlock_table();
    return header + 1;
}

void *reserve(void *block, size_t *capacity, size_t needed, size_t size) {
    if (block && needed < *capacity)
        return block;
    const size_t old_capacity = *capacity;
    *capacity = needed + needed / 2 + 4;
    if (!block)
        return allocate(*capacity, size);
    Header *header = or_fail(realloc((Header *)block - 1, block_bytes(*capacity, size)));
    memset((char *)(header + 1) + old_capacity * size, 0, (*capacity - old_capacity) * size);
    lock_table();
    table[header->slot] = header;
    unlock_table();
    return header + 1;
}

void scratch_pause(bool paused) {
    scratch_paused = paused;
}

size_t scratch_begin(void) {
    return scratch_paused ? SIZE_MAX : table_count;
}

void scratch_end(const size_t *mark) {
    while (!scratch_paused && table_count > *mark)
        free(table[--table_count]);
}
