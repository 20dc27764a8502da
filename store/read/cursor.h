/* The one read path. Every way that an event leaves the store goes through a cursor. One thread at
 * a time; it may block. */
#pragma once

#include "store/log/scan.h"
#include "store/store.h"

/* Both ends count. */
struct time_range {
    struct instant from;
    struct instant until;
};

/* An event as its reader gets it. */
struct view {
    const struct entry *entry;
    struct span event; /* the encoded `Event` */
    struct span data;
};

/* Where a cursor stands. */
struct place {
    struct window window;
    uint64_t limit;
};

struct cursor {
    struct store *store;
    struct scan scan;
    uint64_t limit; /* how many more events it may give */
    bool by_time;
    struct time_range recorded;
    struct time_range occurred;

    struct view view;
};

/* A cursor that goes forwards with no other bounds. It borrows `query`. Its fields may be changed
 * before it is used. */
struct cursor cursor_over(struct store *store, const struct query *query, struct window window);

/* Sets `*view` to the next event, which lasts until the cursor is used again. Sets it to NULL when
 * the cursor is done, and also now and then so that the caller can let others work. */
MUST_USE enum status cursor_next(struct cursor *cursor, const struct view **view,
                                 struct error *error);

bool cursor_is_done(const struct cursor *cursor);

/* Releases all that the cursor holds. It can go on later. */
void cursor_rest(struct cursor *cursor);

static inline struct place cursor_place(const struct cursor *cursor)
{
    return (struct place){cursor->scan.window, cursor->limit};
}

/* The place just before the event that the cursor gave last. */
struct place cursor_place_before(const struct cursor *cursor);

/* Rests, and goes on from `place`. */
void cursor_move(struct cursor *cursor, struct place place);
