#include "base/index.h"

#include "base/text.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

/* The slot that holds `key`, or the empty one where it belongs. */
static IndexSlot *slot_for(const Index *index, const char *key) {
    size_t at = hash_text(key) % index->capacity;
    while (index->slots[at].key && strcmp(index->slots[at].key, key) != 0)
        at = (at + 1) % index->capacity;
    return &index->slots[at];
}

size_t index_find(const Index *index, const char *key) {
    const IndexSlot *slot = index->count ? slot_for(index, key) : NULL;
    return slot && slot->key ? slot->position : NOT_INDEXED;
}

static void grow(Index *index) {
    const Index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    index->slots = allocate(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(index, old.slots[i].key) = old.slots[i];
}

void index_put(Index *index, const char *key, size_t position) {
    if (2 * index->count >= index->capacity)
        grow(index);
    IndexSlot *slot = slot_for(index, key);
    index->count += slot->key == NULL;
    *slot = (IndexSlot){key, position};
}
