/* The clients in Rust: UmaDB's, Tephra's, and tonic's stubs for Quipu. The first two have tags and
 * no streams. So a stream is a tag, and an expected version is the condition that nothing with that
 * tag lies after the stream's last known position. */
#include "tests/bench/driver/peers.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "tests/bench/driver/system.h"

struct client {
    const struct load *load;
    void *peer;
    peer_append_fn *append;
    peer_read_fn *read;
    peer_finish_fn *finish;
    struct buffer events;
};

/* Loaded only here, so that the other systems need no Rust. */
static void *open_peer(const char *name, const char *address, const struct load *load)
{
    void *library = dlopen("$ORIGIN/peers/target/release/libpeers.so", RTLD_NOW);
    if (library == NULL)
        errx(1, "%s", dlerror());
    peer_open_fn *open = dlsym(library, "peer_open");
    struct client *client = memory_new(1, sizeof *client);
    *client = (struct client){load, open(name, address), .append = dlsym(library, "peer_append"),
                              .read = dlsym(library, "peer_read"),
                              .finish = dlsym(library, "peer_finish")};
    return client;
}

static void *open_umadb(const char *address, const struct load *load)
{
    return open_peer("umadb", address, load);
}

static void *open_tephra(const char *address, const struct load *load)
{
    return open_peer("tephra", address, load);
}

static void *open_tonic(const char *address, const struct load *load)
{
    return open_peer("tonic", address, load);
}

static bool writes(const struct load *load)
{
    return load->action == ACTION_APPEND || load->action == ACTION_FILL;
}

static void receive(void *operation, uint64_t position, const uint8_t *data, size_t size)
{
    operation_receive(operation, position, span_of(data, size));
}

static void start(void *context, struct operation *operation)
{
    struct client *client = context;
    const struct load *load = client->load;
    const struct target *targets = operation->targets;
    if (!writes(load)) {
        client->read(client->peer, operation, load->action == ACTION_LOAD ? targets->name : NULL,
                     receive);
        return;
    }
    client->events.size = 0;
    for (const struct target *target = targets; target < targets + operation->target_count;
         target++) {
        for (uint64_t i = 1; i <= load->events; i++) {
            struct event event = events_get(target->stream, target->version + i);
            *BUFFER_PUSH(&client->events, struct peer_event) =
                (struct peer_event){event.type, target->name, event.data.data, event.data.size};
        }
    }
    struct peer_stream_end end = {targets->position, targets->version};
    client->append(client->peer, operation, BUFFER_ITEMS(&client->events, struct peer_event),
                   BUFFER_COUNT(&client->events, struct peer_event),
                   load->action == ACTION_APPEND ? &end : NULL);
}

static struct operation *finish(void *context)
{
    struct client *client = context;
    struct peer_finished finished = client->finish(client->peer);
    struct operation *operation = finished.operation;
    if (writes(client->load)) {
        /* UmaDB's answer has no count. The runner reads the store back. */
        operation->events = operation->target_count * client->load->events;
        operation->last_position = finished.position;
    }
    return operation;
}

static void close_client(void *context)
{
    struct client *client = context;
    buffer_free(&client->events);
    free(client);
}

const struct system system_umadb = {"umadb", open_umadb, start, finish, close_client};
const struct system system_tephra = {"tephra", open_tephra, start, finish, close_client};
const struct system system_tonic = {"tonic", open_tonic, start, finish, close_client};
