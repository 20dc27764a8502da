#include "service/transport/server.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/abseil.h"
#include "base/budget.h"
#include "base/memory.h"
#include "service/transport/credentials.h"
#include "service/transport/loop.h"

enum {
    MAX_LOOPS = 8,
    MIN_POOL_THREADS = 3,
    MAX_POOL_THREADS = 32
};

/* Twice our own limit, so that a request somewhat over it gets an error that names it. */
enum {
    TRANSPORT_MAX_BYTES = 8 * 1024 * 1024
};

enum {
    STOP_GRACE_MS = 2000,
    STOP_LINGER_MS = 100,
    STOP_POLL_MS = 5
};

struct server {
    struct service *service;
    grpc_server *grpc;
    struct credentials_source credentials;
    struct pool *pools[LANE_COUNT];
    struct loop loops[MAX_LOOPS];
    size_t loop_count;
};

static size_t clamp(size_t value, size_t low, size_t high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static size_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

#define SETTING(name, number)                                                                      \
    {                                                                                              \
        .type = GRPC_ARG_INTEGER, .key = (name), .value.integer = (number)                         \
    }

static grpc_server *create(const struct server_settings *settings)
{
    grpc_resource_quota *quota = grpc_resource_quota_create("quipu");
    grpc_resource_quota_resize(quota, budget_bytes(BUDGET_REQUESTS));
    grpc_arg args[] = {
        {.type = GRPC_ARG_POINTER,
         .key = GRPC_ARG_RESOURCE_QUOTA,
         .value.pointer = {quota, grpc_resource_quota_arg_vtable()}},
        /* Otherwise a second server would silently share the port. */
        SETTING(GRPC_ARG_ALLOW_REUSEPORT, 0),
        SETTING(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, TRANSPORT_MAX_BYTES),
        SETTING(GRPC_ARG_MAX_CONCURRENT_STREAMS, 10000),
        /* gRPC would inflate a compressed request before it checks the size. */
        SETTING(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1),
        SETTING(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0),
        SETTING(GRPC_ARG_KEEPALIVE_TIME_MS, settings->keepalive_ms),
        SETTING(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, settings->keepalive_ms),
        /* What newer versions of gRPC go by. */
        SETTING("grpc.http2.ping_timeout_ms", settings->keepalive_ms),
        SETTING(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0),
        /* Clients may ping as often as they like: a quiet subscription is no offence. */
        SETTING(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0),
        SETTING(GRPC_ARG_ENABLE_CHANNELZ, 0),
    };
    grpc_server *server = grpc_server_create(&(grpc_channel_args){COUNT_OF(args), args}, NULL);
    grpc_resource_quota_unref(quota);
    return server;
}

static void destroy(struct server *server)
{
    grpc_server_destroy(server->grpc);
    for (size_t i = 0; i < server->loop_count; i++)
        grpc_completion_queue_destroy(server->loops[i].queue);
    free(server);
    grpc_shutdown();
}

enum status server_start(struct service *service, const struct server_settings *settings,
                         struct server **result, int *port, struct error *error)
{
    abseil_stop_debugging();
    grpc_init();
    struct server *server = memory_new(1, sizeof *server);
    server->service = service;
    server->grpc = create(settings);
    server->credentials.certificates = service->certificates;
    grpc_server_credentials *credentials = credentials_create(&server->credentials);
    *port = grpc_server_add_http2_port(server->grpc, settings->address, credentials);
    grpc_server_credentials_release(credentials);
    if (*port == 0) {
        destroy(server);
        return error_set(error, STATUS_SYSTEM, "cannot listen on %s", settings->address);
    }

    server->pools[LANE_GENERAL] =
        pool_start(clamp(core_count() + 1, MIN_POOL_THREADS, MAX_POOL_THREADS));
    server->pools[LANE_ERASURES] = pool_start(1);
    server->pools[LANE_UPKEEP] = pool_start(1);
    server->loop_count = clamp(core_count() / 2, 1, MAX_LOOPS);
    for (size_t i = 0; i < server->loop_count; i++) {
        server->loops[i] = (struct loop){.service = service,
                                         .server = server->grpc,
                                         .queue = grpc_completion_queue_create_for_next(NULL),
                                         .pools = server->pools,
                                         .offer_lock = PTHREAD_MUTEX_INITIALIZER};
        grpc_server_register_completion_queue(server->grpc, server->loops[i].queue, NULL);
    }
    grpc_server_start(server->grpc);
    for (size_t i = 0; i < server->loop_count; i++)
        loop_start(&server->loops[i]);
    *result = server;
    return STATUS_OK;
}

static void wait_for_calls(const struct server *server, int64_t deadline_ms)
{
    while (server->service->open_calls > 0 && monotonic_ms() < deadline_ms)
        usleep(STOP_POLL_MS * 1000);
}

static bool has_shut_down(grpc_completion_queue *queue, int64_t timeout_ms)
{
    gpr_timespec deadline =
        gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_millis(timeout_ms, GPR_TIMESPAN));
    return grpc_completion_queue_pluck(queue, NULL, deadline, NULL).type == GRPC_OP_COMPLETE;
}

static void begin_shutdown(struct server *server, grpc_completion_queue *queue)
{
    for (size_t i = 0; i < server->loop_count; i++)
        pthread_mutex_lock(&server->loops[i].offer_lock);
    grpc_server_shutdown_and_notify(server->grpc, queue, NULL);
    for (size_t i = 0; i < server->loop_count; i++)
        pthread_mutex_unlock(&server->loops[i].offer_lock);
}

void server_stop(struct server *server)
{
    grpc_completion_queue *queue = grpc_completion_queue_create_for_pluck(NULL);
    begin_shutdown(server, queue);
    wait_for_calls(server, monotonic_ms() + STOP_GRACE_MS);
    /* gRPC would wait for idle clients to hang up, and for stalled ones to read. */
    while (!has_shut_down(queue, STOP_LINGER_MS))
        grpc_server_cancel_all_calls(server->grpc);
    grpc_completion_queue_destroy(queue);
    wait_for_calls(server, INT64_MAX);

    for (int lane = 0; lane < LANE_COUNT; lane++)
        pool_stop(server->pools[lane]);
    for (size_t i = 0; i < server->loop_count; i++) {
        grpc_completion_queue_shutdown(server->loops[i].queue);
        pthread_join(server->loops[i].thread, NULL);
    }
    destroy(server);
}
