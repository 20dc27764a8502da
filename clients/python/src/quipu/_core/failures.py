"""From what gRPC and the server report to the client's errors."""

from typing import Any

import grpc
from google.rpc.status_pb2 import Status

from quipu import errors
from quipu.v1.failure_pb2 import Failure, Reason

_BY_REASON: dict[int, type[errors.QuipuError]] = {
    Reason.REASON_INVALID: errors.InvalidError,
    Reason.REASON_POLICY_UNMET: errors.InvalidError,
    Reason.REASON_VERSION_CONFLICT: errors.VersionConflictError,
    Reason.REASON_CONDITION_FAILED: errors.ConditionFailedError,
    Reason.REASON_KEY_REUSED: errors.KeyReusedError,
    Reason.REASON_HISTORY_CHANGED: errors.HistoryChangedError,
    Reason.REASON_SUBJECT_ERASED: errors.SubjectErasedError,
    Reason.REASON_NOT_FOUND: errors.NotFoundError,
    Reason.REASON_UNAUTHENTICATED: errors.AccessError,
    Reason.REASON_FORBIDDEN: errors.AccessError,
    Reason.REASON_OVERLOADED: errors.UnavailableError,
    Reason.REASON_UNAVAILABLE: errors.UnavailableError,
}

# The codes that gRPC gives a call that was cut off.
_CUT_OFF = {
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.UNKNOWN,
}


def error_of_failure(failure: Failure) -> errors.QuipuError:
    return _BY_REASON.get(failure.reason, errors.QuipuError)(failure)


def error_of_call(call: Any) -> errors.QuipuError:
    failure = Failure()
    for key, value in call.trailing_metadata() or ():
        if key == "grpc-status-details-bin" and any(
            detail.Unpack(failure) for detail in Status.FromString(value).details
        ):
            return error_of_failure(failure)
    kind = errors.UnavailableError if call.code() in _CUT_OFF else errors.QuipuError
    return kind(Failure(code=call.code().value[0], message=call.details() or call.code().name))


def timed_out(message: str) -> errors.UnavailableError:
    code = grpc.StatusCode.DEADLINE_EXCEEDED.value[0]
    return errors.UnavailableError(Failure(code=code, message=message))
