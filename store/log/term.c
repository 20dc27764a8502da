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

/* False if `known` has that name already. */
static bool learn(const struct term_key *key, enum term_kind kind, struct span name,
                  struct named_term *known)
{
    if (known->name.data != NULL && span_equals(name, known->name))
        return false;
    *known = (struct named_term){name, term_of(key, kind, name)};
    return true;
}

FLATTENED struct term entry_terms_visit(struct entry_terms *terms, const struct entry *entry,
                                        term_fn *visit, void *context)
{
    const struct term_key *key = terms->key;
    bool is_new = learn(key, TERM_STREAM, entry->stream, &terms->stream) &&
                  learn(key, TERM_CATEGORY, stream_category(entry->stream), &terms->category);
    if (is_new || !terms->may_skip_repeats)
        visit(context, TERM_CATEGORY, terms->category.term);

    struct span name = entry->type;
    size_t place = name.size > 0 ? 3 * name.size + name.data[0] + name.data[name.size / 2] : 0;
    struct named_term *type = &terms->types[place % COUNT_OF(terms->types)];
    if (learn(key, TERM_TYPE, name, type) || !terms->may_skip_repeats)
        visit(context, TERM_TYPE, type->term);

    for (struct span tags = entry->tags, tag; entry_next_tag(&tags, &tag);)
        visit(context, TERM_TAG, term_of(key, TERM_TAG, tag));
    return terms->stream.term;
}

struct term entry_terms_subject(struct entry_terms *terms, struct span subject)
{
    learn(terms->key, TERM_SUBJECT, subject, &terms->subject);
    return terms->subject.term;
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
