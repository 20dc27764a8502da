/* What a member is sent next. */
#include "base/message.h"
#include "store/groups/flow.h"
#include "store/groups/member.h"
#include "store/parts.h"
#include "store/read/batch.h"

enum {
    REDELIVERIES_FIELD = 2,
    MAX_OPEN_ERASURES = 1000
};

enum status deliver_erasures(struct consumer *member, struct buffer *response, bool *has_more,
                             struct error *error)
{
    struct log *log = member->store->log;
    struct scan scan = {.log = log,
                        .query = &member->erasures,
                        .window = {member->erasures_sent, log_head(log).position}};
    enum status status = STATUS_OK;
    while (status == STATUS_OK && !window_is_empty(scan.window) &&
           BUFFER_COUNT(&member->open_erasures, uint64_t) < MAX_OPEN_ERASURES) {
        if ((*has_more = response->size >= BATCH_TARGET_BYTES))
            break;
        const struct entry *entry;
        status = scan_find(&scan, &entry, error);
        if (entry == NULL)
            break;
        *BUFFER_PUSH(&member->open_erasures, uint64_t) = entry->position;
        status = batch_add(&(struct view){.entry = entry, .is_erasure = true}, response, error);
    }
    member->erasures_sent = scan.window.after;
    scan_rest(&scan);
    return status;
}

static enum status add_event(struct cursor *cursor, const struct tracked *event,
                             struct buffer *response, struct error *error)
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
        message_pack_field(REDELIVERIES_FIELD, &redelivery, response);
    }
    return batch_add(view, response, error);
}

static enum status add_chosen(struct consumer *member, struct tracked *const *chosen, size_t count,
                              int64_t now_ms, struct buffer *response, struct error *error)
{
    struct group *group = member->group;
    struct cursor cursor =
        cursor_over(member->store, &group->query,
                    (struct window){chosen[0]->position - 1, chosen[count - 1]->position});
    cursor.shape = member->shape;
    member->hand.response++;
    group->is_unsaved = true;
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < count && response->size < BATCH_TARGET_BYTES;
         i++) {
        status = add_event(&cursor, chosen[i], response, error);
        tracker_give(&group->tracker, chosen[i], &member->hand, now_ms);
    }
    cursor_rest(&cursor);
    return status;
}

static size_t less_or_none(size_t total, size_t used)
{
    return total > used ? total - used : 0;
}

enum status deliver_events(struct consumer *member, int64_t now_ms, struct buffer *response,
                           bool *has_more, struct error *error)
{
    struct group *group = member->group;
    struct hand *hand = &member->hand;
    /* A member that may be stuck gets little more to be stuck with. */
    size_t room = less_or_none(member->has_timed_out ? 1 : member->window, hand->event_count);
    TRY(flow_take_in(group, room, has_more, error));

    size_t lanes = HASH_COUNT(group->tracker.lanes);
    size_t share = (lanes + group->member_count - 1) / group->member_count;
    struct buffer chosen = {0};
    tracker_choose(&group->tracker, room, less_or_none(share, hand->lane_count), &chosen);
    size_t count = BUFFER_COUNT(&chosen, struct tracked *);
    enum status status = count == 0 ? STATUS_OK
                                    : add_chosen(member, BUFFER_ITEMS(&chosen, struct tracked *),
                                                 count, now_ms, response, error);
    *has_more |= count > 0 && hand->event_count < member->window;
    buffer_free(&chosen);
    return status;
}
