#include "store/groups/tracker.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    NEARBY = 32
};

static struct lane *find_lane(const struct tracker *tracker, struct term stream)
{
    struct lane *lane;
    HASH_FIND_BYHASHVALUE(hh, tracker->lanes, &stream, sizeof stream, (unsigned)term_bucket(stream),
                          lane);
    return lane;
}

static bool is_free(const struct lane *lane)
{
    return lane->hand == NULL && lane->resume_ms == 0;
}

void tracker_free(struct tracker *tracker)
{
    HASH_CLEAR(hh, tracker->lanes);
    arena_free(&tracker->arena);
    buffer_free(&tracker->events);
}

size_t tracker_count_of(const struct tracker *tracker, struct term stream)
{
    const struct lane *lane = find_lane(tracker, stream);
    return lane != NULL ? lane->count : 0;
}

static struct lane *take_spare_lane(struct tracker *tracker)
{
    struct lane *lane = tracker->spare_lanes;
    if (lane == NULL)
        return arena_allocate(&tracker->arena, sizeof *lane);
    tracker->spare_lanes = lane->next;
    return lane;
}

static void push(struct tracker *tracker, struct tracked event, struct lane *lane,
                 struct term stream)
{
    if (lane == NULL) {
        lane = take_spare_lane(tracker);
        *lane = (struct lane){.stream = stream};
        HASH_ADD_BYHASHVALUE(hh, tracker->lanes, stream, sizeof stream,
                             (unsigned)term_bucket(stream), lane);
    }
    event.lane = lane;
    lane->count++;
    tracker->count++;
    tracker->ready_count += is_free(lane);
    *BUFFER_PUSH(&tracker->events, struct tracked) = event;
}

bool tracker_add(struct tracker *tracker, uint64_t position, struct term stream,
                 struct attempts attempts, size_t lane_limit)
{
    struct lane *lane = find_lane(tracker, stream);
    if (lane != NULL && lane->count >= lane_limit)
        return false;
    push(tracker,
         (struct tracked){
             .position = position, .attempts = attempts, .follows_gap = !tracker->is_unbroken},
         lane, stream);
    tracker->is_unbroken = true;
    return true;
}

void tracker_restore(struct tracker *tracker, uint64_t position, struct term stream,
                     struct attempts attempts)
{
    push(tracker, (struct tracked){.position = position, .attempts = attempts, .follows_gap = true},
         find_lane(tracker, stream), stream);
    tracker->needs_sorting = true;
}

static int compare_positions(const void *left, const void *right)
{
    uint64_t one = ((const struct tracked *)left)->position;
    uint64_t other = ((const struct tracked *)right)->position;
    return (one > other) - (one < other);
}

void tracker_tidy(struct tracker *tracker)
{
    struct tracked *kept = tracker_begin(tracker);
    bool in_gap = false;
    for (struct tracked *event = kept, *end = tracker_end(tracker); event < end; event++) {
        if (event->lane != NULL) {
            *kept = *event;
            kept++->follows_gap |= in_gap;
        }
        in_gap = event->lane == NULL;
    }
    tracker->is_unbroken &= !in_gap;
    tracker->events.size = tracker->count * sizeof *kept;
    if (tracker->needs_sorting)
        qsort(tracker_begin(tracker), tracker->count, sizeof *kept, compare_positions);
    tracker->needs_sorting = false;
}

struct tracked *tracker_find(struct tracker *tracker, uint64_t position)
{
    size_t count = BUFFER_COUNT(&tracker->events, struct tracked);
    if (count == 0)
        return NULL;
    /* Answers mostly come in order, a few events apart. */
    struct tracked *events = tracker_begin(tracker);
    size_t guess = tracker->last_found + 1;
    for (size_t end = smaller(count, guess + NEARBY);
         guess < end && events[guess].position < position;)
        guess++;
    struct tracked *event = guess < count && events[guess].position == position
                                ? &events[guess]
                                : bsearch(&(struct tracked){.position = position}, events, count,
                                          sizeof *events, compare_positions);
    if (event == NULL || event->lane == NULL)
        return NULL;
    tracker->last_found = (size_t)(event - events);
    return event;
}

void tracker_choose(struct tracker *tracker, size_t max_events, size_t max_lanes,
                    struct buffer *chosen)
{
    uint64_t choice = ++tracker->choices;
    size_t unseen = tracker->ready_count;
    for (struct tracked *event = tracker_begin(tracker); unseen > 0 && max_events > 0; event++) {
        struct lane *lane = event->lane;
        if (event->state != TRACKED_WAITING || lane == NULL || !is_free(lane))
            continue;
        unseen--;
        if (lane->choice != choice && max_lanes == 0)
            continue;
        max_lanes -= lane->choice != choice;
        lane->choice = choice;
        *BUFFER_PUSH(chosen, struct tracked *) = event;
        max_events--;
    }
}

void tracker_give(struct tracker *tracker, struct tracked *event, struct hand *hand, int64_t now_ms)
{
    struct lane *lane = event->lane;
    if (hand->lanes == NULL)
        hand->since_ms = now_ms;
    if (lane->hand == NULL) {
        tracker->ready_count -= lane->count;
        lane->hand = hand;
        lane->response = hand->response;
        lane->given_ms = now_ms;
        DL_APPEND(hand->lanes, lane);
        hand->lane_count++;
    }
    lane->held_count++;
    lane->held_to = event->position;
    hand->event_count++;
    event->state = TRACKED_HELD;
    event->attempts.deliveries += event->attempts.deliveries < UINT16_MAX;
}

static void expect_resume(struct tracker *tracker, const struct lane *lane)
{
    if (tracker->next_resume_ms == 0 || lane->resume_ms < tracker->next_resume_ms)
        tracker->next_resume_ms = lane->resume_ms;
}

void tracker_take_back(struct tracker *tracker, struct tracked *event)
{
    struct lane *lane = event->lane;
    struct hand *hand = lane->hand;
    event->state = TRACKED_WAITING;
    hand->event_count--;
    if (--lane->held_count > 0)
        return;
    DL_DELETE(hand->lanes, lane);
    hand->lane_count--;
    lane->hand = NULL;
    if (is_free(lane)) {
        tracker->ready_count += lane->count;
    } else {
        DL_APPEND(tracker->backing_off, lane);
        expect_resume(tracker, lane);
    }
}

static void end_back_off(struct tracker *tracker, struct lane *lane)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the lane is in the list */
    DL_DELETE(tracker->backing_off, lane);
    lane->resume_ms = 0;
}

void tracker_resume(struct tracker *tracker, int64_t now_ms)
{
    if (tracker->next_resume_ms == 0 || now_ms < tracker->next_resume_ms)
        return;
    tracker->next_resume_ms = 0;
    for (struct lane *lane = tracker->backing_off, *next; lane != NULL; lane = next) {
        next = lane->next;
        if (now_ms < lane->resume_ms) {
            expect_resume(tracker, lane);
            continue;
        }
        end_back_off(tracker, lane);
        tracker->ready_count += lane->count;
    }
}

void tracker_remove(struct tracker *tracker, struct tracked *event)
{
    struct lane *lane = event->lane;
    if (event->state != TRACKED_WAITING)
        tracker_take_back(tracker, event);
    event->lane = NULL;
    tracker->count--;
    tracker->ready_count -= is_free(lane);
    if (--lane->count > 0)
        return;
    if (lane->resume_ms != 0)
        end_back_off(tracker, lane);
    HASH_DELETE(hh, tracker->lanes, lane);
    LL_PREPEND(tracker->spare_lanes, lane);
}
