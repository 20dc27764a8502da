/* The streams that were loaded lately: where they end, and their first entries in one piece. A
 * stream is mostly loaded again before its next append, and stepping through RocksDB for each event
 * costs more than all the rest of a load. Stored entries never change, so only an end can go stale,
 * and they hold only ciphertext. Any thread. */
#pragma once

#include "store/log/postings.h"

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

/* Says if a stream that the cache lacks, and that is being loaded, is worth putting in. */
bool stream_cache_admits(struct stream_cache *cache, struct term stream);

/* Keeps a copy of `start` followed by `more`, which end at `record`. */
void stream_cache_put(struct stream_cache *cache, struct term stream, struct span start,
                      struct span more, uint64_t record);

/* The stream's last posting as of the position `head`, if that is known. */
bool stream_cache_get_end(struct stream_cache *cache, struct term stream, uint64_t head,
                          struct posting *end);

/* True if the cache has all of the stream as of `head`. */
bool stream_cache_has_all(struct stream_cache *cache, struct term stream, uint64_t head);

/* `end` was the last at `head` or later. Ignored if the stream may have grown since. */
void stream_cache_put_end(struct stream_cache *cache, struct term stream, uint64_t head,
                          struct posting end);

/* Call it before the head moves to `head`, with the terms of the records up to there. */
void stream_cache_forget_ends(struct stream_cache *cache, const struct term *terms, size_t count,
                              uint64_t head);
