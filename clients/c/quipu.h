/* Quipu's RPCs, typed. call.h has the rules for memory, threads and errors; the contract in
 * proto/quipu/v1 explains the messages. */
#pragma once

#include "clients/c/call.h"
#include "clients/c/failure.h"
#include "quipu/v1/admin.pb-c.h"
#include "quipu/v1/event_store.pb-c.h"
#include "quipu/v1/privacy.pb-c.h"
#include "quipu/v1/schemas.pb-c.h"

/* With an idempotency key, the append is sent up to five times over a few seconds if the
 * connection breaks or the server is overloaded. Without one, it is sent once. */
MUST_USE enum status quipu_append(struct quipu *client, const Quipu__V1__AppendRequest *request,
                                  struct arena *arena, Quipu__V1__AppendResponse **response,
                                  struct error *error);

/* Sent again in the same way if every append has a key. */
MUST_USE enum status quipu_append_batch(struct quipu *client,
                                        const Quipu__V1__AppendBatchRequest *request,
                                        struct arena *arena,
                                        Quipu__V1__AppendBatchResponse **response,
                                        struct error *error);

/* End it with `quipu_unary_finish`. */
MUST_USE struct quipu_call *quipu_append_batch_start(struct quipu *client,
                                                     const Quipu__V1__AppendBatchRequest *request);

/* End these with `quipu_stream_finish`. */
MUST_USE struct quipu_call *quipu_read(struct quipu *client, const Quipu__V1__ReadRequest *request);
MUST_USE struct quipu_call *quipu_subscribe(struct quipu *client,
                                            const Quipu__V1__SubscribeRequest *request);

static inline const Quipu__V1__ReadResponse *quipu_read_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

static inline const Quipu__V1__SubscribeResponse *quipu_subscribe_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

MUST_USE enum status quipu_list_streams(struct quipu *client,
                                        const Quipu__V1__ListStreamsRequest *request,
                                        struct arena *arena,
                                        Quipu__V1__ListStreamsResponse **response,
                                        struct error *error);

/* Sent again like an append with a key, as it is safe to repeat. */
MUST_USE enum status quipu_save_snapshot(struct quipu *client,
                                         const Quipu__V1__SaveSnapshotRequest *request,
                                         struct arena *arena,
                                         Quipu__V1__SaveSnapshotResponse **response,
                                         struct error *error);

MUST_USE enum status quipu_drop_snapshots(struct quipu *client,
                                          const Quipu__V1__DropSnapshotsRequest *request,
                                          struct arena *arena,
                                          Quipu__V1__DropSnapshotsResponse **response,
                                          struct error *error);

MUST_USE enum status quipu_info(struct quipu *client, struct arena *arena,
                                Quipu__V1__InfoResponse **response, struct error *error);

/* End these with `quipu_stream_finish`. */
MUST_USE struct quipu_call *quipu_backup(struct quipu *client);
MUST_USE struct quipu_call *quipu_verify(struct quipu *client,
                                         const Quipu__V1__VerifyRequest *request);

static inline const Quipu__V1__BackupResponse *quipu_backup_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

static inline const Quipu__V1__VerifyResponse *quipu_verify_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

/* Sent again like an append with a key, as it is safe to repeat. */
MUST_USE enum status quipu_erase(struct quipu *client, const Quipu__V1__EraseRequest *request,
                                 struct arena *arena, Quipu__V1__EraseResponse **response,
                                 struct error *error);

/* End these with `quipu_stream_finish`. */
MUST_USE struct quipu_call *quipu_export_subject(struct quipu *client,
                                                 const Quipu__V1__ExportSubjectRequest *request);
MUST_USE struct quipu_call *quipu_apply_schema(struct quipu *client,
                                               const Quipu__V1__ApplyRequest *request);

static inline const Quipu__V1__ExportSubjectResponse *
quipu_export_subject_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

static inline const Quipu__V1__ApplyResponse *quipu_apply_schema_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

MUST_USE enum status quipu_list_schema(struct quipu *client, struct arena *arena,
                                       Quipu__V1__ListResponse **response, struct error *error);
