/* The life of a call: its request comes in, its messages and status go out, and it is freed when no
 * completion can name it any more. */
#include <stdlib.h>
#include <utlist.h>

#include "base/budget.h"
#include "base/failure.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/report.h"
#include "base/thread.h"
#include "service/counters.h"
#include "service/transport/loop.h"

enum {
    REQUEST_MAX_BYTES = 4 * 1024 * 1024
};

/* Health takes no token, so it must not be able to use up the room for all calls. */
enum {
    MAX_OPEN_HEALTH_CALLS = 2000
};

/* How long a client whose token no longer holds has to read what was sent, and so learn why. */
enum {
    OBJECTION_GRACE_MS = 1000
};

/* How long a client has to take a response that is on borrowed memory. */
enum {
    LOAN_MS = 1000
};

const struct error SERVER_STOPPING = {.status = STATUS_UNAVAILABLE,
                                      .message = "the server is stopping"};

static struct span slice_span(const grpc_slice *slice)
{
    return span_of(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
}

static void start_batch(struct call *call, const grpc_op *ops, size_t count,
                        struct operation *operation)
{
    grpc_call *grpc = call->grpc;
    THREAD_GIVES(operation);
    grpc_call_error outcome = grpc_call_start_batch(grpc, ops, count, operation, NULL);
    if (outcome != GRPC_CALL_OK) {
        report(REPORT_ERROR, "gRPC refused a batch: %s", grpc_call_error_to_string(outcome));
        abort();
    }
}

static void start(struct call *call, const grpc_op *ops, size_t count, struct operation *operation)
{
    call->under_way++;
    start_batch(call, ops, count, operation);
}

void call_notify(struct call *call)
{
    if (call->on_change != NULL && !call->ending)
        call->on_change(call);
}

/* Sending */

static size_t add_headers(struct call *call, grpc_op *op)
{
    if (call->sent_headers)
        return 0;
    call->sent_headers = true;
    *op = (grpc_op){.op = GRPC_OP_SEND_INITIAL_METADATA};
    return 1;
}

static size_t add_message(struct call *call, struct buffer *message, grpc_op *op)
{
    if (message == NULL)
        return 0;
    budget_hold_response(message->size);
    if (budget_is_borrowing())
        call_set_send_deadline(call, monotonic_ms() + LOAN_MS);
    grpc_slice slice = grpc_slice_new_with_len(message->data, message->size, budget_free_response);
    *message = (struct buffer){0};
    call->outgoing = grpc_raw_byte_buffer_create(&slice, 1);
    grpc_slice_unref(slice);
    *op = (grpc_op){.op = GRPC_OP_SEND_MESSAGE, .data.send_message.send_message = call->outgoing};
    return 1;
}

static size_t add_close_watch(struct call *call, grpc_op *op)
{
    if (call->watching_close)
        return 0;
    call->watching_close = true;
    *op = (grpc_op){.op = GRPC_OP_RECV_CLOSE_ON_SERVER,
                    .data.recv_close_on_server.cancelled = &call->cancelled};
    return 1;
}

static void send_status(struct call *call, struct buffer *message)
{
    grpc_op ops[4];
    size_t count = add_headers(call, ops);
    count += add_message(call, message, ops + count);
    count += add_close_watch(call, ops + count);

    grpc_op *status = &ops[count++];
    *status = (grpc_op){.op = GRPC_OP_SEND_STATUS_FROM_SERVER};
    grpc_slice text = grpc_empty_slice();
    if (call->failure != NULL) {
        struct span details = failure_details(call->failure, &call->arena);
        text = grpc_slice_from_copied_string(call->failure->message);
        call->trailer.key = grpc_slice_from_static_string("grpc-status-details-bin");
        call->trailer.value =
            grpc_slice_from_copied_buffer((const char *)details.data, details.size);
        status->data.send_status_from_server.status = (grpc_status_code)call->failure->code;
        status->data.send_status_from_server.status_details = &text;
        status->data.send_status_from_server.trailing_metadata = &call->trailer;
        status->data.send_status_from_server.trailing_metadata_count = 1;
    }
    start(call, ops, count, &call->finished);
    grpc_slice_unref(text);
}

static void end(struct call *call, const Quipu__V1__Failure *failure, struct buffer *message)
{
    if (call->ending)
        return;
    call->ending = true;
    call->failure = failure;
    call->status_waits_for_send = call_is_sending(call);
    if (!call->status_waits_for_send)
        send_status(call, message);
}

static void on_sent(struct call *call, bool ok)
{
    grpc_byte_buffer_destroy(call->outgoing);
    call->outgoing = NULL;
    call->send_due_ms = 0;
    if (call->status_waits_for_send) {
        send_status(call, NULL);
    } else if (ok) {
        call_notify(call);
    } else {
        /* Not `call_fail`, as the call may be suspended. */
        call->ending = true;
        grpc_call_cancel_with_status(call->grpc, GRPC_STATUS_UNAVAILABLE, "a send failed", NULL);
    }
}

void call_send(struct call *call, struct buffer *message)
{
    if (!call->ending) {
        grpc_op ops[2];
        size_t count = add_headers(call, ops);
        count += add_message(call, message, ops + count);
        start(call, ops, count, &call->sent);
    }
    buffer_free(message);
}

void call_send_last(struct call *call, struct buffer *message)
{
    end(call, NULL, message);
    buffer_free(message);
}

void call_reply(struct call *call, const void *message)
{
    struct buffer bytes = {0};
    message_pack(message, &bytes);
    call_send_last(call, &bytes);
}

void call_succeed(struct call *call)
{
    end(call, NULL, NULL);
}

void call_fail_with(struct call *call, const Quipu__V1__Failure *failure)
{
    if (failure->code == GRPC_STATUS_DATA_LOSS || failure->code == GRPC_STATUS_INTERNAL)
        report(REPORT_ERROR, "%s: %s", call->method->path, failure->message);
    end(call, failure, NULL);
}

void call_fail(struct call *call, const struct error *error)
{
    call_fail_with(call, failure_of(error, &call->arena));
}

bool call_end_if_stopping(struct call *call)
{
    if (call_is_stopping(call))
        call_fail(call, &SERVER_STOPPING);
    return call_is_stopping(call);
}

/* Receiving */

static struct span gather(const grpc_slice_buffer *slices, struct arena *arena)
{
    struct buffer bytes = arena_buffer(arena, slices->length);
    for (size_t i = 0; i < slices->count; i++)
        buffer_add(&bytes, slice_span(&slices->slices[i]));
    return buffer_span(&bytes);
}

static enum status dispatch_encoded(struct call *call, const grpc_slice_buffer *slices,
                                    struct error *error)
{
    TRY(budget_admit_request(&call->request_bytes, slices->length, error));
    struct arena scratch = {0};
    struct span bytes =
        gather(slices, call->method->kind == METHOD_TWO_WAY ? &scratch : &call->arena);
    call->method->handle(call, &bytes);
    arena_free(&scratch);
    return STATUS_OK;
}

static enum status dispatch(struct call *call, const grpc_slice_buffer *slices, struct error *error)
{
    if (slices->length > REQUEST_MAX_BYTES)
        return error_invalid(error, "request",
                             "is too large: %zu bytes, and the limit is 4 MiB (%d)", slices->length,
                             REQUEST_MAX_BYTES);
    if (call->method->request == NULL)
        return dispatch_encoded(call, slices, error);
    void *request;
    if (message_decode_in_place(call->method->request, gather(slices, &call->arena), &call->arena,
                                &request, error) ||
        budget_admit_request(&call->request_bytes, call->arena.size, error)) {
        /* Now, as the refusal may have to queue. */
        arena_free(&call->arena);
        return error->status;
    }
    call->method->handle(call, request);
    return STATUS_OK;
}

static void on_received(struct call *call, bool ok)
{
    struct error error;
    enum status status = STATUS_OK;
    grpc_byte_buffer *incoming = call->incoming;
    if (incoming != NULL) {
        call->incoming = NULL;
        if (!call->ending)
            status = dispatch(call, &incoming->data.raw.slice_buffer, &error);
        grpc_byte_buffer_destroy(incoming);
    } else if (!ok || call->method->kind != METHOD_TWO_WAY) {
        status = error_invalid(&error, "request", "did not arrive");
    } else if (!call->ending) {
        call->method->handle(call, NULL);
    }
    if (status != STATUS_OK)
        call_fail(call, &error);
}

void call_receive(struct call *call)
{
    if (call->ending)
        return;
    if (call->method->request != NULL)
        arena_reset(&call->arena);
    grpc_op op = {.op = GRPC_OP_RECV_MESSAGE, .data.recv_message.recv_message = &call->incoming};
    start(call, &op, 1, &call->received);
}

/* Access */

static struct span authorization_of(const struct call *call)
{
    for (size_t i = 0; i < call->metadata.count; i++)
        if (span_is(slice_span(&call->metadata.metadata[i].key), "authorization"))
            return slice_span(&call->metadata.metadata[i].value);
    return (struct span){0};
}

static bool is_health(const struct call *call)
{
    return call->method != NULL && call->method->needs == NO_TOKEN;
}

static enum status admit(struct call *call, struct error *error)
{
    if (is_health(call))
        return STATUS_OK;
    return gate_admit(call_service(call)->gate, authorization_of(call), call->method->needs,
                      &call->pass, error);
}

static void expel(struct call *call)
{
    call_fail(call, call->objection);
    call_set_timer(call, monotonic_ms() + OBJECTION_GRACE_MS);
}

void call_check_pass(struct call *call)
{
    /* A unary call that is being worked on may have had its effect, so it gets its answer. A stream
     * that is ending is not spared, as it lasts until its client reads. */
    if (call->objection != NULL || call->method == NULL ||
        (call->method->kind == METHOD_UNARY && (call->ending || call_is_suspended(call))))
        return;
    call->objection = gate_objection(call_service(call)->gate, &call->pass);
    if (call->objection != NULL && !call_is_suspended(call))
        expel(call);
}

void call_on_timer(struct call *call)
{
    /* A client that reads nothing would keep its call, and all that it holds of a group. */
    if (call->objection != NULL && !call_is_suspended(call)) {
        const Quipu__V1__Failure *failure = failure_of(call->objection, &call->arena);
        grpc_call_cancel_with_status(call->grpc, (grpc_status_code)failure->code, failure->message,
                                     NULL);
    } else {
        call_notify(call);
    }
}

/* Other threads. An empty batch is how they reach the loop: it completes at once, on the call's
 * queue, and touches nothing else. */

static void go_on(struct call *call)
{
    call_fn *then = call->then;
    call->then = NULL;
    if (call->objection != NULL)
        expel(call);
    then(call);
}

/* Takes along all that were resumed after `first`, in that order. */
static void on_resumed(struct call *first, bool ok)
{
    (void)ok;
    struct call *others = NULL;
    struct call *next;
    for (struct call *call = atomic_exchange(&first->loop->resumed, NULL); call != first;
         call = next) {
        next = call->next_resumed;
        LL_PREPEND2(others, call, next_resumed);
    }
    go_on(first);
    for (struct call *call = others; call != NULL; call = next) {
        next = call->next_resumed;
        call->under_way--;
        go_on(call);
        call_free_if_done(call);
    }
}

void call_suspend(struct call *call, call_fn *then)
{
    call->then = then;
    call->under_way++;
}

void call_resume(void *context)
{
    struct call *call = context;
    struct call *before = NULL;
    do
        call->next_resumed = before;
    while (!atomic_compare_exchange_weak(&call->loop->resumed, &before, call));
    if (before == NULL)
        start_batch(call, NULL, 0, &call->resumed);
}

static void on_replied(struct call *call, bool ok)
{
    (void)ok;
    call->then = NULL;
    call->ending = true;
}

void call_resume_with_reply(struct call *call, const void *message)
{
    grpc_slice slice = grpc_slice_malloc(protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, GRPC_SLICE_START_PTR(slice));
    call->outgoing = grpc_raw_byte_buffer_create(&slice, 1);
    grpc_slice_unref(slice);
    grpc_op ops[] = {
        [1] = {.op = GRPC_OP_SEND_MESSAGE, .data.send_message.send_message = call->outgoing},
        [3] = {.op = GRPC_OP_SEND_STATUS_FROM_SERVER}};
    add_headers(call, &ops[0]);
    add_close_watch(call, &ops[2]);
    call->resumed.done = on_replied;
    start_batch(call, ops, COUNT_OF(ops), &call->resumed);
}

static void run_work(void *context)
{
    struct call *call = context;
    call->work(call);
    call_resume(call);
}

void call_use_lane(struct call *call, enum lane lane)
{
    call->lane = lane;
}

void call_offload(struct call *call, call_fn *work, call_fn *then)
{
    call_suspend(call, then);
    call->work = work;
    call->job = (struct job){.run = run_work, .context = call};
    pool_submit(call->loop->pools[call->lane], &call->job);
}

static void on_woken(struct call *call, bool ok)
{
    (void)ok;
    call->wake_under_way = false;
    call->was_woken = true;
    call_notify(call);
}

void call_wake(void *context)
{
    struct call *call = context;
    if (!atomic_exchange(&call->wake_under_way, true))
        start_batch(call, NULL, 0, &call->woken);
}

bool call_take_wake(struct call *call)
{
    bool was_woken = call->was_woken;
    call->was_woken = false;
    return was_woken;
}

/* Beginning and end */

static void on_over(struct call *call, bool ok)
{
    (void)ok;
    call->ending = true;
}

struct call *call_new(struct loop *loop)
{
    struct call *call = memory_new(1, sizeof *call);
    call->loop = loop;
    grpc_call_details_init(&call->details);
    grpc_metadata_array_init(&call->metadata);
    call->received = (struct operation){call, on_received};
    call->sent = (struct operation){call, on_sent};
    call->finished = (struct operation){call, on_over};
    call->closed = (struct operation){call, on_over};
    call->resumed = (struct operation){call, on_resumed};
    call->woken = (struct operation){call, on_woken};
    return call;
}

static const struct method *find_method(const struct service *service, grpc_slice path)
{
    for (size_t i = 0; i < service->method_count; i++)
        if (span_is(slice_span(&path), service->methods[i].path))
            return &service->methods[i];
    return NULL;
}

void call_begin(struct call *call)
{
    struct service *service = call_service(call);
    DL_APPEND(call->loop->calls, call);
    call->began_us = monotonic_us();
    uint32_t open_calls = ++service->open_calls;
    call->method = find_method(service, call->details.method);
    uint32_t health_calls = is_health(call) ? ++service->open_health_calls : 0;
    struct error refusal;
    if (call->method == NULL) {
        call_fail(call, &(struct error){.status = STATUS_UNKNOWN_METHOD,
                                        .message = "the server has no such method"});
    } else if (admit(call, &refusal) != STATUS_OK) {
        call_fail(call, &refusal);
    } else if (service->store == NULL && !is_health(call)) {
        call_fail(call, &(struct error){.status = STATUS_UNAVAILABLE,
                                        .message = "the server is starting"});
    } else if (open_calls > budget_max_calls() || health_calls > MAX_OPEN_HEALTH_CALLS) {
        call_fail(call, &(struct error){.status = STATUS_OVERLOADED,
                                        .message = "too many calls are open; try again shortly"});
    } else if (call->method->kind != METHOD_UNARY) {
        grpc_op op;
        start(call, &op, add_close_watch(call, &op), &call->closed);
    }
    call_receive(call);
}

static unsigned final_code(const struct call *call)
{
    if (call->failure != NULL)
        return (unsigned)call->failure->code;
    return call->cancelled ? GRPC_STATUS_CANCELLED : GRPC_STATUS_OK;
}

void call_free_if_done(struct call *call)
{
    if (call->under_way > 0)
        return;
    if (call->on_end != NULL)
        call->on_end(call);
    call->on_end = NULL;
    if (call->wake_under_way)
        return;

    struct service *service = call_service(call);
    bool was_accepted = call->grpc != NULL;
    if (was_accepted) {
        counters_note_call(call->method, final_code(call), call->began_us);
        if (is_health(call))
            service->open_health_calls--;
        DL_DELETE(call->loop->calls, call);
        grpc_call_unref(call->grpc);
    }
    if (call->outgoing != NULL)
        grpc_byte_buffer_destroy(call->outgoing);
    grpc_slice_unref(call->trailer.value);
    grpc_call_details_destroy(&call->details);
    grpc_metadata_array_destroy(&call->metadata);
    budget_release_request(call->request_bytes);
    pass_release(&call->pass);
    arena_free(&call->arena);
    free(call);
    service->open_calls -= was_accepted;
}

/* What handlers ask */

struct service *call_service(const struct call *call)
{
    return call->loop->service;
}

struct store *call_store(const struct call *call)
{
    return call->loop->service->store;
}

const struct caller *call_caller(const struct call *call)
{
    return call->pass.caller;
}

struct arena *call_arena(struct call *call)
{
    return &call->arena;
}

void call_attach(struct call *call, void *state, call_fn *on_change, call_fn *on_end)
{
    call->state = state;
    call->on_change = on_change;
    call->on_end = on_end;
}

void *call_state(const struct call *call)
{
    return call->state;
}

bool call_is_sending(const struct call *call)
{
    return call->outgoing != NULL;
}

bool call_is_open(const struct call *call)
{
    return !call->ending;
}

bool call_is_stopping(const struct call *call)
{
    return call->loop->stopping;
}

bool call_is_suspended(const struct call *call)
{
    return call->then != NULL;
}
