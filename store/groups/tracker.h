/* The events that a group is working on, and who holds them. It knows positions and streams only,
 * and touches no disk or clock. A zeroed one is empty and ready. One thread at a time.
 *
 * The rule it protects: a stream goes out as one run of its first events, to one hand, and no more
 * of it goes out until each of those is settled or taken back. */
#pragma once

#include <uthash.h>

#include "base/arena.h"
#include "store/log/term.h"

/* This bounds a group's memory. */
enum {
    TRACKER_MAX_EVENTS = 32768
};

/* What one member holds. */
struct hand {
    struct lane *lanes; /* in the order they were given */
    size_t lane_count;
    size_t event_count;
    uint64_t response; /* the number of the one being built */
    int64_t since_ms;  /* of the last sign of life for the oldest response */
};

/* The tracked events of one stream. */
struct lane {
    struct term stream;
    size_t count;
    int64_t resume_ms; /* the end of a back-off, or 0 */

    struct hand *hand; /* or NULL */
    size_t held_count;
    uint64_t held_to; /* the last position given */
    uint64_t response;
    int64_t given_ms;

    uint64_t choice;
    struct lane *prev, *next; /* in its hand, or else among those that back off */
    UT_hash_handle hh;
};

/* What is kept of an event across restarts. */
struct attempts {
    uint16_t deliveries;
    uint8_t failures;
};

enum tracked_state {
    TRACKED_WAITING,
    TRACKED_HELD,
    TRACKED_ANSWERED, /* held, and named by the request at hand */
};

struct tracked {
    uint64_t position;
    struct lane *lane; /* NULL once it is no longer tracked */
    struct attempts attempts;
    uint8_t state;
    bool follows_gap; /* the group's event before it may not be the one tracked before it */
};

struct tracker {
    struct buffer events; /* struct tracked, by position */
    size_t count;         /* of those that have a lane */
    size_t ready_count;   /* of those whose lanes are in no hand and do not back off */
    struct lane *lanes;
    struct lane *backing_off;
    struct lane *spare_lanes;
    struct arena arena;     /* of the lanes */
    int64_t next_resume_ms; /* or 0 */
    bool is_unbroken;       /* the group's next event would come straight after the last one here */
    bool needs_sorting;
    size_t last_found;
    uint64_t choices;
};

void tracker_free(struct tracker *tracker);

static inline struct tracked *tracker_begin(const struct tracker *tracker)
{
    return BUFFER_ITEMS(&tracker->events, struct tracked);
}

static inline struct tracked *tracker_end(const struct tracker *tracker)
{
    return tracker->events.size == 0
               ? tracker_begin(tracker)
               : tracker_begin(tracker) + BUFFER_COUNT(&tracker->events, struct tracked);
}

static inline size_t tracker_room(const struct tracker *tracker)
{
    return TRACKER_MAX_EVENTS - tracker->count;
}

/* How many events one stream may have here; the rest of it is set aside. It shrinks with the room,
 * so that long streams that are stuck leave some to the others. */
static inline size_t tracker_lane_limit(const struct tracker *tracker)
{
    return 128 + tracker_room(tracker) / 32;
}

size_t tracker_count_of(const struct tracker *tracker, struct term stream);

/* Adds the group's next event. False if its stream has `lane_limit` events here already. */
bool tracker_add(struct tracker *tracker, uint64_t position, struct term stream,
                 struct attempts attempts, size_t lane_limit);

/* Notes that the group's next event is not added. */
static inline void tracker_pass(struct tracker *tracker)
{
    tracker->is_unbroken = false;
}

/* Adds an event that was passed or removed before. Call `tracker_tidy` before and after a series.
 */
void tracker_restore(struct tracker *tracker, uint64_t position, struct term stream,
                     struct attempts attempts);

/* Like adding, this moves the events. */
void tracker_tidy(struct tracker *tracker);

/* NULL if the position is not tracked. */
struct tracked *tracker_find(struct tracker *tracker, uint64_t position);

/* Adds to `chosen`, as `struct tracked *`, the first events that may go out together. */
void tracker_choose(struct tracker *tracker, size_t max_events, size_t max_lanes,
                    struct buffer *chosen);

/* For the chosen events, in order, as far as they fit the response. */
void tracker_give(struct tracker *tracker, struct tracked *event, struct hand *hand,
                  int64_t now_ms);

/* Takes back an event that is held. The caller does so for the later ones of its lane too. */
void tracker_take_back(struct tracker *tracker, struct tracked *event);

/* Keeps a lane that is in a hand from going out again before `resume_ms`. */
static inline void lane_back_off(struct lane *lane, int64_t resume_ms)
{
    lane->resume_ms = resume_ms;
}

/* Frees the lanes whose back-off is over. */
void tracker_resume(struct tracker *tracker, int64_t now_ms);

void tracker_remove(struct tracker *tracker, struct tracked *event);
