#include "base/memory.h"

#include "base/fail.h"

#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The slot of a block that no scope will free. */
#define UNLISTED SIZE_MAX

typedef union {
    size_t slot;
    max_align_t alignment;
} Header;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static void **table;
static size_t table_count, table_capacity;
static bool scratch_paused;

enum { MOST_OPEN_SCOPES = 64 };

/* The first is the whole program, which never ends. */
static Scope open_scopes[MOST_OPEN_SCOPES];
static size_t open_count = 1, last_scope_id;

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
    header->slot = UNLISTED;
    if (open_count > 1 && !open_scopes[open_count - 1].id)
        return header + 1;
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

static _Noreturn void report_misuse(const char *what) {
    say("internal error: %s", what);
    abort();
}

/* Its position among the open scopes. */
static size_t depth_of(size_t scope) {
    for (size_t depth = 0; depth < open_count; depth++)
        if (open_scopes[depth].id == scope)
            return depth;
    report_misuse("a list is used after the SCRATCH_SCOPE in which it began");
}

void require_living(ListRoom room) {
    depth_of(room.scope);
}

static bool points_into(uintptr_t address, size_t first_block) {
    bool found = false;
    lock_table();
    for (size_t block = first_block; block < table_count && !found; block++)
        found = address - (uintptr_t)table[block] < malloc_usable_size(table[block]);
    unlock_table();
    return found;
}

void require_lasting(ListRoom room, const void *item, size_t size) {
    const size_t inner = depth_of(room.scope) + 1;
    if (inner == open_count)
        return;
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= size; offset += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, (const char *)item + offset, sizeof word);
        if (points_into(word, open_scopes[inner].first_block))
            report_misuse("a list is given memory that a SCRATCH_SCOPE will free before it");
    }
}

void *reserve(void *items, ListRoom *room, size_t needed, size_t size) {
    require_living(*room);
    if (items && needed < room->capacity)
        return items;
    const size_t old_capacity = room->capacity;
    room->capacity = needed + needed / 2 + 4;
    if (!items) {
        room->scope = open_scopes[open_count - 1].id;
        return allocate(room->capacity, size);
    }
    lock_table();
    Header *header = or_fail(realloc((Header *)items - 1, block_bytes(room->capacity, size)));
    if (header->slot != UNLISTED)
        table[header->slot] = header;
    unlock_table();
    memset((char *)(header + 1) + old_capacity * size, 0, (room->capacity - old_capacity) * size);
    return header + 1;
}

void scratch_pause(bool paused) {
    scratch_paused = paused;
}

static Scope open_scope(size_t id) {
    if (open_count == MOST_OPEN_SCOPES)
        report_misuse("scopes are nested too deeply");
    open_scopes[open_count] = (Scope){id, table_count, true};
    return open_scopes[open_count++];
}

Scope scratch_begin(void) {
    return scratch_paused ? (Scope){0} : open_scope(++last_scope_id);
}

Scope lasting_begin(void) {
    return scratch_paused || open_count == 1 ? (Scope){0} : open_scope(0);
}

void scratch_end(const Scope *scope) {
    if (!scope->is_open)
        return;
    open_count--;
    while (table_count > scope->first_block)
        free(table[--table_count]);
}
