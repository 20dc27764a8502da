#include "crypto/key_cache.h"

#include "base/memory.h"
#include "crypto/hash.h"
#include "crypto/random.h"

struct cached_key {
    uint32_t number; /* 0 if there is none */
    uint8_t state;
    uint8_t subject_hash[11];
    uint8_t id[KEY_ID_BYTES];
    struct secret masked;
};

/* In locked memory. */
struct key_cache {
    uint8_t subject_key[SHORT_HASH_KEY_BYTES];
    uint8_t mask_keys[SECRET_BYTES / SHORT_HASH_BYTES][SHORT_HASH_KEY_BYTES];
    struct cached_key *keys; /* by number */
    size_t capacity;
};

struct key_cache *key_cache_new(size_t most_bytes)
{
    struct key_cache *cache = secret_memory_new(sizeof *cache);
    random_fill(cache->subject_key, sizeof cache->subject_key);
    random_fill(cache->mask_keys, sizeof cache->mask_keys);
    cache->capacity = most_bytes / sizeof *cache->keys;
    cache->keys = memory_new_table(cache->capacity * sizeof *cache->keys);
    return cache;
}

void key_cache_free(struct key_cache *cache)
{
    memory_free_table(cache->keys, cache->capacity * sizeof *cache->keys);
    secret_memory_free(cache);
}

const void *key_cache_place(const struct key_cache *cache, uint64_t number)
{
    return &cache->keys[number % cache->capacity];
}

/* Also unmasks. No two keys have the same id, so no mask is used for two. */
static void mask(const struct key_cache *cache, const uint8_t id[KEY_ID_BYTES],
                 const struct secret *key, struct secret *result)
{
    for (size_t i = 0; i < COUNT_OF(cache->mask_keys); i++)
        hash_short(result->bytes + i * SHORT_HASH_BYTES, cache->mask_keys[i],
                   span_of(id, KEY_ID_BYTES));
    for (size_t i = 0; i < SECRET_BYTES; i++)
        result->bytes[i] ^= key->bytes[i];
}

void key_cache_put(struct key_cache *cache, const struct slot *slot)
{
    struct cached_key *cached = &cache->keys[slot->number % cache->capacity];
    uint8_t hash[SHORT_HASH_BYTES];
    hash_short(hash, cache->subject_key, slot_subject(slot));
    cached->number = slot->number;
    cached->state = (uint8_t)slot->state;
    memcpy(cached->subject_hash, hash, sizeof cached->subject_hash);
    memcpy(cached->id, slot->id, KEY_ID_BYTES);
    mask(cache, slot->id, &slot->key, &cached->masked);
}

bool key_cache_get(const struct key_cache *cache, uint64_t number, struct span subject,
                   struct slot *slot)
{
    const struct cached_key *cached = key_cache_place(cache, number);
    uint8_t hash[SHORT_HASH_BYTES];
    hash_short(hash, cache->subject_key, subject);
    if (cached->number != number || (cached->state != SLOT_LIVE && cached->state != SLOT_ERASED) ||
        (subject.size > 0 && memcmp(hash, cached->subject_hash, sizeof cached->subject_hash) != 0))
        return false;
    *slot = slot_for(cached->number, cached->state, subject);
    memcpy(slot->id, cached->id, KEY_ID_BYTES);
    mask(cache, cached->id, &cached->masked, &slot->key);
    return true;
}
