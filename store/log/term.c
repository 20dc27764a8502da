#include "store/log/term.h"

#include <stdlib.h>

#include "base/memory.h"

struct term term_of(const struct term_key *key, enum term_kind kind, struct span name)
{
    struct term_key for_kind = *key;
    for_kind.bytes[0] ^= (uint8_t)kind;
    struct term term;
    hash_short(term.bytes, for_kind.bytes, name);
    return term;
}

static struct term recall(const struct term_key *key, enum term_kind kind, struct span name,
                          struct named_term *known)
{
    if (known->name.data == NULL || !span_equals(name, known->name))
        *known = (struct named_term){name, term_of(key, kind, name)};
    return known->term;
}

struct term entry_terms_visit(struct entry_terms *terms, const struct entry *entry, term_fn *visit,
                              void *context)
{
    const struct term_key *key = terms->key;
    struct span type = entry->type;
    size_t place = type.size > 0 ? 3 * type.size + type.data[0] + type.data[type.size / 2] : 0;
    visit(context, TERM_CATEGORY,
          recall(key, TERM_CATEGORY, stream_category(entry->stream), &terms->category));
    visit(context, TERM_TYPE,
          recall(key, TERM_TYPE, type, &terms->types[place % COUNT_OF(terms->types)]));
    for (struct span tags = entry->tags, tag; entry_next_tag(&tags, &tag);)
        visit(context, TERM_TAG, term_of(key, TERM_TAG, tag));
    return recall(key, TERM_STREAM, entry->stream, &terms->stream);
}

struct term entry_terms_subject(struct entry_terms *terms, struct span subject)
{
    return recall(terms->key, TERM_SUBJECT, subject, &terms->subject);
}

/* A slot whose term is all zeroes is free: as a hash, that term never comes up. */
struct term_slot {
    struct term term;
    uint64_t value;
};

enum {
    SMALLEST_CAPACITY = 64
};

static bool is_free(const struct term_slot *slot)
{
    return term_equals(slot->term, (struct term){0});
}

static struct term_slot *probe(const struct term_map *map, struct term term)
{
    for (size_t i = term_bucket(term);; i++) {
        struct term_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (term_equals(slot->term, term) || is_free(slot))
            return slot;
    }
}

static void grow(struct term_map *map)
{
    struct term_map old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : SMALLEST_CAPACITY;
    map->slots = memory_new(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (!is_free(&old.slots[i]))
            *probe(map, old.slots[i].term) = old.slots[i];
    free(old.slots);
}

uint64_t *term_map_find(const struct term_map *map, struct term term)
{
    if (map->count == 0)
        return NULL;
    struct term_slot *slot = probe(map, term);
    return is_free(slot) ? NULL : &slot->value;
}

uint64_t *term_map_at(struct term_map *map, struct term term)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct term_slot *slot = probe(map, term);
    if (is_free(slot)) {
        slot->term = term;
        map->count++;
    }
    return &slot->value;
}

void term_map_prefetch(const struct term_map *map, struct term term)
{
    if (map->capacity > 0)
        __builtin_prefetch(&map->slots[term_bucket(term) & (map->capacity - 1)]);
}

void term_map_clear(struct term_map *map)
{
    if (map->count == 0)
        return;
    if (map->capacity > 16 * (map->count + SMALLEST_CAPACITY)) {
        term_map_free(map);
        return;
    }
    memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void term_map_free(struct term_map *map)
{
    free(map->slots);
    *map = (struct term_map){0};
}
