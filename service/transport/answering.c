#include "service/transport/answering.h"

#include "base/message.h"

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

struct streaming {
    struct feed *feed;
    struct buffer response;
    bool waits_for_send; /* it was produced while the one before was being sent */
    enum status status;
    struct error error;
};

static void deliver(struct call *call);
static void pump(struct call *call);

static void produce(struct call *call)
{
    struct streaming *streaming = call_state(call);
    struct feed *feed = streaming->feed;
    streaming->status = feed->next(feed, &streaming->response, &streaming->error);
}

static void send_and_go_on(struct call *call)
{
    struct streaming *streaming = call_state(call);
    struct buffer response = streaming->response;
    streaming->response = (struct buffer){0};
    /* First, as much of a send is done on this thread. */
    if (streaming->feed->runs_ahead && call_is_open(call) && !call_is_stopping(call))
        call_offload(call, produce, deliver);
    call_send(call, &response);
}

static void deliver(struct call *call)
{
    struct streaming *streaming = call_state(call);
    bool ended = streaming->feed->state == FEED_ENDED;
    streaming->waits_for_send = call_is_sending(call);
    if (streaming->waits_for_send)
        call_end_if_stopping(call);
    else if (streaming->status != STATUS_OK)
        call_fail(call, &streaming->error);
    else if (streaming->response.size > 0 && ended)
        call_send_last(call, &streaming->response);
    else if (streaming->response.size > 0)
        send_and_go_on(call);
    else if (ended)
        call_succeed(call);
    else
        pump(call);
}

static void pump(struct call *call)
{
    const struct streaming *streaming = call_state(call);
    const struct feed *feed = streaming->feed;
    if (!call_is_open(call) || call_is_suspended(call) || call_end_if_stopping(call) ||
        call_is_sending(call))
        return;
    if (streaming->waits_for_send)
        deliver(call);
    else if (call_take_wake(call) || feed->state == FEED_MORE || feed->due_ms <= monotonic_ms())
        call_offload(call, produce, deliver);
    else
        call_set_timer(call, feed->due_ms);
}

static void close_feed(struct call *call)
{
    struct streaming *streaming = call_state(call);
    if (streaming->feed->close != NULL)
        streaming->feed->close(streaming->feed);
    buffer_free(&streaming->response);
}

void answer_with_feed(struct call *call, struct feed *feed)
{
    struct streaming *streaming = arena_allocate(call_arena(call), sizeof *streaming);
    streaming->feed = feed;
    streaming->response = (struct buffer){0};
    streaming->waits_for_send = false;
    feed->wake = call_wake;
    feed->context = call;
    call_attach(call, streaming, pump, close_feed);
    if (!feed->starts_quickly) {
        pump(call);
        return;
    }
    /* The trip to the pool and back would take longer than the work. */
    produce(call);
    deliver(call);
}
