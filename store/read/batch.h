/* Packs a cursor's events into responses that end between appends where they can. */
#pragma once

#include "store/read/cursor.h"

/* Large enough to make the cost of a response small, and small enough to stay in the cache. A long
 * read gains more from having fewer. */
enum {
    BATCH_TARGET_BYTES = 256 * 1024,
    LONG_BATCH_TARGET_BYTES = 2 * 1024 * 1024
};

struct batch {
    size_t count;          /* of events and erasures */
    bool append_continues; /* the next batch has more of this one's last append */
};

/* Adds the next events to `response` and lets the cursor rest. In every response that has them,
 * `events` is field 1 and `erasures` field 15. There may be none though the cursor is not done. May
 * block. */
MUST_USE enum status batch_fill(struct cursor *cursor, struct buffer *response, struct batch *batch,
                                struct error *error);

/* Adds one event, or erasure, or both. */
MUST_USE enum status batch_add(const struct view *view, struct buffer *response,
                               struct error *error);
