#include "store/groups/flow.h"

#include "store/parts.h"

/* What one piece of work may look at. */
enum {
    STEP_ASIDES = 256,
    STEP_EVENTS = 8192
};

static struct run *listed(const struct aside *aside)
{
    return BUFFER_ITEMS(&aside->events, struct run);
}

static void drop_listed(struct aside *aside, size_t count)
{
    aside->events.size -= count * sizeof(struct run);
    if (aside->events.size > 0)
        memmove(listed(aside), listed(aside) + count, aside->events.size);
}

static bool wants_more(const struct tracker *tracker, struct wanted wanted)
{
    return tracker->ready_count < wanted.ready_count && tracker->count < wanted.count;
}

/* From the shelf */

struct refill {
    struct group *group;
    struct wanted wanted;
    size_t moved; /* streams; those passed over have a lane, so there are few of them */
    bool has_stopped;
};

static void restore(struct group *group, const struct aside *aside, uint64_t position,
                    struct attempts attempts)
{
    tracker_restore(&group->tracker, position, aside->term, attempts);
    group->progress.held_count--;
}

/* Restores up to `room` of the events that the frontier passed while the stream was set aside. */
static enum status restore_passed(struct group *group, struct aside *aside, size_t room,
                                  struct error *error)
{
    struct query_term stream = {aside->term, TERM_STREAM, buffer_span(&aside->stream)};
    struct query query = {&(struct query_item){&stream, 1, 0}, 1};
    struct scan scan = {.log = group->store->log,
                        .query = &query,
                        .window = {aside->after, group->progress.frontier}};
    enum status status = STATUS_OK;
    const struct entry *entry;
    while (room > 0 && (status = scan_next(&scan, &entry, error)) == STATUS_OK && entry != NULL) {
        if (query_matches(&group->query, entry)) {
            restore(group, aside, entry->position, (struct attempts){0});
            room--;
        }
    }
    aside->after = scan.window.after;
    scan_rest(&scan);
    return status;
}

static enum status refill_from(void *context, struct aside *aside, bool *goes_on,
                               struct error *error)
{
    struct refill *refill = context;
    struct group *group = refill->group;
    struct tracker *tracker = &group->tracker;
    size_t tracked = tracker_count_of(tracker, aside->term);
    if (tracked <= tracker_lane_limit(tracker) / 2) {
        size_t room = smaller(tracker_lane_limit(tracker) - tracked, tracker_room(tracker));
        size_t count = smaller(room, BUFFER_COUNT(&aside->events, struct run));
        for (size_t i = 0; i < count; i++)
            restore(group, aside, listed(aside)[i].first, listed(aside)[i].attempts);
        drop_listed(aside, count);
        TRY(restore_passed(group, aside, room - count, error));
        bool is_level = aside->events.size == 0 && aside->after == group->progress.frontier;
        group_set_aside(group, aside, is_level ? ASIDE_NONE : ASIDE_BEHIND);
        refill->moved++;
    }
    group->refilled_to = aside->term;
    *goes_on = refill->moved < STEP_ASIDES && wants_more(tracker, refill->wanted);
    refill->has_stopped = !*goes_on;
    return STATUS_OK;
}

/* Goes round the streams that are behind, so that each gets its turn. */
static enum status take_from_shelf(struct group *group, struct wanted wanted, bool *has_more,
                                   struct error *error)
{
    struct term start = {0};
    struct term after = group->refilled_to;
    struct refill refill = {.group = group, .wanted = wanted};
    TRY(group_save(group, error));
    tracker_tidy(&group->tracker);
    TRY(shelf_each_aside(&group->shelf, ASIDE_BEHIND, after, refill_from, &refill, error));
    tracker_tidy(&group->tracker);
    if (!refill.has_stopped)
        group->refilled_to = start;
    *has_more = refill.moved > 0 || !term_equals(after, start);
    return STATUS_OK;
}

/* From the log */

struct intake {
    struct group *group;
    struct aside aside;
    struct term_map set_aside; /* the streams that are known to be */
};

static enum status take_entry(struct intake *intake, const struct entry *entry, struct error *error)
{
    struct group *group = intake->group;
    struct aside *aside = &intake->aside;
    struct term stream = term_of(log_term_key(group->store->log), TERM_STREAM, entry->stream);
    if (term_map_find(&intake->set_aside, stream) == NULL) {
        TRY(group_get_aside(group, stream, aside, error));
        if (aside->kind == ASIDE_NONE &&
            tracker_add(&group->tracker, entry->position, stream, (struct attempts){0},
                        tracker_lane_limit(&group->tracker)))
            return STATUS_OK;
        if (aside->kind == ASIDE_NONE) {
            aside_free(aside);
            *aside = (struct aside){.term = stream, .after = entry->position - 1};
            buffer_add(&aside->stream, entry->stream);
            group_set_aside(group, aside, ASIDE_BEHIND);
        }
        *term_map_at(&intake->set_aside, stream) = true;
    }
    tracker_pass(&group->tracker);
    group->progress.held_count++;
    return STATUS_OK;
}

