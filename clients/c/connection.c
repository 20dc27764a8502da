#include "clients/c/connection.h"

#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/internal.h"

enum {
    CONNECT_TIMEOUT_MS = 5000,
    REFUSED_GRACE_MS = 250,
    FIRST_RECONNECT_MS = 100,
    LONGEST_RECONNECT_MS = 500,
    KEEPALIVE_MS = 10000,
    /* gRPC does not retry a request that it could not keep. */
    RETRY_BUFFER_BYTES = 5 * 1024 * 1024
};

static const char retry_config[] =
    "{\"methodConfig\": [{\"name\": [{}], \"retryPolicy\": {\"maxAttempts\": 5,"
    " \"initialBackoff\": \"0.5s\", \"maxBackoff\": \"2s\", \"backoffMultiplier\": 2,"
    " \"retryableStatusCodes\": [\"UNAVAILABLE\", \"RESOURCE_EXHAUSTED\"]}}]}";

static grpc_arg integer_setting(const char *key, int value)
{
    return (grpc_arg){.type = GRPC_ARG_INTEGER, .key = (char *)key, .value.integer = value};
}

static grpc_arg text_setting(const char *key, const char *value)
{
    return (grpc_arg){.type = GRPC_ARG_STRING, .key = (char *)key, .value.string = (char *)value};
}

static grpc_channel *open_channel(const char *address, grpc_channel_credentials *credentials,
                                  bool retries)
{
    grpc_arg settings[] = {
        integer_setting(GRPC_ARG_ENABLE_HTTP_PROXY, 0),
        integer_setting(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1),
        integer_setting(GRPC_ARG_KEEPALIVE_TIME_MS, KEEPALIVE_MS),
        integer_setting(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, KEEPALIVE_MS),
        integer_setting("grpc.http2.ping_timeout_ms", KEEPALIVE_MS), /* for newer gRPC */
        integer_setting(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0),
        /* Despite its name, this one limits an attempt to connect. */
        integer_setting(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, CONNECT_TIMEOUT_MS),
        integer_setting(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, FIRST_RECONNECT_MS),
        integer_setting(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, LONGEST_RECONNECT_MS),
        integer_setting(GRPC_ARG_ENABLE_RETRIES, retries),
        integer_setting(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, RETRY_BUFFER_BYTES),
        integer_setting(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1),
        text_setting(GRPC_ARG_SERVICE_CONFIG, retries ? retry_config : "{}"),
    };
    return grpc_channel_create(address, credentials,
                               &(grpc_channel_args){COUNT_OF(settings), settings});
}

struct quipu *quipu_open(const struct quipu_options *options)
{
    grpc_init();
    struct quipu *client = memory_new(1, sizeof *client);
    client->address = memory_copy_text(options->address ? options->address : QUIPU_DEFAULT_ADDRESS);
    client->timeout_ms = options->timeout_ms;
    grpc_channel_credentials *credentials;
    if (quipu_secure(client, options, &credentials, &client->fault) == STATUS_OK) {
        client->plain = open_channel(client->address, credentials, false);
        client->retrying = open_channel(client->address, credentials, true);
        grpc_channel_credentials_release(credentials);
    }
    return client;
}

void quipu_close(struct quipu *client)
{
    if (client->fault.status == STATUS_OK) {
        grpc_channel_destroy(client->plain);
        grpc_channel_destroy(client->retrying);
    }
    grpc_slice_unref(client->authorization.value);
    free(client->address);
    free(client);
    grpc_shutdown();
}

bool quipu_connect(grpc_channel *channel, grpc_completion_queue *queue)
{
    grpc_connectivity_state state = grpc_channel_check_connectivity_state(channel, true);
    if (state == GRPC_CHANNEL_READY)
        return true;
    /* An earlier failure says nothing about now. */
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE)
        grpc_channel_reset_connect_backoff(channel);

    gpr_timespec deadline = quipu_deadline(CONNECT_TIMEOUT_MS);
    while (state != GRPC_CHANNEL_READY) {
        if (state == GRPC_CHANNEL_TRANSIENT_FAILURE)
            deadline = gpr_time_min(deadline, quipu_deadline(REFUSED_GRACE_MS));
        grpc_channel_watch_connectivity_state(channel, state, deadline, queue, channel);
        if (!quipu_await(queue, channel))
            return false;
        state = grpc_channel_check_connectivity_state(channel, true);
    }
    return true;
}
