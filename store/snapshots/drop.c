#include "base/text.h"
#include "store/snapshots/rack.h"
#include "store/snapshots/snapshots.h"

struct dropping {
    struct store *store;
    struct span kind;
    struct span stream;
    uint64_t count;
};

static enum status drop(void *context, struct db_batch *batch, struct error *error)
{
    struct dropping *dropping = context;
    if (dropping->stream.size == 0)
        return racks_remove(dropping->store, dropping->kind, batch, &dropping->count, error);
    struct rack rack;
    TRY(rack_read(dropping->store, dropping->kind, dropping->stream, &rack, error));
    dropping->count = rack.count;
    while (rack.count > 0)
        rack_remove(&rack, 0, batch);
    return STATUS_OK;
}

enum status snapshots_drop(struct store *store, const struct caller *caller,
                           const Quipu__V1__DropSnapshotsRequest *request,
                           Quipu__V1__DropSnapshotsResponse *response, struct error *error)
{
    struct dropping dropping = {store, span_text(request->kind), span_text(request->stream), 0};
    if (text_check_name(dropping.kind, error) != STATUS_OK)
        return error_within(error, "kind");
    if (dropping.stream.size > 0) {
        TRY(snapshot_check_stream(request->stream, error));
        TRY(caller_check_stream(caller, RIGHT_APPEND, dropping.stream, error));
    } else {
        TRY(caller_check_unlimited(caller, RIGHT_APPEND, "dropping a whole kind", error));
    }
    TRY(racks_change(store, drop, &dropping, error));
    response->dropped = dropping.count;
    return STATUS_OK;
}
