/* A save needs no lock against Erase. If it finds a key gone, it compares that erasure with its
 * read. If it finds all its keys, it seals under them, and any later erasure takes it along. */
#include "base/message.h"
#include "store/parts.h"
#include "store/snapshots/snapshots.h"
#include "store/snapshots/subjects.h"
#include "store/snapshots/token.h"

struct saving {
    struct store *store;
    const struct caller *caller;
    const Quipu__V1__SaveSnapshotRequest *request;
    struct start start;
    struct token token;
    struct label label;
    uint64_t last_erasure;
    struct buffer body; /* as it is stored */
    bool is_kept;
};

enum status snapshot_check_stream(const char *stream, struct error *error)
{
    if (text_check_name(span_text(stream), error) != STATUS_OK)
        return error_within(error, "stream");
    if (stream_is_own(span_text(stream)))
        return error_invalid(error, "stream", "is the store's own, and has no snapshots");
    return STATUS_OK;
}

static enum status check(const Quipu__V1__SaveSnapshotRequest *request, struct error *error)
{
    TRY(snapshot_check_stream(request->stream, error));
    if (text_check_name(span_text(request->kind), error) != STATUS_OK)
        return error_within(error, "kind");
    if (request->version == 0)
        return error_invalid(error, "version", "must be that of the state's last event, from 1");
    if (request->data.len > SNAPSHOT_MAX_BYTES)
        return error_invalid(error, "data", "is %zu bytes; the limit is 3 MiB", request->data.len);
    return STATUS_OK;
}

static enum status stale(const char *cause, struct error *error)
{
    return error_set(error, STATUS_SNAPSHOT_STALE,
                     "%s after the read that the state was folded from; discard the state, and "
                     "read again",
                     cause);
}

static enum status make_label(struct saving *saving, struct arena *arena, struct error *error)
{
    const Quipu__V1__SaveSnapshotRequest *request = saving->request;
    struct store *store = saving->store;
    struct start *start = &saving->start;
    TRY(bounds_start(store, saving->caller,
                     &(struct start_request){.stream = request->stream, .after_checkpoint = ""},
                     arena, start, error));
    if (token_resolve(store->log, request->snapshot_token, start, &saving->token, error))
        return error_within(error, "snapshot_token");
    saving->label = (struct label){.version = request->version, .read_head = saving->token.head};
    TRY(bounds_reached_version(store, start, request->version, "version", &saving->label.position,
                               error));
    if (label_is_retired(&saving->label, store, 0))
        return stale("an upcaster was replaced", error);
    return label_stamp(&saving->label, store->log, error);
}

static enum status read_rack(const struct saving *saving, struct rack *rack, struct error *error)
{
    return rack_read(saving->store, span_text(saving->request->kind),
                     span_text(saving->request->stream), rack, error);
}

static enum status make_body(struct saving *saving, struct arena *arena, struct error *error)
{
    static const char erased[] = "a subject of the stream was erased";
    struct rack rack;
    struct body body;
    TRY(read_rack(saving, &rack, error));
    TRY(subjects_find(&rack, span_text(saving->request->stream), arena, &body, error));
    saving->last_erasure = body.last_erasure;
    if (body.last_erasure > saving->token.head)
        return stale(erased, error);
    if (body.slots.size > 0)
        TRY(caller_check(saving->caller, RIGHT_UNSEAL, error));
    if (saving->token.withheld && body.slots.size > 0)
        return error_invalid(error, "snapshot_token",
                             "is from a read with withhold_personal, and the stream has "
                             "personal values");

    body.state = message_span(saving->request->data);
    struct body_key name = rack_body_key(&rack, &saving->label);
    struct keys *keys = saving->store->keys;
    unsigned loan = keys_borrow(keys);
    enum status status = body_seal(&body, &name, keys, &saving->body, error);
    keys_give_back(keys, loan);
    return status == STATUS_SUBJECT_ERASED ? stale(erased, error) : status;
}

/* Those that are of no more use go first, whatever their versions. */
static enum status put_on_rack(void *context, struct db_batch *batch, struct error *error)
{
    struct saving *saving = context;
    struct rack rack;
    TRY(read_rack(saving, &rack, error));
    for (size_t i = rack.count; i-- > 0;) {
        bool fits;
        TRY(label_fits_log(&rack.labels[i], saving->store->log, &fits, error));
        if (!fits || label_is_retired(&rack.labels[i], saving->store, saving->last_erasure))
            rack_remove(&rack, i, batch);
    }
    saving->is_kept = rack_add(&rack, &saving->label, buffer_span(&saving->body), batch);
    return STATUS_OK;
}

enum status snapshot_save(struct store *store, const struct caller *caller,
                          const Quipu__V1__SaveSnapshotRequest *request, struct arena *arena,
                          Quipu__V1__SaveSnapshotResponse *response, struct error *error)
{
    struct saving saving = {.store = store, .caller = caller, .request = request};
    TRY(check(request, error));
    TRY(caller_check_stream(caller, RIGHT_APPEND, span_text(request->stream), error));
    if (!space_admits(store->space, request->data.len)) {
        *error = DISK_FULL;
        return STATUS_DISK_FULL;
    }
    TRY(make_label(&saving, arena, error));
    enum status status = make_body(&saving, arena, error);
    if (status == STATUS_OK)
        status = racks_change(store, put_on_rack, &saving, error);
    buffer_free(&saving.body);
    response->kept = saving.is_kept;
    return status;
}
