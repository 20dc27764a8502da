/* A member's feed. Each round takes its answers, chooses its next response, and makes both durable
 * with one sync before the response goes out. */
#include "base/memory.h"
#include "base/message.h"
#include "store/groups/groups.h"
#include "store/groups/member.h"
#include "store/groups/roster.h"
#include "store/parts.h"

struct round {
    struct consumer *member;
    struct group *group;
    int64_t now_ms;
    struct response response;
    struct error refusal; /* of a request; its status is STATUS_OK if there is none */
    bool has_more;
    bool is_caught_up;
};

static enum status join(struct consumer *member, struct error *error)
{
    struct span requests = member->feed.requests;
    struct span first = {0};
    void *decoded;
    wire_read_bytes(&requests, &first);
    TRY(message_decode(&quipu__v1__consume_request__descriptor, first, &member->arena, &decoded,
                       error));
    const Quipu__V1__ConsumeRequest *request = decoded;
    if (request->join == NULL)
        return error_invalid(error, "join", "must be in the first request");
    if (request->n_acks + request->n_fails + request->n_parks + request->n_erasure_acks > 0)
        return error_invalid(error, "join",
                             "cannot come with answers, as nothing is delivered yet");
    return member_join(member, request->join, error) ? error_within(error, "join") : STATUS_OK;
}

static enum status check_request(struct consumer *member, struct span bytes, struct arena *arena,
                                 void **request, struct error *error)
{
    TRY(message_decode(&quipu__v1__consume_request__descriptor, bytes, arena, request, error));
    if (member->confirmed > 0 && ((Quipu__V1__ConsumeRequest *)*request)->join != NULL)
        return error_invalid(error, "join", "may be in the first request only");
    return answers_check(member, *request, error);
}

static enum status take_requests(struct round *round, struct error *error)
{
    struct consumer *member = round->member;
    struct arena arena = {0};
    enum status status = STATUS_OK;
    void *request;
    for (struct span bytes;
         status == STATUS_OK && wire_read_bytes(&member->feed.requests, &bytes) &&
         check_request(member, bytes, &arena, &request, &round->refusal) == STATUS_OK;
         arena_reset(&arena)) {
        status = answers_apply(member, request, round->now_ms, error);
        member->confirmed++;
    }
    arena_free(&arena);
    return status;
}

static void pass_erasures(struct group *group)
{
    uint64_t passed = UINT64_MAX;
    for (const struct consumer *member = group->members; member != NULL; member = member->next)
        passed = smaller(passed, member_erasures_passed(member));
    group->is_unsaved |= passed != group->progress.erasures_passed;
    group->progress.erasures_passed = passed;
}

static enum status deliver(struct round *round, struct error *error)
{
    /* Erasures first: an event that is read after one no longer shows what it erased. */
    TRY(deliver_erasures(round->member, &round->response.rest, &round->has_more, error));
    if (!round->has_more)
        TRY(deliver_events(round->member, round->now_ms, &round->response, &round->has_more,
                           error));
    return STATUS_OK;
}

static bool is_caught_up(const struct group *group, uint64_t head)
{
    return group->tracker.count == 0 && group->progress.behind_count == 0 &&
           group->progress.frontier >= head;
}

/* What another member would be woken for. The end of a back-off is not among it: whoever set that
 * last is due then. */
struct outlook {
    size_t count, ready_count, member_count, capacity;
    uint64_t frontier, behind_count;
};

static struct outlook outlook_of(const struct consumer *member)
{
    const struct group *group = member->group;
    return (struct outlook){group->tracker.count,     group->tracker.ready_count,
                            group->member_count,      member->capacity,
                            group->progress.frontier, group->progress.behind_count};
}

static enum status work(struct round *round, struct error *error)
{
    struct consumer *member = round->member;
    struct group *group = round->group;
    struct feed *feed = &member->feed;
    uint64_t head = log_head(member->store->log).position;
    struct outlook before = outlook_of(member);

