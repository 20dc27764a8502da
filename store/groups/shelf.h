/* What groups keep in the `groups` family: positions, and never a payload. These may block.
 *
 *   | 'Q' | group |                          ->  its `Query` message
 *   | 'S' | group |                          ->  | `struct progress` | runs ... |
 *   | 'P' | group | 0 | stream's term (16) | ->  an aside whose first event is parked
 *   | 'B' | group | 0 | stream's term (16) | ->  an aside that is only behind
 *
 *   run:    | first position, less the last of the run before | last, less first | attempts |
 *   aside:  | stream (length, bytes) | after | parked at, in seconds | timed out | runs ... |
 *
 * Numbers are varints, and attempts are deliveries and then failures. Each of the group's events in
 * a run is open. In an aside, a run is one event. */
#pragma once

#include "base/arena.h"
#include "quipu/v1/event.pb-c.h"
#include "store/groups/tracker.h"
#include "store/log/db.h"

/* Each of the group's events up to `frontier` is tracked, set aside or done. */
struct progress {
    uint64_t frontier;
    uint64_t erasures_passed; /* a position */
    uint64_t tracked_count;
    uint64_t held_count; /* of events set aside */
    uint64_t parked_count;
    uint64_t behind_count;
};

struct run {
    uint64_t first;
    uint64_t last;
    struct attempts attempts;
};

/* Replaces `*run`, which starts zeroed, by the next of `*runs`. False at their end. */
bool run_next(struct span *runs, struct run *run);

/* These values are part of the disk format. */
enum aside_kind {
    ASIDE_NONE,
    ASIDE_PARKED = 'P',
    ASIDE_BEHIND = 'B'
};

/* The open events of a stream that are not tracked: those listed, and all after a position. They
 * come after its tracked ones. A zeroed one is ready; release it with `aside_free`. */
struct aside {
    enum aside_kind kind;
    struct term term;
    struct buffer stream;
    struct buffer events; /* struct run */
    uint64_t after;
    int64_t parked_at_seconds;
    bool timed_out;
};

void aside_free(struct aside *aside);

/* One group's place in the family. Reads do not see the batch. One thread at a time. */
struct shelf {
    struct db *db;
    const char *group;
    struct db_batch *batch; /* not needed for reading */
};

enum status shelf_damaged(const struct shelf *shelf, struct error *error);

/* The first group whose name comes after `after`; NULL if there is none. */
MUST_USE enum status shelf_next_group(struct db *db, const char *after, struct arena *arena,
                                      char **group, struct error *error);

/* STATUS_NOT_FOUND if there is no such group. The results live in `arena`. */
MUST_USE enum status shelf_get_group(const struct shelf *shelf, struct arena *arena,
                                     Quipu__V1__Query **query, struct progress *progress,
                                     struct span *runs, struct error *error);

void shelf_put_query(struct shelf *shelf, const Quipu__V1__Query *query);

/* Takes `tracked_count` from the tracker. */
void shelf_put_progress(struct shelf *shelf, struct progress progress,
                        const struct tracker *tracker);

/* The same with the runs that `shelf_get_group` gave. */
void shelf_amend_progress(struct shelf *shelf, struct progress progress, struct span runs);

MUST_USE enum status shelf_get_aside(const struct shelf *shelf, struct term stream,
                                     struct aside *aside, struct error *error);

/* Clears `*goes_on` to end the walk. It may change `aside`. */
typedef enum status aside_fn(void *context, struct aside *aside, bool *goes_on,
                             struct error *error);

/* Visits the asides of a kind whose terms come after `after`, as they were at the start. */
MUST_USE enum status shelf_each_aside(const struct shelf *shelf, enum aside_kind kind,
                                      struct term after, aside_fn *visit, void *context,
                                      struct error *error);

void shelf_put_aside(struct shelf *shelf, const struct aside *aside);
void shelf_delete_aside(struct shelf *shelf, enum aside_kind kind, struct term stream);
void shelf_delete_asides(struct shelf *shelf);
void shelf_delete_group(struct shelf *shelf);
