/* Each call has a completion queue of its own, which the calling thread waits on. So the library
 * has no thread or lock, and a call's operations go to gRPC in as few batches as its shape allows.
 */
#include "clients/c/call.h"

#include <grpc/byte_buffer_reader.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/internal.h"

enum {
    UNPACKED_MAX_BYTES = 512 * 1024 * 1024,
    MAX_OPERATIONS = 6
};

struct quipu_call {
    const struct quipu *client;
    struct quipu_method method;
    grpc_completion_queue *queue;
    grpc_call *handle; /* NULL if the server could not be reached */

    grpc_op planned[MAX_OPERATIONS];
    size_t planned_count;
    grpc_byte_buffer *outgoing;
    grpc_byte_buffer *incoming;
    struct buffer received; /* the latest response */
    struct arena arena;     /* the same of a stream, unpacked */

    bool has_headers;
    bool is_receiving; /* a receive is under way, with `&incoming` as its tag */
    bool has_ended;
    bool is_malformed;
    atomic_bool is_cancelled;
    grpc_metadata_array headers;
    grpc_metadata_array trailers;
    grpc_status_code code;
    grpc_slice detail;
};

static grpc_op *plan(struct quipu_call *call, grpc_op_type type)
{
    grpc_op *operation = &call->planned[call->planned_count++];
    *operation = (grpc_op){.op = type};
    return operation;
}

static grpc_slice encode(const void *message)
{
    grpc_slice bytes = grpc_slice_malloc(protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, GRPC_SLICE_START_PTR(bytes));
    return bytes;
}

static void plan_send(struct quipu_call *call, grpc_slice bytes)
{
    call->outgoing = grpc_raw_byte_buffer_create(&bytes, 1);
    grpc_slice_unref(bytes);
    plan(call, GRPC_OP_SEND_MESSAGE)->data.send_message.send_message = call->outgoing;
}

static void plan_receive(struct quipu_call *call)
{
    if (!call->has_headers)
        plan(call, GRPC_OP_RECV_INITIAL_METADATA)
            ->data.recv_initial_metadata.recv_initial_metadata = &call->headers;
    call->has_headers = true;
    plan(call, GRPC_OP_RECV_MESSAGE)->data.recv_message.recv_message = &call->incoming;
}

static void plan_status(struct quipu_call *call)
{
    grpc_op *operation = plan(call, GRPC_OP_RECV_STATUS_ON_CLIENT);
    operation->data.recv_status_on_client.trailing_metadata = &call->trailers;
    operation->data.recv_status_on_client.status = &call->code;
    operation->data.recv_status_on_client.status_details = &call->detail;
}

/* Starts what was planned. False if there is nothing to wait for. */
static bool begin(struct quipu_call *call, void *tag)
{
    size_t count = call->planned_count;
    call->planned_count = 0;
    if (call->handle == NULL)
        return false;
    if (grpc_call_start_batch(call->handle, call->planned, count, tag, NULL) != GRPC_CALL_OK)
        abort();
    return true;
}

/* Does what was planned, and waits for it. A failure shows in the call's status. */
static void perform(struct quipu_call *call)
{
    if (begin(call, call))
        quipu_await(call->queue, call);
    grpc_byte_buffer_destroy(call->outgoing);
    call->outgoing = NULL;
}

/* Connecting first tells a server that was never reached from one that may have acted. */
static struct quipu_call *create(struct quipu *client, struct quipu_method method,
                                 grpc_slice request, int64_t timeout_ms)
{
    struct quipu_call *call = memory_new(1, sizeof *call);
    call->client = client;
    call->method = method;
    call->queue = grpc_completion_queue_create_for_pluck(NULL);
    grpc_channel *channel = method.retries ? client->retrying : client->plain;
    if (channel != NULL && quipu_connect(channel, call->queue))
        call->handle = grpc_channel_create_call(
            channel, NULL, GRPC_PROPAGATE_DEFAULTS, call->queue,
            grpc_slice_from_static_string(method.path), NULL,
            timeout_ms > 0 ? quipu_deadline(timeout_ms) : gpr_inf_future(GPR_CLOCK_MONOTONIC),
            NULL);
    grpc_op *headers = plan(call, GRPC_OP_SEND_INITIAL_METADATA);
    headers->data.send_initial_metadata.metadata = &client->authorization;
    headers->data.send_initial_metadata.count = !GRPC_SLICE_IS_EMPTY(client->authorization.value);
    plan_send(call, request);
    if (!method.is_two_way)
        plan(call, GRPC_OP_SEND_CLOSE_FROM_CLIENT);
    return call;
}

