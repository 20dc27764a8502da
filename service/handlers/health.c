/* The standard health service. All services share one state: serving once the store has
 * recovered, while it takes writes and the server is not stopping. */
#include "base/message.h"
#include "grpc/health/v1/health.pb-c.h"
#include "service/handlers/handlers.h"

#define HEALTH(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name

enum {
    WATCH_POLL_MS = 500
};

static bool has_service(const struct service *service, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < service->method_count; i++) {
        const char *path = service->methods[i].path + 1;
        if (strncmp(path, name, size) == 0 && path[size] == '/')
            return true;
    }
    return size == 0;
}

static Grpc__Health__V1__HealthCheckResponse health_of(struct call *call, const char *name)
{
    Grpc__Health__V1__HealthCheckResponse response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    struct store *store = call_store(call);
    if (!has_service(call_service(call), name))
        response.status = HEALTH(SERVICE_UNKNOWN);
    else if (call_is_stopping(call) || store == NULL || !store_is_healthy(store))
        response.status = HEALTH(NOT_SERVING);
    else
        response.status = HEALTH(SERVING);
    return response;
}

void handle_health_check(struct call *call, const void *request)
{
    Grpc__Health__V1__HealthCheckResponse response =
        health_of(call, ((const Grpc__Health__V1__HealthCheckRequest *)request)->service);
    if (response.status == HEALTH(SERVICE_UNKNOWN))
        call_fail(call, &(struct error){.status = STATUS_NOT_FOUND,
                                        .message = "the server has no such service"});
    else
        call_reply(call, &response);
}

struct health_watch {
    const char *service;
    Grpc__Health__V1__HealthCheckResponse__ServingStatus told;
};

static void tell_changes(struct call *call)
{
    struct health_watch *watch = call_state(call);
    if (call_is_sending(call))
        return;
    Grpc__Health__V1__HealthCheckResponse response = health_of(call, watch->service);
    if (response.status != watch->told) {
        watch->told = response.status;
        struct buffer bytes = {0};
        message_pack(&response, &bytes);
        call_send(call, &bytes);
    } else if (!call_end_if_stopping(call)) {
        call_set_timer(call, monotonic_ms() + WATCH_POLL_MS);
    }
}

void handle_health_watch(struct call *call, const void *request)
{
    struct health_watch *watch = arena_new(call_arena(call), 1, sizeof *watch);
    watch->service = ((const Grpc__Health__V1__HealthCheckRequest *)request)->service;
    call_attach(call, watch, tell_changes, NULL);
    tell_changes(call);
}
