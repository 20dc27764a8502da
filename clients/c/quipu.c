#include "clients/c/quipu.h"

#include "clients/c/internal.h"

#define EVENT_STORE "/quipu.v1.EventStore/"
#define ADMIN "/quipu.v1.Admin/"
#define PRIVACY "/quipu.v1.Privacy/"
#define SCHEMAS "/quipu.v1.Schemas/"

bool quipu_has_key(const Quipu__V1__AppendRequest *request)
{
    return request->idempotency_key != NULL && request->idempotency_key[0] != '\0';
}

enum status quipu_append(struct quipu *client, const Quipu__V1__AppendRequest *request,
                         struct arena *arena, Quipu__V1__AppendResponse **response,
                         struct error *error)
{
    struct quipu_method method = {EVENT_STORE "Append", &quipu__v1__append_response__descriptor,
                                  .writes = true, .retries = quipu_has_key(request)};
    return quipu_unary(client, method, request, arena, response, error);
}

struct quipu_method quipu_batch_method(bool all_have_keys)
{
    return (struct quipu_method){EVENT_STORE "AppendBatch",
                                 &quipu__v1__append_batch_response__descriptor, .writes = true,
                                 .retries = all_have_keys};
}

static struct quipu_method batch_method(const Quipu__V1__AppendBatchRequest *request)
{
    bool all_keyed = true;
    for (size_t i = 0; i < request->n_appends; i++)
        all_keyed = all_keyed && quipu_has_key(request->appends[i]);
    return quipu_batch_method(all_keyed);
}

enum status quipu_append_batch(struct quipu *client, const Quipu__V1__AppendBatchRequest *request,
                               struct arena *arena, Quipu__V1__AppendBatchResponse **response,
                               struct error *error)
{
    return quipu_unary(client, batch_method(request), request, arena, response, error);
}

struct quipu_call *quipu_append_batch_start(struct quipu *client,
                                            const Quipu__V1__AppendBatchRequest *request)
{
    return quipu_unary_start(client, batch_method(request), request);
}

struct quipu_call *quipu_read(struct quipu *client, const Quipu__V1__ReadRequest *request)
{
    struct quipu_method method = {.path = EVENT_STORE "Read",
                                  .response = &quipu__v1__read_response__descriptor};
    return quipu_stream_start(client, method, request);
}

struct quipu_call *quipu_subscribe(struct quipu *client, const Quipu__V1__SubscribeRequest *request)
{
    struct quipu_method method = {.path = EVENT_STORE "Subscribe",
                                  .response = &quipu__v1__subscribe_response__descriptor};
    return quipu_stream_start(client, method, request);
}

enum status quipu_list_streams(struct quipu *client, const Quipu__V1__ListStreamsRequest *request,
                               struct arena *arena, Quipu__V1__ListStreamsResponse **response,
                               struct error *error)
{
    struct quipu_method method = {.path = EVENT_STORE "ListStreams",
                                  .response = &quipu__v1__list_streams_response__descriptor};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_save_snapshot(struct quipu *client, const Quipu__V1__SaveSnapshotRequest *request,
                                struct arena *arena, Quipu__V1__SaveSnapshotResponse **response,
                                struct error *error)
{
    struct quipu_method method = {EVENT_STORE "SaveSnapshot",
                                  &quipu__v1__save_snapshot_response__descriptor, .writes = true,
                                  .retries = true};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_drop_snapshots(struct quipu *client,
                                 const Quipu__V1__DropSnapshotsRequest *request,
                                 struct arena *arena, Quipu__V1__DropSnapshotsResponse **response,
                                 struct error *error)
{
    struct quipu_method method = {EVENT_STORE "DropSnapshots",
                                  &quipu__v1__drop_snapshots_response__descriptor, .writes = true};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_info(struct quipu *client, struct arena *arena,
                       Quipu__V1__InfoResponse **response, struct error *error)
{
    Quipu__V1__InfoRequest request = QUIPU__V1__INFO_REQUEST__INIT;
    struct quipu_method method = {.path = ADMIN "Info",
                                  .response = &quipu__v1__info_response__descriptor};
    return quipu_unary(client, method, &request, arena, response, error);
}

struct quipu_call *quipu_backup(struct quipu *client)
{
    Quipu__V1__BackupRequest request = QUIPU__V1__BACKUP_REQUEST__INIT;
    struct quipu_method method = {.path = ADMIN "Backup",
                                  .response = &quipu__v1__backup_response__descriptor};
    return quipu_stream_start(client, method, &request);
}

struct quipu_call *quipu_verify(struct quipu *client, const Quipu__V1__VerifyRequest *request)
{
    struct quipu_method method = {.path = ADMIN "Verify",
                                  .response = &quipu__v1__verify_response__descriptor};
    return quipu_stream_start(client, method, request);
}

enum status quipu_erase(struct quipu *client, const Quipu__V1__EraseRequest *request,
                        struct arena *arena, Quipu__V1__EraseResponse **response,
                        struct error *error)
{
    struct quipu_method method = {PRIVACY "Erase", &quipu__v1__erase_response__descriptor,
                                  .writes = !request->dry_run, .retries = true};
    return quipu_unary(client, method, request, arena, response, error);
}

struct quipu_call *quipu_export_subject(struct quipu *client,
                                        const Quipu__V1__ExportSubjectRequest *request)
{
    struct quipu_method method = {.path = PRIVACY "ExportSubject",
                                  .response = &quipu__v1__export_subject_response__descriptor};
    return quipu_stream_start(client, method, request);
}

struct quipu_call *quipu_apply_schema(struct quipu *client, const Quipu__V1__ApplyRequest *request)
{
    struct quipu_method method = {SCHEMAS "Apply", &quipu__v1__apply_response__descriptor,
                                  .writes = !request->dry_run};
    return quipu_stream_start(client, method, request);
}

enum status quipu_list_schema(struct quipu *client, struct arena *arena,
                              Quipu__V1__ListResponse **response, struct error *error)
{
    Quipu__V1__ListRequest request = QUIPU__V1__LIST_REQUEST__INIT;
    struct quipu_method method = {.path = SCHEMAS "List",
                                  .response = &quipu__v1__list_response__descriptor};
    return quipu_unary(client, method, &request, arena, response, error);
}
