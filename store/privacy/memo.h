/* Opening a box costs far more than its few bytes do, and a stream is loaded again and again. So
 * what a load opened for one subject is kept in the stream cache, masked in one piece under the
 * same key. Memory holds no personal value between reads, and an erasure voids it like a box.
 *
 *   under the mask:  | position (varint) | what that event's box held (length, bytes) | ...
 *
 * A zeroed memo is ready. One thread at a time. */
#pragma once

#include "crypto/key_file.h"
#include "store/log/stream_cache.h"

struct memo {
    struct stream_cache *cache;
    struct term name; /* in the cache */
    uint32_t slot;    /* 0 until it is opened */

    struct buffer plain;
    size_t read_bytes;
    uint64_t last_position;
    size_t added_count;
};

/* `key` must be live: an erased one has no id to set the memo's name apart from the stream's. */
void memo_open(struct memo *memo, struct stream_cache *cache, struct term stream,
               const struct slot *key);

/* Positions must be asked for in order. `*plain` lasts until the next `memo_add`. */
bool memo_find(struct memo *memo, uint64_t position, struct span *plain);

void memo_add(struct memo *memo, uint64_t position, struct span plain);

/* Stores what was added, unless that is little or `key` is NULL, and frees the rest. */
void memo_close(struct memo *memo, const struct slot *key);
