/* A subscription is a cursor whose window is stretched to the head before each batch. Catching up
 * and following are the same loop, and nothing is buffered for it. */
#include "base/budget.h"
#include "base/message.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/read/batch.h"
#include "store/read/bounds.h"
#include "store/read/checkpoint.h"
#include "store/read/read.h"

struct subscription {
    struct feed feed;
    struct store *store;
    const struct caller *caller;
    const Quipu__V1__SubscribeRequest *request;
    struct arena *arena;
    struct start start;
    struct cursor cursor;
    struct watch *watch; /* NULL until it has started */
    uint32_t heartbeat_ms;
    bool said_caught_up;
};

static enum status check(const Quipu__V1__SubscribeRequest *request, struct error *error)
{
    bool has_position = request->after_position > 0 || request->after_checkpoint[0] != '\0';
    if (has_position + (request->after_version > 0) + (request->from_now != 0) > 1)
        return error_invalid(error, request->from_now ? "from_now" : "after_version",
                             "cannot be set together with another start");
    return STATUS_OK;
}

static enum status start(struct subscription *subscription, struct error *error)
{
    const Quipu__V1__SubscribeRequest *request = subscription->request;
    struct start *start = &subscription->start;
    struct start_request from = {request->stream, request->query, request->after_position,
                                 request->after_checkpoint, request->after_version};
    TRY(check(request, error));
    TRY(bounds_heartbeat(request->heartbeat_ms, &subscription->heartbeat_ms, error));
    TRY(bounds_start(subscription->store, subscription->caller, &from, subscription->arena, start,
                     error));

    uint64_t after = request->from_now ? start->head.position : start->after;
    subscription->cursor = cursor_over(subscription->store, subscription->caller, &start->query,
                                       (struct window){after, after});
    struct query erasures = erasures_query(subscription->store, subscription->arena);
    cursor_add_erasures(&subscription->cursor, &erasures, subscription->arena);
    struct shape *shape = &subscription->cursor.shape;
    *shape =
        (struct shape){.audience.withhold = request->withhold_personal, .is_raw = request->raw};
    TRY(shape_set_caps(shape, request->max_versions, request->n_max_versions, subscription->arena,
                       error));
    subscription->watch =
        watch_start(log_watches(subscription->store->log), subscription->cursor.scan.query,
                    subscription->feed.wake, subscription->feed.context);
    return STATUS_OK;
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct subscription *subscription = (struct subscription *)feed;
    struct cursor *cursor = &subscription->cursor;
    bool is_first = subscription->watch == NULL;
    if (is_first)
        TRY(start(subscription, error));
    watch_answer_wakes(subscription->watch);

    /* The watch is in place by now, so a commit is either in this head or brings a wake. */
    struct head head = log_head(subscription->store->log);
    cursor->scan.window.to = head.position;
    struct batch batch;
    TRY(batch_fill(cursor, response, &batch, error));
    /* Once it has begun, a subscription waits for room instead. */
    if (is_first)
        TRY(budget_admit_response(response, error));
    bool caught_up = cursor_is_done(cursor);
    watch_note_position(subscription->watch, cursor->scan.window.after, caught_up);
    feed->state = caught_up ? FEED_WAITING : FEED_MORE;

    int64_t now_ms = monotonic_ms();
    bool has_news = batch.count > 0 || (caught_up && !subscription->said_caught_up);
    if (!has_news && now_ms < feed->due_ms)
        return STATUS_OK;
    feed->due_ms = now_ms + subscription->heartbeat_ms;
    subscription->said_caught_up = caught_up;

    char checkpoint[CHECKPOINT_TEXT_BYTES];
    Quipu__V1__SubscribeResponse rest = QUIPU__V1__SUBSCRIBE_RESPONSE__INIT;
    rest.head = head.position;
    rest.position = cursor->scan.window.after;
    rest.checkpoint = checkpoint;
    rest.caught_up = caught_up;
    rest.append_continues = batch.append_continues;
    TRY(checkpoint_at(subscription->store->log, rest.position, &head, checkpoint, error));
    message_pack(&rest, response);
    return STATUS_OK;
}

static void end(struct feed *feed)
{
    struct subscription *subscription = (struct subscription *)feed;
    if (subscription->watch != NULL)
        watch_stop(subscription->watch);
}

struct feed *subscribe_feed(struct store *store, const struct caller *caller,
                            const Quipu__V1__SubscribeRequest *request, struct arena *arena)
{
    struct subscription *subscription = arena_allocate(arena, sizeof *subscription);
    *subscription =
        (struct subscription){.feed = {.next = next, .close = end, .waits_for_room = true},
                              .store = store,
                              .caller = caller,
                              .request = request,
                              .arena = arena};
    return &subscription->feed;
}
