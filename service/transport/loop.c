#include "service/transport/loop.h"

#include <sched.h>

#include "base/thread.h"

/* Enough offers that a burst of calls need not wait for the loop. */
enum {
    OPEN_OFFERS = 128
};

/* Timers are rounded up to this, so that many of them cost one walk over the calls. */
enum {
    TIMER_STEP_MS = 20
};

/* Nothing can wake a loop as a whole, so one with calls looks for changed tokens this often. */
enum {
    GATE_POLL_MS = 200
};

/* Waking a loop costs more than a small call does. So each completion earns it one more look at the
 * queue before it sleeps, which keeps a busy loop awake and costs a quiet one next to nothing. */
enum {
    MOST_EARNED_LOOKS = 256
};

static void offer(struct loop *loop);

/* gRPC turns every offer down when the server starts to shut down. */
static void begin_stopping(struct loop *loop)
{
    if (loop->stopping)
        return;
    loop->stopping = true;
    for (struct call *call = loop->calls; call != NULL; call = call->next)
        call_notify(call);
}

static void on_accepted(struct call *call, bool ok)
{
    struct loop *loop = call->loop;
    if (!ok) {
        begin_stopping(loop);
        return;
    }
    if (!loop->stopping)
        offer(loop);
    call_begin(call);
}

static void offer(struct loop *loop)
{
    struct call *call = call_new(loop);
    call->accepted = (struct operation){call, on_accepted};
    call->under_way++;
    pthread_mutex_lock(&loop->offer_lock);
    grpc_call_error outcome =
        grpc_server_request_call(loop->server, &call->grpc, &call->details, &call->metadata,
                                 loop->queue, loop->queue, &call->accepted);
    pthread_mutex_unlock(&loop->offer_lock);
    if (outcome != GRPC_CALL_OK) {
        call->under_way--;
        call_free_if_done(call);
    }
}

static void expect_timer(struct loop *loop, int64_t due_ms)
{
    due_ms += TIMER_STEP_MS - due_ms % TIMER_STEP_MS;
    if (loop->next_timer_ms == 0 || due_ms < loop->next_timer_ms)
        loop->next_timer_ms = due_ms;
}

void call_set_timer(struct call *call, int64_t due_ms)
{
    call->timer_ms = due_ms;
    expect_timer(call->loop, due_ms);
}

void call_set_send_deadline(struct call *call, int64_t due_ms)
{
    call->send_due_ms = due_ms;
    expect_timer(call->loop, due_ms);
}

static void fire_timers(struct loop *loop, int64_t now_ms)
{
    loop->next_timer_ms = 0;
    for (struct call *call = loop->calls; call != NULL; call = call->next) {
        if (call->send_due_ms > now_ms) {
            expect_timer(loop, call->send_due_ms);
        } else if (call->send_due_ms > 0) {
            call->send_due_ms = 0;
            grpc_call_cancel_with_status(call->grpc, GRPC_STATUS_UNAVAILABLE,
                                         "a response was left unread while memory was short", NULL);
        }
        if (call->timer_ms > now_ms) {
            expect_timer(loop, call->timer_ms);
        } else if (call->timer_ms > 0) {
            call->timer_ms = 0;
            call_on_timer(call);
        }
    }
}

static void check_passes(struct loop *loop)
{
    uint64_t edition = gate_edition(loop->service->gate);
    if (edition == loop->gate_edition)
        return;
    loop->gate_edition = edition;
    for (struct call *call = loop->calls; call != NULL; call = call->next)
        call_check_pass(call);
}

/* Fires the timers that are due, and returns how long the loop may sleep. */
static gpr_timespec tend_timers(struct loop *loop)
{
    bool polls = loop->service->gate != NULL && loop->calls != NULL;
    int64_t now_ms = polls || loop->next_timer_ms > 0 ? monotonic_ms() : 0;
    if (loop->next_timer_ms > 0 && loop->next_timer_ms <= now_ms)
        fire_timers(loop, now_ms);
    if (polls)
        expect_timer(loop, now_ms + GATE_POLL_MS);
    if (loop->next_timer_ms == 0)
        return gpr_inf_future(GPR_CLOCK_MONOTONIC);
    return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                        gpr_time_from_millis(loop->next_timer_ms - now_ms, GPR_TIMESPAN));
}

static grpc_event next_event(struct loop *loop)
{
    gpr_timespec deadline = tend_timers(loop);
    for (; loop->earned_looks > 0 &&
           (loop->next_timer_ms == 0 || monotonic_ms() < loop->next_timer_ms);
         loop->earned_looks--) {
        grpc_event event =
            grpc_completion_queue_next(loop->queue, gpr_inf_past(GPR_CLOCK_MONOTONIC), NULL);
        if (event.type != GRPC_QUEUE_TIMEOUT)
            return event;
        sched_yield();
    }
    return grpc_completion_queue_next(loop->queue, deadline, NULL);
}

static void *run(void *context)
{
    struct loop *loop = context;
    for (int i = 0; i < OPEN_OFFERS; i++)
        offer(loop);
    for (;;) {
        grpc_event event = next_event(loop);
        if (event.type == GRPC_QUEUE_SHUTDOWN)
            return NULL;
        check_passes(loop);
        if (event.type != GRPC_OP_COMPLETE)
            continue;
        loop->earned_looks = smaller(loop->earned_looks + 1, MOST_EARNED_LOOKS);
        struct operation *operation = event.tag;
        THREAD_TAKES(operation);
        struct call *call = operation->call;
        if (operation != &call->woken)
            call->under_way--;
        operation->done(call, event.success);
        call_free_if_done(call);
    }
}

void loop_start(struct loop *loop)
{
    loop->thread = thread_start("loop", run, loop);
}
