/* What a member is sent next. */
#include "base/message.h"
#include "store/groups/flow.h"
#include "store/groups/member.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/read/batch.h"

enum {
    REDELIVERIES_FIELD = 2,
    MAX_OPEN_ERASURES = 1000,
    PATIENCE_MS = 20
};

/* Each response costs a sync, so they are as large as still leaves room for the largest event. */
enum {
    EVENTS_TARGET_BYTES = 512 * 1024
};

static enum status add_erasure(struct consumer *member, const struct entry *entry, size_t *work,
                               struct buffer *response, struct error *error)
{
    bool concerns;
    TRY(erasure_concerns(member->store, member->caller, entry, work, &concerns, error));
    if (!concerns)
        return STATUS_OK;
    *BUFFER_PUSH(&member->open_erasures, uint64_t) = entry->position;
    struct view view = {.entry = entry,
                        .is_erasure = true,
                        .is_brief = !caller_may(member->caller, RIGHT_READ, entry->stream)};
    return batch_add(&view, response, error);
}

enum status deliver_erasures(struct consumer *member, struct buffer *response, bool *has_more,
                             struct error *error)
{
    struct log *log = member->store->log;
    struct scan scan = {.log = log,
                        .query = &member->erasures,
                        .window = {member->erasures_sent, log_head(log).position}};
    enum status status = STATUS_OK;
    size_t work = 0;
    while (status == STATUS_OK && !window_is_empty(scan.window) &&
           BUFFER_COUNT(&member->open_erasures, uint64_t) < MAX_OPEN_ERASURES) {
        if ((*has_more = response->size >= BATCH_TARGET_BYTES || work >= SCAN_PAUSE_WORK))
            break;
        const struct entry *entry;
        status = scan_find(&scan, &entry, error);
        if (entry == NULL)
            break;
        status = add_erasure(member, entry, &work, response, error);
    }
    member->erasures_sent = scan.window.after;
    scan_rest(&scan);
    return status;
}

static enum status add_event(struct cursor *cursor, const struct tracked *event,
                             struct response *response, struct error *error)
{
    const struct view *view = NULL;
    scan_skip(&cursor->scan, event->position - 1);
    while (view == NULL && !cursor_is_done(cursor))
        TRY(cursor_next(cursor, &view, error));
    if (view == NULL || view->entry->position != event->position)
        return record_damaged(event->position, error);

    if (event->attempts.deliveries > 0) {
        Quipu__V1__Redelivery redelivery = QUIPU__V1__REDELIVERY__INIT;
        redelivery.position = event->position;
        redelivery.delivery = event->attempts.deliveries + 1U;
        message_pack_field(REDELIVERIES_FIELD, &redelivery, &response->rest);
    }
    return batch_add(view, response->events, error);
}

static enum status add_chosen(struct consumer *member, struct tracked *const *chosen, size_t count,
                              int64_t now_ms, struct response *response, struct error *error)
{
    struct group *group = member->group;
    struct cursor cursor =
        cursor_over(member->store, member->caller, &group->query,
                    (struct window){chosen[0]->position - 1, chosen[count - 1]->position});
    cursor.shape = member->shape;
    cursor.scan.is_repeated = true;
    member->hand.response++;
    member->fed_ms = now_ms;
    group->is_unsaved = true;
    enum status status = STATUS_OK;
    for (size_t i = 0;
         status == STATUS_OK && i < count && response->events->size < EVENTS_TARGET_BYTES; i++) {
        status = add_event(&cursor, chosen[i], response, error);
        tracker_give(&group->tracker, chosen[i], &member->hand, now_ms);
    }
    cursor_rest(&cursor);
    return status;
}

/* A member that may be stuck gets one event at a time, and first leaves the others time to take
 * what it had. One that has just got half a window is not topped up, as each response has a cost.
 */
void deliver_set_capacity(struct consumer *member, int64_t now_ms)
{
    bool is_suspect = member->timed_out_ms != 0;
    int64_t rests_until_ms = 0;
    if (is_suspect && member->group->member_count > 1)
        rests_until_ms = member->timed_out_ms + member->ack_timeout_ms;
    else if (2 * member->hand.event_count > member->window &&
             member->hand.event_count < member->window)
        rests_until_ms = member->fed_ms + PATIENCE_MS;

    member->capacity = is_suspect ? 1 : member->window;
    if (now_ms < rests_until_ms)
        member_be_due_by(member, rests_until_ms);
    if (now_ms < rests_until_ms || member->feed.is_blocked)
        member->capacity = 0;
}

/* What the members that have room ask for, together. */
struct demand {
    size_t room;
    size_t capacity;
    size_t full_lanes; /* that the other members hold */
    size_t windows;    /* of all members */
};

static struct demand demand_of(const struct group *group)
{
    struct demand demand = {0};
    for (const struct consumer *member = group->members; member != NULL; member = member->next) {
        demand.windows += member->window;
        demand.room += member_room(member);
        if (member_room(member) > 0)
            demand.capacity += member->capacity;
        else
            demand.full_lanes += member->hand.lane_count;
    }
    return demand;
}

/* With enough tracked to fill every window, what comes next mostly belongs to streams that are
 * busy, and an answer will soon free those. So only a member that is left without work looks
 * further. */
static struct wanted wanted_by(struct consumer *member, struct demand demand, int64_t now_ms)
{
    bool is_idle = member->hand.event_count == 0 && member->group->tracker.ready_count == 0;
    if (member_room(member) > 0) {
        if (is_idle || now_ms >= member->fed_ms + PATIENCE_MS)
            return (struct wanted){demand.room, TRACKER_MAX_EVENTS};
        member_be_due_by(member, member->fed_ms + PATIENCE_MS);
    }
    return (struct wanted){demand.room, smaller(demand.windows, TRACKER_MAX_EVENTS)};
}

enum status deliver_events(struct consumer *member, int64_t now_ms, struct response *response,
                           bool *has_more, struct error *error)
{
    struct group *group = member->group;
    struct demand demand = demand_of(group);
    TRY(flow_take_in(group, wanted_by(member, demand, now_ms), has_more, error));
    size_t room = member_room(member);
    if (room == 0 || demand.capacity == 0)
        return STATUS_OK;

    /* Those with room share the streams in proportion to their windows. */
    size_t lanes = HASH_COUNT(group->tracker.lanes) - demand.full_lanes;
    size_t share = (lanes * member->capacity + demand.capacity - 1) / demand.capacity;
    struct buffer chosen = {0};
    tracker_choose(&group->tracker, room, less_or_none(share, member->hand.lane_count), &chosen);
    size_t count = BUFFER_COUNT(&chosen, struct tracked *);
    enum status status = count == 0 ? STATUS_OK
                                    : add_chosen(member, BUFFER_ITEMS(&chosen, struct tracked *),
                                                 count, now_ms, response, error);
    deliver_set_capacity(member, now_ms);
    *has_more |= count > 0 && member_room(member) > 0;
    buffer_free(&chosen);
    return status;
}
