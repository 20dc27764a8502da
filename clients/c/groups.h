/* The Groups service, typed. call.h has the rules for memory, threads and errors. */
#pragma once

#include "clients/c/call.h"
#include "quipu/v1/groups.pb-c.h"

/* Joins a group. Answer deliveries by passing a ConsumeRequest to `quipu_stream_send`. To leave,
 * call `quipu_stream_close` and read on to the end: STATUS_OK from `quipu_stream_finish` then means
 * that every answer is on disk. */
MUST_USE struct quipu_call *quipu_consume(struct quipu *client, const Quipu__V1__Join *join);

static inline const Quipu__V1__ConsumeResponse *quipu_consume_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

/* End it with `quipu_stream_finish`. */
MUST_USE struct quipu_call *quipu_list_groups(struct quipu *client,
                                              const Quipu__V1__ListGroupsRequest *request);

static inline const Quipu__V1__ListGroupsResponse *quipu_list_groups_next(struct quipu_call *call)
{
    return quipu_stream_next(call);
}

/* The same for a `request` that names a group. */
MUST_USE enum status quipu_describe_group(struct quipu *client,
                                          const Quipu__V1__ListGroupsRequest *request,
                                          struct arena *arena,
                                          Quipu__V1__ListGroupsResponse **response,
                                          struct error *error);

MUST_USE enum status quipu_reset_group(struct quipu *client,
                                       const Quipu__V1__ResetGroupRequest *request,
                                       struct arena *arena,
                                       Quipu__V1__ResetGroupResponse **response,
                                       struct error *error);

MUST_USE enum status quipu_release_parked(struct quipu *client,
                                          const Quipu__V1__ReleaseParkedRequest *request,
                                          struct arena *arena,
                                          Quipu__V1__ReleaseParkedResponse **response,
                                          struct error *error);

MUST_USE enum status quipu_delete_group(struct quipu *client,
                                        const Quipu__V1__DeleteGroupRequest *request,
                                        struct error *error);
