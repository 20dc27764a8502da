#include "service/handlers/handlers.h"

static enum status describe(struct call *call, const void *request, void *response,
                            struct error *error)
{
    (void)request;
    (void)error;
    struct service *service = call_service(call);
    struct arena *arena = call_arena(call);
    Quipu__V1__InfoResponse *info = response;
    store_describe(service->store, arena, info);
    info->server_version = QUIPU_VERSION;
    info->open_calls = service->open_calls;
    info->started_at = arena_allocate(arena, sizeof *info->started_at);
    *info->started_at = instant_timestamp(service->started_at);
    return STATUS_OK;
}

void handle_info(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__info_response__descriptor, describe);
}
