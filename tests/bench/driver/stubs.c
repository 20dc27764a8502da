/* Quipu as a bare stub sees it: a gRPC call for each operation. */
#include <err.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "clients/c/events.h"
#include "tests/bench/driver/calls.h"
#include "tests/bench/driver/requests.h"

struct errand {
    void *(*build)(const struct operation *operation, const struct load *load, struct arena *arena);
    struct method method;
};

struct client {
    const struct load *load;
    struct calls *calls;
    struct call *slots;
    struct arena arena;
};

static void *build_append(const struct operation *operation, const struct load *load,
                          struct arena *arena)
{
    return requests_append(operation->targets, load, arena);
}

static void *build_batch(const struct operation *operation, const struct load *load,
                         struct arena *arena)
{
    Quipu__V1__AppendBatchRequest *batch =
        message_new(&quipu__v1__append_batch_request__descriptor, arena);
    batch->n_appends = operation->target_count;
    batch->appends = arena_new(arena, batch->n_appends, sizeof(void *));
    for (size_t i = 0; i < batch->n_appends; i++)
        batch->appends[i] = requests_append(&operation->targets[i], load, arena);
    return batch;
}

static void *build_read(const struct operation *operation, const struct load *load,
                        struct arena *arena)
{
    Quipu__V1__ReadRequest *request = message_new(&quipu__v1__read_request__descriptor, arena);
    if (load->action == ACTION_LOAD && load->is_tagged)
        request->query = requests_tagged(operation->targets, arena);
    else if (load->action != ACTION_REPLAY)
        request->stream = operation->targets->name;
    if (load->action == ACTION_RESUME)
        request->snapshot_kind = "bench";
    return request;
}

static void count_appended(struct operation *operation, const Quipu__V1__AppendResponse *append)
{
    if (append->first_position > 0)
        operation->events += append->last_position - append->first_position + 1;
    operation->last_position = append->last_position;
}

static void take_append(void *operation, struct span bytes, struct arena *arena)
{
    count_appended(operation, calls_unpack(&quipu__v1__append_response__descriptor, bytes, arena));
}

static void take_batch(void *operation, struct span bytes, struct arena *arena)
{
    const Quipu__V1__AppendBatchResponse *batch =
        calls_unpack(&quipu__v1__append_batch_response__descriptor, bytes, arena);
    for (size_t i = 0; i < batch->n_results; i++) {
        if (batch->results[i]->outcome_case == QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE)
            errx(1, "quipu: %s", batch->results[i]->failure->message);
        count_appended(operation, batch->results[i]->response);
    }
}

static void take_read(void *operation, struct span bytes, struct arena *arena)
{
    for (struct quipu_event event; quipu_event_next(&bytes, &event);)
        operation_receive(operation, event.position, event.data);
    calls_unpack(&quipu__v1__read_response__descriptor, bytes, arena);
}

static const struct errand appending = {build_append, {APPEND_PATH, take_append, .streams = false}};
static const struct errand filling = {
    build_batch, {"/quipu.v1.EventStore/AppendBatch", take_batch, .streams = false}};
static const struct errand reading = {build_read,
                                      {"/quipu.v1.EventStore/Read", take_read, .streams = true}};
static const struct errand *const errands[] = {[ACTION_APPEND] = &appending,
                                               [ACTION_FILL] = &filling,
                                               [ACTION_LOAD] = &reading,
                                               [ACTION_RESUME] = &reading,
                                               [ACTION_REPLAY] = &reading};

static void start_call(void *context, struct operation *operation)
{
    struct client *client = context;
    const struct errand *errand = errands[client->load->action];
    arena_reset(&client->arena);
    calls_start(client->calls, &client->slots[operation->slot], &errand->method, operation,
                errand->build(operation, client->load, &client->arena));
}

static struct operation *finish_call(void *context)
{
    struct client *client = context;
    const struct call *ended = NULL;
    while (ended == NULL)
        ended = calls_step(client->calls, gpr_inf_future(GPR_CLOCK_MONOTONIC));
    return ended->context;
}

static void *open_client(const char *address, const struct load *load)
{
    struct client *client = memory_new(1, sizeof *client);
    client->load = load;
    client->calls = calls_open(address);
    client->slots = memory_new(load->in_flight, sizeof *client->slots);
    return client;
}

static void close_client(void *context)
{
    struct client *client = context;
    calls_close(client->calls);
    arena_free(&client->arena);
    free(client->slots);
    free(client);
}

const struct system system_stubs = {"stubs", open_client, start_call, finish_call, close_client};
