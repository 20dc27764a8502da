/* The first entries of streams that were loaded lately, in one piece each. A stream is mostly
 * loaded again before its next append, and stepping through RocksDB for each event costs more than
 * all the rest of a load. Stored entries never change, so nothing here goes stale, and they hold
 * only ciphertext. Any thread. */
#pragma once

#include "store/log/term.h"

struct stream_cache;

/* All of a stream's entries in the records up to `record`. */
struct stream_prefix {
    struct span entries;
    uint64_t record;
};

enum {
    STREAM_PREFIX_MAX_BYTES = 256 * 1024
};

struct stream_cache *stream_cache_new(size_t max_bytes);
void stream_cache_free(struct stream_cache *cache);

/* NULL if there is none. Otherwise it lasts until it is released. */
const struct stream_prefix *stream_cache_get(struct stream_cache *cache, struct term stream);
void stream_cache_release(const struct stream_prefix *prefix);

/* Keeps a copy of `start` followed by `more`, which end at `record`. */
void stream_cache_put(struct stream_cache *cache, struct term stream, struct span start,
                      struct span more, uint64_t record);
