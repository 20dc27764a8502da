/* Erases subjects through the C client library, one at a time. */
#include <err.h>
#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/quipu.h"
#include "tests/bench/driver/system.h"

struct client {
    struct quipu *quipu;
    struct arena arena;
    struct operation *operation;
};

static void *open_client(const char *address, const struct load *load)
{
    if (load->in_flight != 1)
        errx(2, "the eraser has one operation in flight");
    struct client *client = memory_new(1, sizeof *client);
    client->quipu = quipu_open(&(struct quipu_options){.address = address});
    /* Connect now, so that the first erasure does not pay for it. */
    Quipu__V1__InfoResponse *info;
    struct error error;
    if (quipu_info(client->quipu, &client->arena, &info, &error) != STATUS_OK)
        errx(1, "quipu: %s", error.message);
    return client;
}

static void start_erase(void *context, struct operation *operation)
{
    ((struct client *)context)->operation = operation;
}

static struct operation *finish_erase(void *context)
{
    struct client *client = context;
    Quipu__V1__EraseRequest request = QUIPU__V1__ERASE_REQUEST__INIT;
    request.subject = client->operation->targets->subject;
    Quipu__V1__EraseResponse *receipt;
    struct error error;
    arena_reset(&client->arena);
    if (quipu_erase(client->quipu, &request, &client->arena, &receipt, &error) != STATUS_OK)
        errx(1, "quipu: %s", error.message);
    if (receipt->already_erased)
        errx(1, "quipu: %s was erased before", request.subject);
    client->operation->events = receipt->erasure->events;
    return client->operation;
}

static void close_client(void *context)
{
    struct client *client = context;
    quipu_close(client->quipu);
    arena_free(&client->arena);
    free(client);
}

const struct system system_eraser = {"eraser", open_client, start_erase, finish_erase,
                                     close_client};
