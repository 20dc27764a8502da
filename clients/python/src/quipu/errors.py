"""What a call can raise. Every error of the store or of the connection is a `QuipuError`."""

import grpc

from quipu.v1.append_pb2 import AppendResponse
from quipu.v1.event_pb2 import Event
from quipu.v1.failure_pb2 import Failure, Reason

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class QuipuError(Exception):
    """A failed call. `failure` has the facts, and no reason if the server did not give it."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        return self.failure.message

    @property
    def code(self) -> grpc.StatusCode:
        return _CODES.get(self.failure.code, grpc.StatusCode.UNKNOWN)

    @property
    def reason(self) -> str | None:
        """Such as "VERSION_CONFLICT". A reason that is newer than this client is its number."""
        number = self.failure.reason
        if number not in Reason.values():
            return str(number)
        return Reason.Name(number).removeprefix("REASON_") if number else None


class InvalidError(QuipuError):
    """The request is malformed, past a limit, or does not fit its type's policy."""

    @property
    def field(self) -> str:
        return self.failure.field


class ConflictError(QuipuError):
    """The decision behind an append is out of date. Read again, and decide again."""


class VersionConflictError(ConflictError):
    """A stream was not at the expected version."""

    @property
    def stream(self) -> str:
        return self.failure.stream

    @property
    def expected(self) -> int:
        return self.failure.expected_version

    @property
    def actual(self) -> int:
        return self.failure.actual_version


class ConditionFailedError(ConflictError):
    """The event at `position` matches the append's condition."""

    @property
    def position(self) -> int:
        return self.failure.position


class KeyReusedError(QuipuError):
    """The idempotency key was used for other events."""

    @property
    def first_answer(self) -> AppendResponse:
        return self.failure.first_answer


class HistoryChangedError(QuipuError):
    """The checkpoint is not from this store's history. Rebuild what was built up to it."""


class SubjectErasedError(QuipuError):
    """The event has personal data of a subject who is erased."""


class NotFoundError(QuipuError):
    """The thing named does not exist."""


class AccessError(QuipuError):
    """The server does not know the caller, or the caller lacks the right."""


class UnavailableError(QuipuError):
    """The server is out of reach, stopping, overloaded or too slow. A later try may work."""


class ClosedError(QuipuError):
    """The client is closed."""

    def __init__(self, failure: Failure | None = None) -> None:
        cancelled = grpc.StatusCode.CANCELLED.value[0]
        super().__init__(failure or Failure(code=cancelled, message="the client is closed"))


class OutcomeUnknownError(QuipuError):
    """The append may or may not be stored. Send it again with `key` to find out."""

    def __init__(self, failure: Failure, key: str) -> None:
        super().__init__(failure)
        self.args = (failure, key)
        self.key = key

    def __str__(self) -> str:
        return (
            f"the outcome of the append is unknown; send it again with the key {self.key!r}: "
            f"{self.failure.message}"
        )


class UpcastError(QuipuError):
    """The server could not upcast `event`, which is at its stored version."""

    def __init__(self, event: Event) -> None:
        super().__init__(
            Failure(
                reason=Reason.REASON_UPCAST_FAILED,
                code=grpc.StatusCode.FAILED_PRECONDITION.value[0],
                message=f"cannot upcast the event at {event.position}: {event.upcast_error}",
                position=event.position,
            )
        )
        self.args = (event,)
        self.event = event
