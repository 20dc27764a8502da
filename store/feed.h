/* A source of responses for a streaming call. It holds nothing of the database between responses,
 * so a slow reader costs nothing. One thread at a time. */
#pragma once

#include "base/buffer.h"

enum feed_state {
    FEED_MORE,    /* ask again */
    FEED_WAITING, /* ask again after a wake, or at `due_ms` */
    FEED_ENDED,
};

/* The first member of each kind of feed. */
struct feed {
    /* Does a bounded piece of work, and may block. Adds one encoded response to the empty
     * `response`, or none. */
    enum status (*next)(struct feed *feed, struct buffer *response, struct error *error);
    /* After this no wake comes. May be NULL. */
    void (*close)(struct feed *feed);

    enum feed_state state;
    /* True if the first `next` is short, and will most likely find all it needs in memory. */
    bool starts_quickly;
    /* True if it never waits, and a response may be built while the one before is being sent. */
    bool runs_ahead;
    /* True if it is never refused for want of memory, and so must not be asked while there is none.
     */
    bool waits_for_room;
    int64_t due_ms; /* on the clock of `monotonic_ms` */

    /* For a feed that takes requests, the caller sets these before each `next`. The first has at
     * least one request. */
    struct span requests; /* the new ones, each after its length as a varint */
    bool requests_have_ended;
    bool is_blocked; /* the last response is still being sent, so add none */

    /* Set by the caller before the first `next`. Any thread may call it. */
    void (*wake)(void *context);
    void *context;
};
