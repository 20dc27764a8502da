#include "store/snapshots/snapshots.h"
#include "service/handlers/handlers.h"

static enum status save(struct call *call, const void *request, void *response, struct error *error)
{
    return snapshot_save(call_store(call), call_caller(call), request, call_arena(call), response,
                         error);
}

void handle_save_snapshot(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__save_snapshot_response__descriptor, save);
}

static enum status drop(struct call *call, const void *request, void *response, struct error *error)
{
    return snapshots_drop(call_store(call), call_caller(call), request, response, error);
}

void handle_drop_snapshots(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__drop_snapshots_response__descriptor, drop);
}
