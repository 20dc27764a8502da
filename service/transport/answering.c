#include "service/transport/answering.h"

#include "base/budget.h"
#include "base/message.h"
#include "base/wire.h"

struct unary {
    answer_fn *work;
    const void *request;
    void *response;
    enum status status;
    struct error error;
};

static void work_once(struct call *call)
{
    struct unary *unary = call_state(call);
    unary->status = unary->work(call, unary->request, unary->response, &unary->error);
}

static void reply_once(struct call *call)
{
    struct unary *unary = call_state(call);
    if (unary->status == STATUS_OK)
        call_reply(call, unary->response);
    else
        call_fail(call, &unary->error);
}

void answer_once(struct call *call, const void *request, const ProtobufCMessageDescriptor *response,
                 answer_fn *work)
{
    struct unary *unary = arena_allocate(call_arena(call), sizeof *unary);
    unary->work = work;
    unary->request = request;
    unary->response = message_new(response, call_arena(call));
    call_attach(call, unary, NULL, NULL);
    call_offload(call, work_once, reply_once);
}

/* A client that is this far ahead of its feed has to wait. */
enum {
    INBOX_BYTES = 256 * 1024
};

enum {
    ROOM_POLL_MS = 20
};

struct streaming {
    struct feed *feed;
    struct buffer response;
    size_t built_bytes;  /* of that, as the budget counts them */
    bool is_put_off;     /* the feed was due, but there was no room */
    bool waits_for_send; /* it was produced while the one before was being sent */
    enum status status;
    struct error error;

    bool is_two_way;
    struct buffer inbox;  /* the requests that the feed has not seen */
    struct buffer handed; /* those that it is working on */
    bool is_inbox_full;
    bool has_last_request;
};

static void deliver(struct call *call);
static void pump(struct call *call);

static void produce(struct call *call)
{
    struct streaming *streaming = call_state(call);
    struct feed *feed = streaming->feed;
    streaming->is_put_off = feed->waits_for_room && !budget_has_room();
    if (streaming->is_put_off)
        return;
    streaming->status = feed->next(feed, &streaming->response, &streaming->error);
    budget_count_built(&streaming->built_bytes, streaming->response.size);
}

static struct buffer take_response(struct streaming *streaming)
{
    struct buffer response = streaming->response;
    streaming->response = (struct buffer){0};
    budget_count_built(&streaming->built_bytes, 0);
    return response;
}

static void send_and_end(struct call *call)
{
    struct buffer response = take_response(call_state(call));
    call_send_last(call, &response);
}

static void send_and_go_on(struct call *call)
{
    struct streaming *streaming = call_state(call);
    struct buffer response = take_response(streaming);
    /* First, as much of a send is done on this thread. */
    if (streaming->feed->runs_ahead && call_is_open(call) && !call_is_stopping(call))
        call_offload(call, produce, deliver);
    call_send(call, &response);
    if (streaming->is_two_way)
        pump(call);
}

static void deliver(struct call *call)
{
    struct streaming *streaming = call_state(call);
    bool ended = streaming->feed->state == FEED_ENDED;
    streaming->waits_for_send = call_is_sending(call) && !streaming->is_two_way;
    if (streaming->waits_for_send)
        call_end_if_stopping(call);
    else if (streaming->status != STATUS_OK)
        call_fail(call, &streaming->error);
    else if (streaming->response.size > 0 && ended)
        send_and_end(call);
    else if (streaming->response.size > 0)
        send_and_go_on(call);
    else if (ended)
        call_succeed(call);
    else
        pump(call);
}

/* True if the feed has news from the client. */
static bool hand_over_requests(struct call *call, struct streaming *streaming)
{
    struct feed *feed = streaming->feed;
    struct buffer emptied = streaming->handed;
    buffer_clear(&emptied);
    streaming->handed = streaming->inbox;
    streaming->inbox = emptied;
    feed->requests = buffer_span(&streaming->handed);
    feed->requests_have_ended = streaming->has_last_request;
    if (streaming->is_inbox_full)
        call_receive(call);
    streaming->is_inbox_full = false;
    return feed->requests.size > 0 || feed->requests_have_ended;
}

static void pump(struct call *call)
{
    struct streaming *streaming = call_state(call);
    struct feed *feed = streaming->feed;
    if (!call_is_open(call) || call_is_suspended(call) || call_end_if_stopping(call))
        return;
    /* A client may answer one response before it reads the next. */
    feed->is_blocked = call_is_sending(call);
    if (feed->is_blocked && !streaming->is_two_way)
        return;
    if (streaming->is_put_off && !budget_has_room()) {
        call_set_timer(call, monotonic_ms() + ROOM_POLL_MS);
        return;
    }
    /* A feed that was put off has yet to see the requests that it was handed. */
    bool has_news =
        streaming->is_put_off || (streaming->is_two_way && hand_over_requests(call, streaming));
    if (streaming->waits_for_send)
        deliver(call);
    else if (call_take_wake(call) || has_news || (feed->state == FEED_MORE && !feed->is_blocked) ||
             feed->due_ms <= monotonic_ms())
        call_offload(call, produce, deliver);
    else if (feed->due_ms < INT64_MAX)
        call_set_timer(call, feed->due_ms);
}

static void close_feed(struct call *call)
{
    struct streaming *streaming = call_state(call);
    if (streaming->feed->close != NULL)
        streaming->feed->close(streaming->feed);
    budget_count_built(&streaming->built_bytes, 0);
    buffer_free(&streaming->response);
    buffer_free(&streaming->inbox);
    buffer_free(&streaming->handed);
}

static struct streaming *attach_feed(struct call *call, struct feed *feed)
{
    struct streaming *streaming = arena_allocate(call_arena(call), sizeof *streaming);
    *streaming = (struct streaming){.feed = feed};
    feed->wake = call_wake;
    feed->context = call;
    call_attach(call, streaming, pump, close_feed);
    return streaming;
}

void answer_with_feed(struct call *call, struct feed *feed)
{
    attach_feed(call, feed);
    if (!feed->starts_quickly) {
        pump(call);
        return;
    }
    /* The trip to the pool and back would take longer than the work. */
    produce(call);
    deliver(call);
}

void answer_two_way(struct call *call, const struct span *request,
                    struct feed *(*start)(struct store *store, const struct caller *caller))
{
    struct streaming *streaming = call_state(call);
    if (streaming == NULL && request == NULL) {
        call_succeed(call);
        return;
    }
    if (streaming == NULL)
        streaming = attach_feed(call, start(call_store(call), call_caller(call)));
    streaming->is_two_way = true;
    streaming->has_last_request = request == NULL;
    if (request != NULL) {
        wire_add_bytes(&streaming->inbox, *request);
        streaming->is_inbox_full = streaming->inbox.size >= INBOX_BYTES;
        if (!streaming->is_inbox_full)
            call_receive(call);
    }
    pump(call);
}
