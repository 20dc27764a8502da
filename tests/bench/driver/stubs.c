/* Quipu as a bare stub sees it: a gRPC call for each operation, on one channel and one completion
 * queue. */
#include <err.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "clients/c/events.h"
#include "tests/bench/driver/requests.h"

struct method {
    const char *path;
    void *(*build)(const struct operation *operation, const struct load *load, struct arena *arena);
    void (*take)(struct operation *operation, struct span response, struct arena *arena);
    bool streams;
};

/* It has one batch of gRPC operations under way at a time, and is that batch's tag. */
struct call {
    struct operation *operation;
    grpc_call *handle;
    grpc_byte_buffer *request;
    grpc_byte_buffer *response;
    grpc_metadata_array headers;
    grpc_metadata_array trailers;
    grpc_status_code code;
    grpc_slice details;
    bool ending; /* the batch under way receives the status */
};

struct client {
    const struct load *load;
    const struct method *method;
    grpc_channel *channel;
    grpc_completion_queue *queue;
    void *registration;
    struct call *calls;
    struct arena arena;
    struct buffer bytes;
};

static void *build_append(const struct operation *operation, const struct load *load,
                          struct arena *arena)
{
    return requests_append(operation->targets, load->events, arena);
}

static void *build_batch(const struct operation *operation, const struct load *load,
                         struct arena *arena)
{
    Quipu__V1__AppendBatchRequest *batch =
        message_new(&quipu__v1__append_batch_request__descriptor, arena);
    batch->n_appends = operation->target_count;
    batch->appends = arena_new(arena, batch->n_appends, sizeof(void *));
    for (size_t i = 0; i < batch->n_appends; i++)
        batch->appends[i] = requests_append(&operation->targets[i], load->events, arena);
    return batch;
}

static void *build_read(const struct operation *operation, const struct load *load,
                        struct arena *arena)
{
    Quipu__V1__ReadRequest *request = message_new(&quipu__v1__read_request__descriptor, arena);
    if (load->action != ACTION_REPLAY)
        request->stream = operation->targets->name;
    if (load->action == ACTION_RESUME)
        request->snapshot_kind = "bench";
    return request;
}

static const void *unpack(const ProtobufCMessageDescriptor *type, struct span bytes,
                          struct arena *arena)
{
    const void *response = message_unpack(type, bytes, arena, SIZE_MAX);
    if (response == NULL)
        errx(1, "quipu: a response is not a %s", type->name);
    return response;
}

static void count_appended(struct operation *operation, const Quipu__V1__AppendResponse *append)
{
    if (append->first_position > 0)
        operation->events += append->last_position - append->first_position + 1;
}

static void take_append(struct operation *operation, struct span bytes, struct arena *arena)
{
    count_appended(operation, unpack(&quipu__v1__append_response__descriptor, bytes, arena));
}

static void take_batch(struct operation *operation, struct span bytes, struct arena *arena)
{
    const Quipu__V1__AppendBatchResponse *batch =
        unpack(&quipu__v1__append_batch_response__descriptor, bytes, arena);
    for (size_t i = 0; i < batch->n_results; i++) {
        if (batch->results[i]->outcome_case == QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE)
            errx(1, "quipu: %s", batch->results[i]->failure->message);
        count_appended(operation, batch->results[i]->response);
    }
}

static void take_read(struct operation *operation, struct span bytes, struct arena *arena)
{
    for (struct quipu_event event; quipu_event_next(&bytes, &event);)
        operation_receive(operation, event.position, event.data);
    unpack(&quipu__v1__read_response__descriptor, bytes, arena);
}

static const struct method append_method = {"/quipu.v1.EventStore/Append", build_append,
                                            take_append, .streams = false};
static const struct method batch_method = {"/quipu.v1.EventStore/AppendBatch", build_batch,
                                           take_batch, .streams = false};
static const struct method read_method = {"/quipu.v1.EventStore/Read", build_read, take_read,
                                          .streams = true};
static const struct method *const methods[] = {[ACTION_APPEND] = &append_method,
                                               [ACTION_FILL] = &batch_method,
                                               [ACTION_LOAD] = &read_method,
                                               [ACTION_RESUME] = &read_method,
                                               [ACTION_REPLAY] = &read_method};

static grpc_op receive_response(struct call *call)
{
    return (grpc_op){GRPC_OP_RECV_MESSAGE, .data.recv_message = {&call->response}};
}

static grpc_op receive_status(struct call *call)
{
    return (grpc_op){
        GRPC_OP_RECV_STATUS_ON_CLIENT,
        .data.recv_status_on_client = {&call->trailers, &call->code, &call->details, NULL}};
}

