/* What becomes of a delivery: an answer, a timeout, or the member's leaving. */
#include "store/groups/flow.h"
#include "store/groups/member.h"

enum {
    MAX_BACKOFF_DOUBLINGS = 6,
    MIN_REMEMBERED_OVERDUE = 1024
};

static bool holds(const struct consumer *member, const struct tracked *event)
{
    return event->lane != NULL && event->state != TRACKED_WAITING &&
           event->lane->hand == &member->hand;
}

static struct term term_at(uint64_t position)
{
    struct term term = {0};
    position *= 0x9e3779b97f4a7c15; /* spreads them over the table */
    big_endian_put(term.bytes, position);
    return term;
}

/* A member cannot know at once that an event was taken back, so it may still answer it. */
static void take_back(struct consumer *member, struct tracked *event)
{
    struct term_map *overdue = member->overdue;
    if (overdue[0].count > MIN_REMEMBERED_OVERDUE + 2 * (size_t)member->window) {
        term_map_free(&overdue[1]);
        overdue[1] = overdue[0];
        overdue[0] = (struct term_map){0};
    }
    *term_map_at(&overdue[0], term_at(event->position)) += event->state == TRACKED_HELD;
    tracker_take_back(&member->group->tracker, event);
}

static bool use_up_overdue(struct consumer *member, uint64_t position)
{
    for (size_t i = 0; i < COUNT_OF(member->overdue); i++) {
        uint64_t *count = term_map_find(&member->overdue[i], term_at(position));
        if (count != NULL && *count > 0) {
            --*count;
            return true;
        }
    }
    return false;
}

/* Checking */

static enum status not_delivered(const char *field, size_t index, uint64_t position,
                                 struct error *error)
{
    error_describe(error, STATUS_INVALID,
                   "position %" PRIu64 " was not delivered to this member, or is already answered",
                   position);
    error->position = position;
    return error_within(error, "%s[%zu]", field, index);
}

static enum status check_events(struct consumer *member, const char *field,
                                const uint64_t *positions, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct tracked *event = tracker_find(&member->group->tracker, positions[i]);
        if (event != NULL && event->state == TRACKED_HELD && holds(member, event))
            event->state = TRACKED_ANSWERED;
        else if (!use_up_overdue(member, positions[i]))
            return not_delivered(field, i, positions[i], error);
    }
    return STATUS_OK;
}

static bool remove_position(struct buffer *positions, uint64_t position)
{
    uint64_t *each = BUFFER_ITEMS(positions, uint64_t);
    for (size_t i = 0, count = BUFFER_COUNT(positions, uint64_t); i < count; i++) {
        if (each[i] == position) {
            each[i] = each[count - 1];
            positions->size -= sizeof position;
            return true;
        }
    }
    return false;
}

static enum status close_erasures(struct consumer *member, const Quipu__V1__ConsumeRequest *request,
                                  struct error *error)
{
    struct buffer open = {0};
    buffer_add(&open, buffer_span(&member->open_erasures));
    for (size_t i = 0; i < request->n_erasure_acks; i++) {
        if (!remove_position(&open, request->erasure_acks[i])) {
            buffer_free(&open);
            return not_delivered("erasure_acks", i, request->erasure_acks[i], error);
        }
    }
    buffer_free(&member->open_erasures);
    member->open_erasures = open;
    return STATUS_OK;
}

enum status answers_check(struct consumer *member, const Quipu__V1__ConsumeRequest *request,
                          struct error *error)
{
    TRY(check_events(member, "acks", request->acks, request->n_acks, error));
    TRY(check_events(member, "fails", request->fails, request->n_fails, error));
    TRY(check_events(member, "parks", request->parks, request->n_parks, error));
    return close_erasures(member, request, error);
}

/* Applying */

enum verdict {
    VERDICT_FAILED,
    VERDICT_TIMED_OUT,
    VERDICT_HOPELESS
};

