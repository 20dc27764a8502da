/* What the writer is asked to store, and what it answers. Everything that takes no knowledge of
 * the log has been done by now: the events are checked and encoded. */
#pragma once

#include "store/log/query.h"

struct draft {
    /* As in `struct entry_parts`. */
    struct span body;
    struct span data;
    struct span sealed;
    const struct clear_part *clear; /* only while it is prepared: the log never sees it */
    bool has_recorded_at;
    struct instant recorded_at;
};

struct stream_append {
    struct span name;
    struct term term;
    bool any_version;
    uint64_t expected_version;
    struct draft *drafts;
    size_t draft_count;

    /* Set by the writer: the stream's, after the append. */
    uint64_t version;
    uint64_t origin;
};

struct append {
    struct stream_append *streams;
    size_t stream_count;
    struct span key;
    uint64_t schema_revision;      /* that it was sealed under */
    const struct query *condition; /* or NULL */
    uint64_t condition_after;
    uint64_t condition_searched; /* nothing from `condition_after` up to here matches */

    /* NULL for success. If it is set beforehand, the writer only looks up the key. */
    const struct error *failure;
    /* Set by the writer. With `key_was_used`, nothing was stored, the positions are those of the
     * append that used the key, and the caller must find out whether that was the same one. */
    bool key_was_used;
    uint64_t first_position;
    uint64_t last_position;
    uint32_t raised_times;
};

/* The appends of one call. */
struct submission {
    struct append *appends;
    size_t count;
    bool stop_at_failure;
    struct arena *arena; /* for failures; its size is what the submission costs the queue */

    /* The writer starts at this append and moves it on. It stops early after a failure under
     * `stop_at_failure`, before it would store something on the strength of a used key that the
     * caller has yet to look into, when conditions have taken too long to search, and at a stale
     * append. The caller
     * may then submit the rest. */
    size_t decided;
    /* Set if the queue was full or the commit failed. The outcomes from this round then mean
     * nothing. */
    const struct error *failure;

    bool was_alone; /* in its commit */

    /* True if the append must be prepared again, as a key or a rule has changed. May be NULL. */
    bool (*is_stale)(void *owner, const struct append *append);
    void *owner;

    void (*done)(void *context);
    void *context;

    struct submission *next;
    size_t queued_bytes;
};

/* Keeps a copy of `error` as the append's outcome. */
static inline void append_fail(struct append *append, const struct error *error,
                               struct arena *arena)
{
    append->failure = memcpy(arena_allocate(arena, sizeof *error), error, sizeof *error);
}
