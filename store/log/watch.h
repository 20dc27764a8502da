/* Tells those who wait for events that a commit may have brought some. A commit costs a look-up
 * for each of its terms, however many are waiting. Any thread. */
#pragma once

#include "store/log/query.h"

struct watches;
struct watch;

struct watches *watches_new(void);
void watches_free(struct watches *watches);

/* Wakes the watches whose queries may match events with these terms. */
void watches_notify(struct watches *watches, const struct term *terms, size_t count);

size_t watches_count(struct watches *watches);

/* Runs on the thread that commits, after the head has moved and under the lock of the watches. It
 * must be quick, and may run several times for one commit. */
typedef void watch_fn(void *context);

struct watch *watch_start(struct watches *watches, const struct query *query, watch_fn *wake,
                          void *context);

/* Once this returns, `wake` is not running and will not run again. */
void watch_stop(struct watch *watch);

/* A follower calls the first before it looks at the head, and the second with how far it got. */
void watch_answer_wakes(struct watch *watch);
void watch_note_position(struct watch *watch, uint64_t position, bool caught_up);

/* One is behind while it catches up, or once it has left a wake unanswered for a second. An idle
 * one is not, however far other events have moved the head. */
struct followers {
    size_t count;
    uint64_t lowest_position; /* among those that are behind, or UINT64_MAX */
};

struct followers watches_followers(struct watches *watches);