static void submit(struct call *call, const grpc_op *batch, size_t count)
{
    call->ending = batch[count - 1].op == GRPC_OP_RECV_STATUS_ON_CLIENT;
    grpc_call_error error = grpc_call_start_batch(call->handle, batch, count, call, NULL);
    if (error != GRPC_CALL_OK)
        errx(1, "quipu: %s", grpc_call_error_to_string(error));
}

static grpc_byte_buffer *pack_request(struct client *client, const struct operation *operation)
{
    arena_reset(&client->arena);
    void *request = client->method->build(operation, client->load, &client->arena);
    grpc_slice slice = grpc_slice_malloc(protobuf_c_message_get_packed_size(request));
    protobuf_c_message_pack(request, GRPC_SLICE_START_PTR(slice));
    grpc_byte_buffer *packed = grpc_raw_byte_buffer_create(&slice, 1);
    grpc_slice_unref(slice);
    return packed;
}

static void start_call(void *context, struct operation *operation)
{
    struct client *client = context;
    struct call *call = &client->calls[operation->slot];
    *call = (struct call){operation, .request = pack_request(client, operation)};
    call->handle = grpc_channel_create_registered_call(client->channel, NULL, 0, client->queue,
                                                       client->registration,
                                                       gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
    const grpc_op batch[] = {
        {.op = GRPC_OP_SEND_INITIAL_METADATA},
        {GRPC_OP_SEND_MESSAGE, .data.send_message = {call->request}},
        {.op = GRPC_OP_SEND_CLOSE_FROM_CLIENT},
        {GRPC_OP_RECV_INITIAL_METADATA, .data.recv_initial_metadata = {&call->headers}},
        receive_response(call),
        receive_status(call)};
    submit(call, batch, COUNT_OF(batch) - client->method->streams);
}

static void take_response(struct client *client, struct call *call)
{
    grpc_byte_buffer_reader reader;
    grpc_byte_buffer_reader_init(&reader, call->response);
    client->bytes.size = 0;
    for (grpc_slice *slice; grpc_byte_buffer_reader_peek(&reader, &slice);)
        buffer_add(&client->bytes,
                   span_of(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice)));
    grpc_byte_buffer_reader_destroy(&reader);
    grpc_byte_buffer_destroy(call->response);

    arena_reset(&client->arena);
    client->method->take(call->operation, buffer_span(&client->bytes), &client->arena);
}

static struct operation *end_call(struct call *call)
{
    if (call->code != GRPC_STATUS_OK)
        errx(1, "quipu: %s", grpc_slice_to_c_string(call->details));
    grpc_slice_unref(call->details);
    grpc_metadata_array_destroy(&call->headers);
    grpc_metadata_array_destroy(&call->trailers);
    grpc_byte_buffer_destroy(call->request);
    grpc_call_unref(call->handle);
    return call->operation;
}

static struct operation *finish_call(void *context)
{
    struct client *client = context;
    for (;;) {
        gpr_timespec never = gpr_inf_future(GPR_CLOCK_MONOTONIC);
        struct call *call = grpc_completion_queue_next(client->queue, never, NULL).tag;
        bool answered = call->response != NULL;
        if (answered)
            take_response(client, call);
        if (call->ending)
            return end_call(call);
        call->response = NULL;
        grpc_op next = answered ? receive_response(call) : receive_status(call);
        submit(call, &next, 1);
    }
}

static void *open_client(const char *address, const struct load *load)
{
    grpc_arg options[] = {{GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_HTTP_PROXY, {.integer = 0}},
                          {GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_RETRIES, {.integer = 0}},
                          {GRPC_ARG_INTEGER, GRPC_ARG_MINIMAL_STACK, {.integer = 1}}};
    grpc_init();
    struct client *client = memory_new(1, sizeof *client);
    client->load = load;
    client->method = methods[load->action];
    grpc_channel_credentials *credentials = grpc_insecure_credentials_create();
    client->channel =
        grpc_channel_create(address, credentials, &(grpc_channel_args){COUNT_OF(options), options});
    grpc_channel_credentials_release(credentials);
    client->queue = grpc_completion_queue_create_for_next(NULL);
    client->registration =
        grpc_channel_register_call(client->channel, client->method->path, NULL, NULL);
    client->calls = memory_new(load->in_flight, sizeof *client->calls);
    return client;
}

static void close_client(void *context)
{
    struct client *client = context;
    grpc_channel_destroy(client->channel);
    grpc_completion_queue_destroy(client->queue);
    arena_free(&client->arena);
    buffer_free(&client->bytes);
    free(client->calls);
    free(client);
    grpc_shutdown();
}

const struct system system_stubs = {"stubs", open_client, start_call, finish_call, close_client};
