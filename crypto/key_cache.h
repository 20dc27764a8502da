/* Keys that need no read of the key file. It is too large to be locked in memory, so it holds each
 * key masked, under a secret that is locked and ends with the process. For a subject it holds a
 * hash. One thread at a time, after `random_start`. */
#pragma once

#include "crypto/key_file.h"

struct key_cache;

/* It takes that much memory only once it is full. */
struct key_cache *key_cache_new(size_t most_bytes);
void key_cache_free(struct key_cache *cache);

/* Where it would have the slot, to prefetch. */
const void *key_cache_place(const struct key_cache *cache, uint64_t number);

/* Takes the place of whatever it had for the slot. */
void key_cache_put(struct key_cache *cache, const struct slot *slot);

/* Fills `slot`, if it has that number, live or erased, and that is `subject`'s. An empty subject
 * stands for anyone, and is left empty. */
bool key_cache_get(const struct key_cache *cache, uint64_t number, struct span subject,
                   struct slot *slot);
