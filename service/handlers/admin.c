#include "service/handlers/handlers.h"
#include "store/backup/backup.h"
#include "store/integrity/integrity.h"

/* Names what stays, so that a new field is withheld until it is added here. */
static void withhold_counts(Quipu__V1__InfoResponse *info)
{
    Quipu__V1__InfoResponse all = *info;
    quipu__v1__info_response__init(info);
    info->server_version = all.server_version;
    info->store_id = all.store_id;
    info->format = all.format;
    info->head = all.head;
    info->checkpoint = all.checkpoint;
    info->started_at = all.started_at;
    info->counts_withheld = true;
}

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
    info->started_at = instant_message(service->started_at, arena);
    if (!caller_reads_all(call_caller(call)) && !caller_has(call_caller(call), RIGHT_ADMIN))
        withhold_counts(info);
    return STATUS_OK;
}

void handle_info(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__info_response__descriptor, describe);
}

void handle_backup(struct call *call, const void *request)
{
    (void)request;
    call_use_lane(call, LANE_UPKEEP);
    answer_with_feed(call, backup_feed(call_store(call), call_arena(call)));
}

void handle_verify(struct call *call, const void *request)
{
    call_use_lane(call, LANE_UPKEEP);
    answer_with_feed(call, verify_feed(call_store(call), request, call_arena(call)));
}