    for (struct consumer *left; (left = roster_take_dropped(group)) != NULL; member_free(left))
        answers_give_up(left);
    TRY(take_requests(round, error));
    bool stays = round->refusal.status == STATUS_OK && !feed->requests_have_ended;
    if (stays && answers_due_ms(member) <= round->now_ms)
        TRY(answers_time_out(member, round->now_ms, error));
    tracker_resume(&group->tracker, round->now_ms);
    feed->due_ms = INT64_MAX;
    deliver_set_capacity(member, round->now_ms);
    if (stays && !feed->is_blocked)
        TRY(deliver(round, error));
    pass_erasures(group);
    TRY(group_save(group, error));

    round->is_caught_up = is_caught_up(group, head);
    struct outlook after = outlook_of(member);
    if (memcmp(&before, &after, sizeof before) != 0)
        roster_wake(group, member, round->is_caught_up ? WAKE_ALL : WAKE_THOSE_WITH_ROOM);
    member->shown_unanswered = (uint32_t)member->hand.event_count;
    member_be_due_by(member, answers_due_ms(member));
    if (group->tracker.next_resume_ms != 0)
        member_be_due_by(member, group->tracker.next_resume_ms);
    return STATUS_OK;
}

static enum status work_under_lock(struct round *round, struct error *error)
{
    struct group *group = round->group;
    pthread_mutex_lock(&group->lock);
    round->now_ms = monotonic_ms();
    if (group->retirement.status == STATUS_OK && work(round, error) != STATUS_OK)
        roster_retire(group, error);
    enum status status = group->retirement.status;
    if (status != STATUS_OK)
        *error = group->retirement;
    pthread_mutex_unlock(&group->lock);
    return status;
}

static void finish_response(const struct round *round, struct buffer *response)
{
    struct consumer *member = round->member;
    if (response->size > 0 || member->told_confirmed != member->confirmed ||
        (round->is_caught_up && !member->told_caught_up) ||
        round->now_ms >= member->heartbeat_due_ms) {
        Quipu__V1__ConsumeResponse rest = QUIPU__V1__CONSUME_RESPONSE__INIT;
        rest.confirmed = member->told_confirmed = member->confirmed;
        rest.caught_up = member->told_caught_up = round->is_caught_up;
        message_pack(&rest, response);
        member->heartbeat_due_ms = round->now_ms + member->heartbeat_ms;
    }
    member_be_due_by(member, member->heartbeat_due_ms);
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct consumer *member = (struct consumer *)feed;
    if (member->group == NULL)
        TRY(join(member, error));
    uint64_t confirmed = member->confirmed;
    struct round round = {.member = member, .group = member->group, .response.events = response};
    enum status status = work_under_lock(&round, error);
    buffer_add(response, buffer_span(&round.response.rest));
    buffer_free(&round.response.rest);
    TRY(status);
    if (member->confirmed != confirmed || response->size > 0)
        TRY(db_sync(log_db(member->store->log), error));
    if (round.refusal.status != STATUS_OK) {
        *error = round.refusal;
        return error->status;
    }

    if (feed->requests_have_ended)
        feed->state = FEED_ENDED;
    else
        feed->state = round.has_more || feed->is_blocked ? FEED_MORE : FEED_WAITING;
    if (!feed->requests_have_ended && !feed->is_blocked)
        finish_response(&round, response);
    return STATUS_OK;
}

static void end(struct feed *feed)
{
    struct consumer *member = (struct consumer *)feed;
    if (member->watch != NULL)
        watch_stop(member->watch);
    if (member->group != NULL)
        roster_drop(member);
    else
        member_free(member);
}

struct feed *consume_feed(struct store *store, const struct caller *caller)
{
    struct consumer *member = memory_new(1, sizeof *member);
    member->feed = (struct feed){.next = next, .close = end, .waits_for_room = true};
    member->store = store;
    member->caller = caller;
    return &member->feed;
}