static void destroy(struct quipu_call *call)
{
    if (call->handle != NULL)
        grpc_call_unref(call->handle);
    grpc_completion_queue_destroy(call->queue);
    grpc_metadata_array_destroy(&call->headers);
    grpc_metadata_array_destroy(&call->trailers);
    grpc_slice_unref(call->detail);
    arena_free(&call->arena);
    buffer_free(&call->received);
    free(call);
}

/* False if no message came. */
static bool take_incoming(struct quipu_call *call, struct span *bytes)
{
    if (call->incoming == NULL)
        return false;
    grpc_byte_buffer_reader reader;
    call->received.size = 0;
    call->is_malformed = !grpc_byte_buffer_reader_init(&reader, call->incoming);
    if (!call->is_malformed) {
        for (grpc_slice *slice; grpc_byte_buffer_reader_peek(&reader, &slice);)
            buffer_add(&call->received, quipu_slice_span(slice));
        grpc_byte_buffer_reader_destroy(&reader);
    }
    grpc_byte_buffer_destroy(call->incoming);
    call->incoming = NULL;
    *bytes = buffer_span(&call->received);
    return !call->is_malformed;
}

static void *unpack(struct quipu_call *call, struct span bytes, struct arena *arena)
{
    void *message =
        message_unpack(call->method.response, bytes, arena, arena->size + UNPACKED_MAX_BYTES);
    call->is_malformed = message == NULL;
    return message;
}

/* For an end that the server did not explain. */
static enum status describe_break(const struct quipu_call *call, struct error *error)
{
    const char *address = call->client->address;
    struct span detail =
        call->is_malformed ? span_text("its answer is malformed") : quipu_slice_span(&call->detail);
    if (call->code == GRPC_STATUS_UNIMPLEMENTED)
        return error_set(error, STATUS_UNKNOWN_METHOD, "the server at %s has no method %s", address,
                         call->method.path);
    if (call->code == GRPC_STATUS_UNAUTHENTICATED)
        return error_set(error, STATUS_UNAUTHENTICATED, "%.*s", SPAN_ARGS(detail));
    if (call->code == GRPC_STATUS_PERMISSION_DENIED)
        return error_set(error, STATUS_FORBIDDEN, "%.*s", SPAN_ARGS(detail));
    if (call->code == GRPC_STATUS_RESOURCE_EXHAUSTED)
        return error_set(error, STATUS_INVALID, "the call is too large: %.*s", SPAN_ARGS(detail));
    if (call->method.writes)
        return error_set(error, STATUS_OUTCOME_UNKNOWN,
                         "no answer from the server at %s (%.*s): the write may have been stored",
                         address, SPAN_ARGS(detail));
    bool is_away = call->code == GRPC_STATUS_UNAVAILABLE || call->code == GRPC_STATUS_CANCELLED ||
                   call->code == GRPC_STATUS_DEADLINE_EXCEEDED;
    return error_set(error, is_away && !call->is_malformed ? STATUS_UNAVAILABLE : STATUS_SYSTEM,
                     "the call to the server at %s broke off (%.*s)", address, SPAN_ARGS(detail));
}

static enum status describe_no_connection(const struct quipu *client, struct error *error)
{
    if (client->fault.status != STATUS_OK) {
        *error = client->fault;
        return error->status;
    }
    return error_set(error, STATUS_UNAVAILABLE,
                     "cannot reach a server at %s: is quipud running there%s?", client->address,
                     client->uses_tls ? " with TLS, is its certificate for that name and from this "
                                        "authority, and does it want one of the client"
                                      : ", without TLS");
}

