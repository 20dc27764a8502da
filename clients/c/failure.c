#include "clients/c/failure.h"

#include <stdio.h>

#include "base/message.h"
#include "base/text.h"
#include "clients/c/internal.h"
#include "google/rpc/status.pb-c.h"

enum {
    DETAILS_MAX_BYTES = 1024 * 1024
};

enum status quipu_error_from_failure(const Quipu__V1__Failure *failure, struct error *error)
{
    /* A newer server may have reasons that this client does not know. */
    bool is_known =
        failure->reason != QUIPU__V1__REASON__REASON_UNSPECIFIED &&
        protobuf_c_enum_descriptor_get_value(&quipu__v1__reason__descriptor, failure->reason);
    error_describe(error, is_known ? (enum status)failure->reason : STATUS_SYSTEM, "%s",
                   failure->message);
    snprintf(error->stream, sizeof error->stream, "%s", failure->stream);
    text_cut_at_invalid(error->stream);
    error->expected_version = failure->expected_version;
    error->actual_version = failure->actual_version;
    error->position = failure->position;
    error->count = failure->count;
    return error_within(error, "%s", failure->field);
}

static const Quipu__V1__Failure *unpack_failure(struct span details, struct arena *arena)
{
    const Google__Rpc__Status *status =
        message_unpack(&google__rpc__status__descriptor, details, arena, DETAILS_MAX_BYTES);
    for (size_t i = 0; status != NULL && i < status->n_details; i++) {
        const char *type = strrchr(status->details[i]->type_url, '/');
        if (type != NULL && strcmp(type + 1, quipu__v1__failure__descriptor.name) == 0)
            return message_unpack(&quipu__v1__failure__descriptor,
                                  message_span(status->details[i]->value), arena,
                                  DETAILS_MAX_BYTES);
    }
    return NULL;
}

bool quipu_error_from_trailers(const grpc_metadata_array *trailers, struct error *error)
{
    struct arena arena = {0};
    const Quipu__V1__Failure *failure = NULL;
    for (size_t i = 0; i < trailers->count; i++)
        if (span_is(quipu_slice_span(&trailers->metadata[i].key), "grpc-status-details-bin"))
            failure = unpack_failure(quipu_slice_span(&trailers->metadata[i].value), &arena);
    if (failure != NULL)
        quipu_error_from_failure(failure, error);
    arena_free(&arena);
    return failure != NULL;
}
