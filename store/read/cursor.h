/* The one read path. Every way that an event leaves the store goes through a cursor. One thread at
 * a time; it may block. */
#pragma once

#include "store/log/scan.h"
#include "store/read/shape.h"
#include "store/read/upcast.h"
#include "store/store.h"

/* Both ends count. */
struct time_range {
    struct instant from;
    struct instant until;
};

/* An event as its reader gets it. */
struct view {
    const struct entry *entry;
    const struct opened *opened; /* NULL if nothing in it is sealed */
    struct span event;           /* the encoded `Event`; empty if the reader did not select it */
    bool is_erasure;             /* one that the reader must be told of */
    bool is_brief;               /* it may learn of that only whose it was, and when */
};

/* Where a cursor stands. */
struct bookmark {
    struct window window;
    uint64_t limit;
};

struct cursor {
    struct store *store;
    const struct caller *caller;
    struct scan scan;
    uint64_t limit; /* how many more events it may give */
    bool is_long;   /* and so worth larger responses */
    bool by_time;
    struct time_range recorded;
    struct time_range occurred;

    struct shape shape;
    /* If this is set, the scan's query also finds erasures, and this is what the reader selected.
     */
    const struct query *selection;

    struct view view;
    struct unsealer *unsealer;
    struct schema *schema;
    struct upcasting *upcasting;
    struct buffer rendered;
};

/* A cursor that goes forwards with no other bounds. It passes over the events that `caller` may
 * not read, and withholds the values that it may not unseal. It borrows that and `query`. Its
 * fields may be changed before it is used. */
struct cursor cursor_over(struct store *store, const struct caller *caller,
                          const struct query *query, struct window window);

/* Makes the cursor also give the erasures that `erasures` finds, whatever its query. */
void cursor_add_erasures(struct cursor *cursor, const struct query *erasures, struct arena *arena);

/* Sets `*view` to the next event, which lasts until the cursor is used again. Sets it to NULL when
 * the cursor is done, and also now and then so that the caller can let others work. */
MUST_USE enum status cursor_next(struct cursor *cursor, const struct view **view,
                                 struct error *error);

/* True if it goes forwards, and its reader gets every user's event just as it is stored, unless
 * that is sealed. That holds until the cursor rests. */
bool cursor_may_skim(struct cursor *cursor);

/* For such a cursor: the next event, or NULL to leave the step to `cursor_next`. */
const struct view *cursor_skim(struct cursor *cursor);

bool cursor_is_done(const struct cursor *cursor);

/* Releases all that the cursor holds, which an Erase may be waiting for. It can go on later. */
void cursor_rest(struct cursor *cursor);

static inline struct bookmark cursor_bookmark(const struct cursor *cursor)
{
    return (struct bookmark){cursor->scan.window, cursor->limit};
}

/* The place just before the event that the cursor gave last. */
struct bookmark cursor_bookmark_before(const struct cursor *cursor);

/* Gives a cursor over everything another window. It keeps the record at hand if that has the start
 * of the window, and rests otherwise. */
void cursor_leap(struct cursor *cursor, struct window window);

/* Rests, and goes on from `place`. */
void cursor_move(struct cursor *cursor, struct bookmark place);
