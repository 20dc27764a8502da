#include "base/failure.h"

#include <stdio.h>

#include "base/message.h"
#include "google/rpc/status.pb-c.h"

/* gRPC's status codes, which are part of its protocol. */
enum code {
    CODE_UNKNOWN = 2,
    CODE_INVALID_ARGUMENT = 3,
    CODE_NOT_FOUND = 5,
    CODE_ALREADY_EXISTS = 6,
    CODE_PERMISSION_DENIED = 7,
    CODE_RESOURCE_EXHAUSTED = 8,
    CODE_FAILED_PRECONDITION = 9,
    CODE_ABORTED = 10,
    CODE_OUT_OF_RANGE = 11,
    CODE_UNIMPLEMENTED = 12,
    CODE_INTERNAL = 13,
    CODE_UNAVAILABLE = 14,
    CODE_DATA_LOSS = 15,
    CODE_UNAUTHENTICATED = 16
};

#define MEANS(status, code) [STATUS_##status] = {QUIPU__V1__REASON__REASON_##status, CODE_##code}

static const struct {
    Quipu__V1__Reason reason;
    enum code code;
} MEANINGS[] = {
    MEANS(INVALID, INVALID_ARGUMENT),
    MEANS(VERSION_CONFLICT, ABORTED),
    MEANS(CONDITION_FAILED, ABORTED),
    MEANS(KEY_REUSED, ALREADY_EXISTS),
    MEANS(SKIPPED, FAILED_PRECONDITION),
    MEANS(HISTORY_CHANGED, FAILED_PRECONDITION),
    MEANS(BEYOND_HEAD, OUT_OF_RANGE),
    MEANS(OVERLOADED, RESOURCE_EXHAUSTED),
    MEANS(UNAVAILABLE, UNAVAILABLE),
    MEANS(OUTCOME_UNKNOWN, UNKNOWN),
    MEANS(DAMAGED, DATA_LOSS),
    MEANS(SYSTEM, INTERNAL),
    MEANS(NOT_FOUND, NOT_FOUND),
    MEANS(UNKNOWN_METHOD, UNIMPLEMENTED),
    MEANS(SUBJECT_ERASED, FAILED_PRECONDITION),
    MEANS(POLICY_UNMET, INVALID_ARGUMENT),
    MEANS(REPLACE_NEEDED, FAILED_PRECONDITION),
    MEANS(STORED_IN_CLEAR, FAILED_PRECONDITION),
    MEANS(UPCAST_FAILED, FAILED_PRECONDITION),
    MEANS(GROUP_DIFFERS, FAILED_PRECONDITION),
    MEANS(GROUP_RESET, ABORTED),
    MEANS(SNAPSHOT_STALE, FAILED_PRECONDITION),
    MEANS(UNAUTHENTICATED, UNAUTHENTICATED),
    MEANS(FORBIDDEN, PERMISSION_DENIED),
    MEANS(DISK_FULL, RESOURCE_EXHAUSTED),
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
    failure->count = error->count;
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
