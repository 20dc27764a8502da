/* Appends through the C client library, which sends those that are ready together. */
#include "clients/c/pipeline.h"

#include <err.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tests/bench/driver/requests.h"

struct client {
    const struct load *load;
    struct quipu *quipu;
    struct quipu_pipeline *pipeline;
    struct arena *arenas; /* one for each slot */
};

static void *open_client(const char *address, const struct load *load)
{
    if (load->action != ACTION_APPEND)
        errx(2, "the pipeline only appends");
    struct client *client = memory_new(1, sizeof *client);
    client->load = load;
    client->quipu = quipu_open(&(struct quipu_options){.address = address});
    client->pipeline = quipu_pipeline_open(client->quipu);
    client->arenas = memory_new(load->in_flight, sizeof *client->arenas);
    return client;
}

static void start_append(void *context, struct operation *operation)
{
    struct client *client = context;
    struct arena *arena = &client->arenas[operation->slot];
    arena_reset(arena);
    quipu_pipeline_add(client->pipeline, requests_append(operation->targets, client->load, arena),
                       operation);
}

static struct operation *finish_append(void *context)
{
    struct client *client = context;
    struct quipu_outcome outcome;
    if (!quipu_pipeline_next(client->pipeline, &outcome))
        errx(1, "quipu: no append is in flight");
    if (outcome.failure != NULL)
        errx(1, "quipu: %s", outcome.failure->message);
    struct operation *operation = outcome.tag;
    operation->events = outcome.response->last_position - outcome.response->first_position + 1;
    operation->last_position = outcome.response->last_position;
    return operation;
}

static void close_client(void *context)
{
    struct client *client = context;
    quipu_pipeline_close(client->pipeline);
    quipu_close(client->quipu);
    for (size_t i = 0; i < client->load->in_flight; i++)
        arena_free(&client->arenas[i]);
    free(client->arenas);
    free(client);
}

const struct system system_pipeline = {"pipeline", open_client, start_append, finish_append,
                                       close_client};
