#include "service/transport/failure.h"

#include <grpc/status.h>
#include <stdio.h>

#include "base/message.h"
#include "google/rpc/status.pb-c.h"

#define MEANS(status, code)                                                                        \
    [STATUS_##status] = {QUIPU__V1__REASON__REASON_##status, GRPC_STATUS_##code}

static const struct {
    Quipu__V1__Reason reason;
    grpc_status_code code;
} MEANINGS[] = {
    MEANS(INVALID, INVALID_ARGUMENT),    MEANS(VERSION_CONFLICT, ABORTED),
    MEANS(CONDITION_FAILED, ABORTED),    MEANS(KEY_REUSED, ALREADY_EXISTS),
    MEANS(SKIPPED, FAILED_PRECONDITION), MEANS(HISTORY_CHANGED, FAILED_PRECONDITION),
    MEANS(BEYOND_HEAD, OUT_OF_RANGE),    MEANS(OVERLOADED, RESOURCE_EXHAUSTED),
    MEANS(UNAVAILABLE, UNAVAILABLE),     MEANS(OUTCOME_UNKNOWN, UNKNOWN),
    MEANS(DAMAGED, DATA_LOSS),           MEANS(SYSTEM, INTERNAL),
    MEANS(NOT_FOUND, NOT_FOUND),         MEANS(UNKNOWN_METHOD, UNIMPLEMENTED),
};

Quipu__V1__Failure *failure_of(const struct error *error, struct arena *arena)
{
    char message[sizeof error->field + sizeof ": " + sizeof error->message];
    snprintf(message, sizeof message, "%s%s%s", error->field, error->field[0] != '\0' ? ": " : "",
             error->message);
    Quipu__V1__Failure *failure = message_new(&quipu__v1__failure__descriptor, arena);
    failure->reason = MEANINGS[error->status].reason;
    failure->code = MEANINGS[error->status].code;
    failure->message = arena_text(arena, span_text(message));
    failure->field = arena_text(arena, span_text(error->field));
    failure->stream = arena_text(arena, span_text(error->stream));
    failure->expected_version = error->expected_version;
    failure->actual_version = error->actual_version;
    failure->position = error->position;
    return failure;
}

struct span failure_details(const Quipu__V1__Failure *failure, struct arena *arena)
{
    Google__Protobuf__Any detail = GOOGLE__PROTOBUF__ANY__INIT;
    detail.type_url = "type.googleapis.com/quipu.v1.Failure";
    detail.value = message_bytes(message_encode(failure, arena));

    Google__Rpc__Status status = GOOGLE__RPC__STATUS__INIT;
    status.code = failure->code;
    status.message = failure->message;
    status.n_details = 1;
    status.details = &(Google__Protobuf__Any *){&detail};
    return message_encode(&status, arena);
}