static enum status take_from_log(struct group *group, struct wanted wanted, uint64_t head,
                                 struct error *error)
{
    struct progress *progress = &group->progress;
    struct scan scan = {.log = group->store->log,
                        .query = &group->query,
                        .window = {progress->frontier, head},
                        .is_repeated = true};
    /* A short walk leaves the records in the cache, where their delivery will look for them. */
    if (query_needs_whole_log(&group->query))
        scan.window.to = smaller(head, progress->frontier + STEP_EVENTS);

    struct intake intake = {.group = group};
    enum status status = STATUS_OK;
    for (size_t seen = 0; seen < STEP_EVENTS && wants_more(&group->tracker, wanted); seen++) {
        const struct entry *entry;
        status = scan_next(&scan, &entry, error);
        if (status == STATUS_OK && entry != NULL)
            status = take_entry(&intake, entry, error);
        if (status != STATUS_OK)
            break;
        progress->frontier = scan.window.after;
        if (entry == NULL)
            break;
    }
    /* What was only taken in can be taken in again, and is saved with its delivery. */
    group->is_unsaved |= group->tracker.ready_count == 0;
    scan_rest(&scan);
    aside_free(&intake.aside);
    term_map_free(&intake.set_aside);
    return status;
}

enum status flow_take_in(struct group *group, struct wanted wanted, bool *has_more,
                         struct error *error)
{
    struct tracker *tracker = &group->tracker;
    uint64_t head = log_head(group->store->log).position;
    *has_more = false;
    if (BUFFER_COUNT(&tracker->events, struct tracked) > tracker->count + tracker->count / 2)
        tracker_tidy(tracker);
    if (group->progress.behind_count > 0 && wants_more(tracker, wanted))
        TRY(take_from_shelf(group, wanted, has_more, error));
    if (group->progress.frontier < head && wants_more(tracker, wanted))
        TRY(take_from_log(group, wanted, head, error));
    *has_more = (*has_more || group->progress.frontier < head) && wants_more(tracker, wanted);
    return STATUS_OK;
}

/* To the shelf */

static enum status name_stream(struct group *group, uint64_t position, struct aside *aside,
                               struct error *error)
{
    struct scan scan = {
        .log = group->store->log, .query = &group->query, .window = {position - 1, position}};
    const struct entry *entry;
    enum status status = scan_find(&scan, &entry, error);
    if (entry != NULL)
        buffer_add(&aside->stream, entry->stream);
    scan_rest(&scan);
    return status == STATUS_OK && entry == NULL ? record_damaged(position, error) : status;
}

/* Moves `first` and the later events of its lane to the front of those that `aside` lists. */
static void list_rest_of_lane(struct group *group, struct tracked *first, struct aside *aside)
{
    struct buffer events = {0};
    const struct lane *lane = first->lane;
    size_t left = lane->count;
    for (struct tracked *event = first, *end = tracker_end(&group->tracker);
         event < end && left > 0; event++) {
        if (event->lane != lane)
            continue;
        *BUFFER_PUSH(&events, struct run) =
            (struct run){event->position, event->position, event->attempts};
        tracker_remove(&group->tracker, event);
        group->progress.held_count++;
        left--;
    }
    buffer_add(&events, buffer_span(&aside->events));
    buffer_free(&aside->events);
    aside->events = events;
}

enum status flow_park(struct group *group, struct tracked *event, bool timed_out,
                      struct error *error)
{
    struct aside aside = {.term = event->lane->stream, .after = group->progress.frontier};
    enum status status = group_get_aside(group, aside.term, &aside, error);
    if (status == STATUS_OK && aside.kind == ASIDE_NONE)
        status = name_stream(group, event->position, &aside, error);
    if (status == STATUS_OK) {
        list_rest_of_lane(group, event, &aside);
        aside.parked_at_seconds = instant_now().seconds;
        aside.timed_out = timed_out;
        group_set_aside(group, &aside, ASIDE_PARKED);
    }
    aside_free(&aside);
    return status;
}

void flow_release(struct group *group, struct aside *aside, bool skip)
{
    listed(aside)->attempts.failures = 0;
    if (skip) {
        drop_listed(aside, 1);
        group->progress.held_count--;
    }
    group_set_aside(group, aside, ASIDE_BEHIND);
}
