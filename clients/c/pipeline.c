#include "clients/c/pipeline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "clients/c/internal.h"

enum {
    APPENDS_FIELD = 1 /* of AppendBatchRequest */
};

/* Small enough to keep within every limit of a request, unless one append alone is past them. */
enum {
    BATCH_APPENDS = 1000,
    BATCH_STREAMS = 4096,
    BATCH_BYTES = 256 * 1024
};

struct batch {
    struct buffer request;
    struct buffer tags;
    size_t streams;
    bool lacks_a_key;
    struct quipu_call *call; /* from when it is sent until it is answered */
    Quipu__V1__AppendBatchResponse *response;
    size_t given;
    struct batch *newer;
};

struct quipu_pipeline {
    struct quipu *client;
    struct batch *filling; /* or NULL */
    struct batch *oldest;  /* of those that are sent */
    struct batch **end;
    struct buffer encoded; /* the append that is being added */
    size_t room_bytes;     /* for a new batch, as growing would copy it */
    struct arena arena;
    struct error failure;
};

struct quipu_pipeline *quipu_pipeline_open(struct quipu *client)
{
    struct quipu_pipeline *pipeline = memory_new(1, sizeof *pipeline);
    pipeline->client = client;
    pipeline->end = &pipeline->oldest;
    return pipeline;
}

static size_t append_count(const struct batch *batch)
{
    return BUFFER_COUNT(&batch->tags, void *);
}

static void send_filling(struct quipu_pipeline *pipeline)
{
    struct batch *batch = pipeline->filling;
    if (batch == NULL)
        return;
    batch->call =
        quipu_unary_start_encoded(pipeline->client, quipu_batch_method(!batch->lacks_a_key),
                                  grpc_slice_new(batch->request.data, batch->request.size, free));
    pipeline->room_bytes = smaller(2 * batch->request.size, BATCH_BYTES);
    pipeline->filling = NULL;
    *pipeline->end = batch;
    pipeline->end = &batch->newer;
}

void quipu_pipeline_add(struct quipu_pipeline *pipeline, const Quipu__V1__AppendRequest *request,
                        void *tag)
{
    message_pack_field(APPENDS_FIELD, request, &pipeline->encoded);
    size_t bytes = pipeline->encoded.size;
    const struct batch *last = pipeline->filling;
    if (last != NULL &&
        (append_count(last) == BATCH_APPENDS || last->request.size + bytes > BATCH_BYTES ||
         last->streams + request->n_streams > BATCH_STREAMS))
        send_filling(pipeline);
    if (pipeline->filling == NULL) {
        pipeline->filling = memory_new(1, sizeof *pipeline->filling);
        buffer_reserve(&pipeline->filling->request, larger(pipeline->room_bytes, bytes));
    }

    struct batch *batch = pipeline->filling;
    buffer_add(&batch->request, buffer_span(&pipeline->encoded));
    buffer_clear(&pipeline->encoded);
    *BUFFER_PUSH(&batch->tags, void *) = tag;
    batch->streams += request->n_streams;
    batch->lacks_a_key |= !quipu_has_key(request);
}

/* If the call as a whole fails, the batch has no response and the pipeline keeps the failure. */
static void await_oldest(struct quipu_pipeline *pipeline)
{
    struct batch *batch = pipeline->oldest;
    arena_reset(&pipeline->arena);
    enum status status =
        quipu_unary_finish(batch->call, &pipeline->arena, &batch->response, &pipeline->failure);
    batch->call = NULL;
    if (status == STATUS_OK && batch->response->n_results != append_count(batch)) {
        error_describe(&pipeline->failure, STATUS_OUTCOME_UNKNOWN, "the answer is malformed");
        batch->response = NULL;
    }
}

static void drop_oldest(struct quipu_pipeline *pipeline)
{
    struct batch *batch = pipeline->oldest;
    pipeline->oldest = batch->newer;
    if (pipeline->oldest == NULL)
        pipeline->end = &pipeline->oldest;
    buffer_free(&batch->tags);
    free(batch);
}

bool quipu_pipeline_next(struct quipu_pipeline *pipeline, struct quipu_outcome *outcome)
{
    if (pipeline->oldest == NULL || pipeline->oldest->call != NULL)
        send_filling(pipeline);
    struct batch *batch = pipeline->oldest;
    if (batch == NULL)
        return false;
    if (batch->call != NULL)
        await_oldest(pipeline);

    size_t index = batch->given++;
    *outcome = (struct quipu_outcome){.tag = BUFFER_ITEMS(&batch->tags, void *)[index],
                                      .failure = &pipeline->failure};
    const Quipu__V1__AppendResult *result =
        batch->response ? batch->response->results[index] : NULL;
    if (result != NULL && result->outcome_case == QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE)
        quipu_error_from_failure(result->failure, &pipeline->failure);
    else if (result != NULL)
        *outcome = (struct quipu_outcome){.tag = outcome->tag, .response = result->response};
    if (batch->given == append_count(batch))
        drop_oldest(pipeline);
    return true;
}

void quipu_pipeline_close(struct quipu_pipeline *pipeline)
{
    for (struct quipu_outcome outcome; quipu_pipeline_next(pipeline, &outcome);)
        continue;
    buffer_free(&pipeline->encoded);
    arena_free(&pipeline->arena);
    free(pipeline);
}