static enum status fail(struct consumer *member, struct tracked *event, enum verdict verdict,
                        int64_t now_ms, struct error *error)
{
    struct lane *lane = event->lane;
    struct attempts *attempts = &event->attempts;
    attempts->failures += attempts->failures < UINT8_MAX;
    bool parks = verdict == VERDICT_HOPELESS || attempts->failures >= member->max_attempts;
    if (!parks)
        lane_back_off(lane, now_ms + ((int64_t)member->backoff_ms
                                      << smaller(attempts->failures - 1U, MAX_BACKOFF_DOUBLINGS)));
    for (struct tracked *later = event, *end = tracker_end(&member->group->tracker);
         later < end && later->position <= lane->held_to; later++)
        if (later->lane == lane && holds(member, later))
            take_back(member, later);
    member->group->is_unsaved = true;
    return parks ? flow_park(member->group, event, verdict == VERDICT_TIMED_OUT, error) : STATUS_OK;
}

/* True if `event` is one that `answers_check` found in the member's hand. */
static bool note_answer(struct consumer *member, const struct tracked *event, int64_t now_ms)
{
    member->timed_out_ms = 0;
    if (event == NULL || event->state != TRACKED_ANSWERED || !holds(member, event))
        return false;
    if (event->lane->response == member->hand.lanes->response)
        member->hand.since_ms = now_ms;
    return true;
}

static enum status apply_failures(struct consumer *member, const uint64_t *positions, size_t count,
                                  enum verdict verdict, int64_t now_ms, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct tracked *event = tracker_find(&member->group->tracker, positions[i]);
        if (note_answer(member, event, now_ms))
            TRY(fail(member, event, verdict, now_ms, error));
    }
    return STATUS_OK;
}

enum status answers_apply(struct consumer *member, const Quipu__V1__ConsumeRequest *request,
                          int64_t now_ms, struct error *error)
{
    struct tracker *tracker = &member->group->tracker;
    member->group->is_unsaved = true;
    for (size_t i = 0; i < request->n_acks; i++) {
        struct tracked *event = tracker_find(tracker, request->acks[i]);
        /* A late acknowledgement counts, unless the event has gone out again. */
        if (note_answer(member, event, now_ms) ||
            (event != NULL && event->state == TRACKED_WAITING))
            tracker_remove(tracker, event);
    }
    TRY(apply_failures(member, request->parks, request->n_parks, VERDICT_HOPELESS, now_ms, error));
    return apply_failures(member, request->fails, request->n_fails, VERDICT_FAILED, now_ms, error);
}

int64_t answers_due_ms(const struct consumer *member)
{
    return member->hand.lanes != NULL ? member->hand.since_ms + member->ack_timeout_ms : INT64_MAX;
}

enum status answers_time_out(struct consumer *member, int64_t now_ms, struct error *error)
{
    struct tracker *tracker = &member->group->tracker;
    struct hand *hand = &member->hand;
    struct tracked *event = tracker_begin(tracker);
    while (!holds(member, event) || event->lane->response != hand->lanes->response)
        event++;
    /* The others are most likely only waiting behind this one. */
    TRY(fail(member, event, VERDICT_TIMED_OUT, now_ms, error));
    for (event = tracker_begin(tracker); event < tracker_end(tracker); event++)
        if (holds(member, event) && event->lane->given_ms <= hand->since_ms)
            take_back(member, event);
    hand->since_ms = now_ms;
    member->timed_out_ms = now_ms;
    return STATUS_OK;
}

void answers_give_up(struct consumer *member)
{
    struct tracker *tracker = &member->group->tracker;
    for (struct tracked *event = tracker_begin(tracker); member->hand.event_count > 0; event++)
        if (holds(member, event))
            tracker_take_back(tracker, event);

    /* It may have stored personal data after the others had purged it. */
    uint64_t passed = member_erasures_passed(member);
    for (struct consumer *other = member->group->members; other != NULL; other = other->next)
        other->erasures_sent = smaller(other->erasures_sent, passed);
}

uint64_t member_erasures_passed(const struct consumer *member)
{
    uint64_t passed = member->erasures_sent;
    for (size_t i = 0; i < BUFFER_COUNT(&member->open_erasures, uint64_t); i++)
        passed = smaller(passed, BUFFER_ITEMS(&member->open_erasures, uint64_t)[i] - 1);
    return passed;
}
