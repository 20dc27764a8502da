/* A term is something that events are found by: a stream, a category, a type, a tag, an
 * idempotency key or a subject. It is a keyed 128-bit hash of its kind and its name, so every index
 * key has the same size and a prefix that RocksDB's filters can use. */
#pragma once

#include "crypto/hash.h"
#include "store/log/entry.h"

/* These values are part of the disk format. */
enum term_kind {
    TERM_STREAM = 1,
    TERM_CATEGORY,
    TERM_TYPE,
    TERM_TAG,
    TERM_KEY,
    TERM_SUBJECT,
    TERM_SNAPSHOT_KIND /* finds no events */
};

struct term {
    uint8_t bytes[SHORT_HASH_BYTES];
};

/* Random, and the same for a store's whole life. */
struct term_key {
    uint8_t bytes[SHORT_HASH_KEY_BYTES];
};

struct term term_of(const struct term_key *key, enum term_kind kind, struct span name);

static inline bool term_equals(struct term left, struct term right)
{
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}

/* For hash tables. It is the second half, as a stream's origin may take the place of the first. */
static inline size_t term_bucket(struct term term)
{
    size_t bucket;
    memcpy(&bucket, term.bytes + sizeof term.bytes - sizeof bucket, sizeof bucket);
    return bucket;
}

struct named_term {
    struct span name;
    struct term term;
};

/* The terms of one entry after another. Neighbours often share names, which are then not hashed
 * again; so the entries' bytes must stay in place while this is used. Set the first two, and zero
 * the rest. */
struct entry_terms {
    const struct term_key *key;
    bool may_skip_repeats; /* of a category or a type */
    struct named_term stream;
    struct named_term category;
    struct named_term subject;
    struct named_term types[32]; /* each in a place that its name gives */
};

typedef void term_fn(void *context, enum term_kind kind, struct term term);

/* Returns the stream's term, and calls `visit` with the others that queries find `entry` by. */
struct term entry_terms_visit(struct entry_terms *terms, const struct entry *entry, term_fn *visit,
                              void *context);

struct term entry_terms_subject(struct entry_terms *terms, struct span subject);

/* A hash table from terms to numbers. A zeroed one is empty and ready. One thread at a time. */
struct term_map {
    struct term_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if `term` is absent. Like the next, the pointer lasts until something is added. */
uint64_t *term_map_find(const struct term_map *map, struct term term);

/* Adds `term` with the value 0 if it is absent. */
uint64_t *term_map_at(struct term_map *map, struct term term);

/* Says that `term` will soon be looked for. */
void term_map_prefetch(const struct term_map *map, struct term term);

/* Takes time in proportion to what the map held. */
void term_map_clear(struct term_map *map);
void term_map_free(struct term_map *map);
