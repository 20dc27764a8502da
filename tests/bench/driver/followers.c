/* Replays through the C client: by a subscription, or by a new group whose members have a thread
 * and a connection each. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/events.h"
#include "clients/c/groups.h"
#include "clients/c/quipu.h"
#include "tests/bench/driver/system.h"

enum {
    MEMBERS = 4,
    WINDOW = 1000
};

static char GROUP[] = "bench";

struct member {
    struct quipu *quipu;
    pthread_t thread;
    struct operation done;
};

struct client {
    struct member members[MEMBERS];
    struct operation *operation;
};

static void require(enum status status, const struct error *error)
{
    if (status != STATUS_OK)
        errx(1, "quipu: %s", error->message);
}

/* Counts the next response's events, and adds their positions to `positions`. Gives the rest. */
static const void *take_response(struct quipu_call *call, const ProtobufCMessageDescriptor *type,
                                 struct operation *operation, struct buffer *positions,
                                 struct arena *arena)
{
    struct span bytes;
    struct error error;
    if (!quipu_stream_next_encoded(call, &bytes)) {
        require(quipu_stream_finish(call, &error), &error);
        errx(1, "quipu: the call ended early");
    }
    positions->size = 0;
    for (struct quipu_event event; quipu_event_next(&bytes, &event);) {
        operation_receive(operation, event.position, event.data);
        *BUFFER_PUSH(positions, uint64_t) = event.position;
    }
    arena_reset(arena);
    const void *rest = message_unpack(type, bytes, arena, SIZE_MAX);
    if (rest == NULL)
        errx(1, "quipu: a response is not a %s", type->name);
    return rest;
}

static struct operation *finish_subscription(void *context)
{
    struct client *client = context;
    struct arena arena = {0};
    struct buffer positions = {0};
    Quipu__V1__SubscribeRequest request = QUIPU__V1__SUBSCRIBE_REQUEST__INIT;
    struct quipu_call *call = quipu_subscribe(client->members->quipu, &request);
    const Quipu__V1__SubscribeResponse *rest;
    do
        rest = take_response(call, &quipu__v1__subscribe_response__descriptor, client->operation,
                             &positions, &arena);
    while (!rest->caught_up);
    struct error error;
    require(quipu_stream_finish(call, &error), &error);
    buffer_free(&positions);
    arena_free(&arena);
    return client->operation;
}

static void *consume(void *context)
{
    struct member *member = context;
    struct arena arena = {0};
    struct buffer positions = {0};
    Quipu__V1__Join join = QUIPU__V1__JOIN__INIT;
    join.group = GROUP;
    join.window = WINDOW;
    struct quipu_call *call = quipu_consume(member->quipu, &join);
    const Quipu__V1__ConsumeResponse *rest;
    do {
        member->done.last_position = 0; /* only each stream has an order across responses */
        rest = take_response(call, &quipu__v1__consume_response__descriptor, &member->done,
                             &positions, &arena);
        Quipu__V1__ConsumeRequest answers = QUIPU__V1__CONSUME_REQUEST__INIT;
        answers.acks = BUFFER_ITEMS(&positions, uint64_t);
        answers.n_acks = BUFFER_COUNT(&positions, uint64_t);
        if (answers.n_acks > 0)
            quipu_stream_send(call, &answers);
    } while (!rest->caught_up);

    quipu_stream_close(call);
    while (quipu_consume_next(call) != NULL)
        continue;
    struct error error;
    require(quipu_stream_finish(call, &error), &error);
    buffer_free(&positions);
    arena_free(&arena);
    return NULL;
}

static struct operation *finish_group(void *context)
{
    struct client *client = context;
    for (struct member *member = client->members; member < client->members + MEMBERS; member++) {
        member->done = *client->operation;
        if (pthread_create(&member->thread, NULL, consume, member) != 0)
            errx(1, "cannot start a thread");
    }
    for (struct member *member = client->members; member < client->members + MEMBERS; member++) {
        pthread_join(member->thread, NULL);
        client->operation->events += member->done.events;
    }
    Quipu__V1__DeleteGroupRequest request = QUIPU__V1__DELETE_GROUP_REQUEST__INIT;
    request.group = GROUP;
    struct error error;
    require(quipu_delete_group(client->members->quipu, &request, &error), &error);
    return client->operation;
}

static void *open_client(const char *address, const struct load *load)
{
    if (load->action != ACTION_REPLAY || load->in_flight != 1)
        errx(2, "a subscriber or a group only replays, once at a time");
    struct client *client = memory_new(1, sizeof *client);
    for (size_t i = 0; i < MEMBERS; i++)
        client->members[i].quipu = quipu_open(&(struct quipu_options){.address = address});
    return client;
}

static void start_replay(void *context, struct operation *operation)
{
    ((struct client *)context)->operation = operation;
}

static void close_client(void *context)
{
    struct client *client = context;
    for (size_t i = 0; i < MEMBERS; i++)
        quipu_close(client->members[i].quipu);
    free(client);
}

const struct system system_subscriber = {"subscriber", open_client, start_replay,
                                         finish_subscription, close_client};
const struct system system_group = {"group", open_client, start_replay, finish_group, close_client};
