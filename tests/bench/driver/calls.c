#include "tests/bench/driver/calls.h"

#include <err.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc_security.h>
#include <stdlib.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

#include "base/memory.h"
#include "base/message.h"

struct calls {
    grpc_channel *channel;
    grpc_completion_queue *queue;
    const struct method *registered;
    void *registration;
    struct arena arena;
    struct buffer bytes;
};

const void *calls_unpack(const void *type, struct span bytes, struct arena *arena)
{
    const void *response = message_unpack(type, bytes, arena, SIZE_MAX);
    if (response == NULL)
        errx(1, "quipu: a response is malformed");
    return response;
}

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

static grpc_byte_buffer *pack(const void *request)
{
    grpc_slice slice = grpc_slice_malloc(protobuf_c_message_get_packed_size(request));
    protobuf_c_message_pack(request, GRPC_SLICE_START_PTR(slice));
    grpc_byte_buffer *packed = grpc_raw_byte_buffer_create(&slice, 1);
    grpc_slice_unref(slice);
    return packed;
}

void calls_start(struct calls *calls, struct call *call, const struct method *method, void *context,
                 const void *request)
{
    if (calls->registered != method)
        calls->registration = grpc_channel_register_call(calls->channel, method->path, NULL, NULL);
    calls->registered = method;
    *call = (struct call){method, context, .request = pack(request)};
    call->handle = grpc_channel_create_registered_call(calls->channel, NULL, 0, calls->queue,
                                                       calls->registration,
                                                       gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
    const grpc_op batch[] = {
        {.op = GRPC_OP_SEND_INITIAL_METADATA},
        {GRPC_OP_SEND_MESSAGE, .data.send_message = {call->request}},
        {.op = GRPC_OP_SEND_CLOSE_FROM_CLIENT},
        {GRPC_OP_RECV_INITIAL_METADATA, .data.recv_initial_metadata = {&call->headers}},
        receive_response(call),
        receive_status(call)};
    submit(call, batch, COUNT_OF(batch) - method->streams);
}

static void take_response(struct calls *calls, struct call *call)
{
    grpc_byte_buffer_reader reader;
    grpc_byte_buffer_reader_init(&reader, call->response);
    calls->bytes.size = 0;
    for (grpc_slice *slice; grpc_byte_buffer_reader_peek(&reader, &slice);)
        buffer_add(&calls->bytes, span_of(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice)));
    grpc_byte_buffer_reader_destroy(&reader);
    grpc_byte_buffer_destroy(call->response);

    arena_reset(&calls->arena);
    call->method->take(call->context, buffer_span(&calls->bytes), &calls->arena);
}

static struct call *end_call(struct call *call)
{
    if (call->code != GRPC_STATUS_OK && call->code != GRPC_STATUS_CANCELLED)
        errx(1, "quipu: %s", grpc_slice_to_c_string(call->details));
    grpc_slice_unref(call->details);
    grpc_metadata_array_destroy(&call->headers);
    grpc_metadata_array_destroy(&call->trailers);
    grpc_byte_buffer_destroy(call->request);
    grpc_call_unref(call->handle);
    return call;
}

struct call *calls_step(struct calls *calls, gpr_timespec deadline)
{
    grpc_event event = grpc_completion_queue_next(calls->queue, deadline, NULL);
    if (event.type != GRPC_OP_COMPLETE)
        return NULL;
    struct call *call = event.tag;
    bool answered = call->response != NULL;
    if (answered)
        take_response(calls, call);
    if (call->ending)
        return end_call(call);
    call->response = NULL;
    grpc_op next = answered ? receive_response(call) : receive_status(call);
    submit(call, &next, 1);
    return NULL;
}

struct calls *calls_open(const char *address)
{
    grpc_arg options[] = {{GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_HTTP_PROXY, {.integer = 0}},
                          {GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_RETRIES, {.integer = 0}},
                          {GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_CHANNELZ, {.integer = 0}},
                          {GRPC_ARG_INTEGER, GRPC_ARG_MINIMAL_STACK, {.integer = 1}}};
    grpc_init();
    struct calls *calls = memory_new(1, sizeof *calls);
    grpc_channel_credentials *credentials = grpc_insecure_credentials_create();
    calls->channel =
        grpc_channel_create(address, credentials, &(grpc_channel_args){COUNT_OF(options), options});
    grpc_channel_credentials_release(credentials);
    calls->queue = grpc_completion_queue_create_for_next(NULL);
    return calls;
}

void calls_close(struct calls *calls)
{
    grpc_channel_destroy(calls->channel);
    grpc_completion_queue_destroy(calls->queue);
    arena_free(&calls->arena);
    buffer_free(&calls->bytes);
    free(calls);
    grpc_shutdown();
}