static enum status outcome(const struct quipu_call *call, struct error *error)
{
    if (call->handle == NULL)
        return describe_no_connection(call->client, error);
    if (call->code == GRPC_STATUS_OK && !call->is_malformed)
        return STATUS_OK;
    if (quipu_error_from_trailers(&call->trailers, error))
        return error->status;
    return describe_break(call, error);
}

enum status quipu_unary(struct quipu *client, struct quipu_method method, const void *request,
                        struct arena *arena, void *response, struct error *error)
{
    struct quipu_call *call = create(client, method, encode(request), client->timeout_ms);
    return quipu_unary_finish(call, arena, response, error);
}

struct quipu_call *quipu_unary_start_encoded(struct quipu *client, struct quipu_method method,
                                             grpc_slice request)
{
    struct quipu_call *call = create(client, method, request, client->timeout_ms);
    perform(call);
    return call;
}

struct quipu_call *quipu_unary_start(struct quipu *client, struct quipu_method method,
                                     const void *request)
{
    return quipu_unary_start_encoded(client, method, encode(request));
}

enum status quipu_unary_finish(struct quipu_call *call, struct arena *arena, void *response,
                               struct error *error)
{
    plan_receive(call);
    plan_status(call);
    perform(call);
    struct span bytes;
    void *message = take_incoming(call, &bytes) ? unpack(call, bytes, arena) : NULL;
    call->is_malformed = message == NULL && call->code == GRPC_STATUS_OK;
    enum status status = outcome(call, error);
    if (status != STATUS_OK)
        message = NULL;
    memcpy(response, (const void *)&message, sizeof message);
    destroy(call);
    return status;
}

struct quipu_call *quipu_stream_start(struct quipu *client, struct quipu_method method,
                                      const void *request)
{
    struct quipu_call *call = create(client, method, encode(request), 0);
    perform(call);
    return call;
}

void quipu_stream_send(struct quipu_call *call, const void *request)
{
    plan_send(call, encode(request));
    perform(call);
}

void quipu_stream_close(struct quipu_call *call)
{
    plan(call, GRPC_OP_SEND_CLOSE_FROM_CLIENT);
    perform(call);
}

/* True once `incoming` holds a response, or there will be none. */
static bool receive(struct quipu_call *call, gpr_timespec deadline)
{
    void *tag = (void *)&call->incoming;
    if (!call->is_receiving) {
        if (call->incoming != NULL || call->has_ended || call->is_malformed)
            return true;
        plan_receive(call);
        call->is_receiving = begin(call, tag);
    }
    if (call->is_receiving &&
        grpc_completion_queue_pluck(call->queue, tag, deadline, NULL).type == GRPC_QUEUE_TIMEOUT)
        return false;
    call->is_receiving = false;
    call->has_ended = call->incoming == NULL;
    return true;
}

bool quipu_stream_wait(struct quipu_call *call, int64_t timeout_ms)
{
    return receive(call, quipu_deadline(timeout_ms));
}

bool quipu_stream_next_encoded(struct quipu_call *call, struct span *response)
{
    return receive(call, gpr_inf_future(GPR_CLOCK_MONOTONIC)) && take_incoming(call, response);
}

const void *quipu_stream_next(struct quipu_call *call)
{
    struct span bytes;
    arena_reset(&call->arena);
    return quipu_stream_next_encoded(call, &bytes) ? unpack(call, bytes, &call->arena) : NULL;
}

void quipu_stream_cancel(struct quipu_call *call)
{
    call->is_cancelled = true;
    if (call->handle != NULL)
        grpc_call_cancel(call->handle, NULL);
}

enum status quipu_stream_finish(struct quipu_call *call, struct error *error)
{
    if (!call->has_ended)
        quipu_stream_cancel(call);
    if (call->is_receiving)
        quipu_await(call->queue, (void *)&call->incoming);
    grpc_byte_buffer_destroy(call->incoming);
    plan_status(call);
    perform(call);
    bool was_left = call->is_cancelled && !call->is_malformed && call->handle != NULL;
    enum status status = was_left ? STATUS_OK : outcome(call, error);
    destroy(call);
    return status;
}
