"""Sends appends, together where they are concurrent, until each has an answer.

One call is in flight at a time, and nothing passes an append that is being retried, so appends are
decided in the order of their submission. A caller who finds nothing in flight sends its own append.
Those who come meanwhile queue up for a background sender, which no caller's cancellation reaches.
Every caller waits for its answer, so the queue holds at most one append for each.
"""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import grpc

from quipu._core import rpcs
from quipu._core.connection import Connection
from quipu._core.failures import error_of_failure, timed_out
from quipu._core.runtime import Mailbox, backoff
from quipu.errors import (
    ClosedError,
    ConflictError,
    InvalidError,
    KeyReusedError,
    OutcomeUnknownError,
    QuipuError,
    UnavailableError,
)
from quipu.v1.append_pb2 import AppendRequest, AppendResponse
from quipu.v1.event_store_pb2 import AppendBatchRequest
from quipu.v1.failure_pb2 import Failure, Reason

_MAX_BYTES = 4 << 20
_MAX_APPENDS = 1000
_MAX_STREAMS = 4096
_MAX_EVENTS = 100_000
# The tag and the length before each append of a batch.
_FRAMING_BYTES = 5
# Up to this many appends, one more call costs more than it gains.
_SMALL_BATCH = 16

_Outcome = AppendResponse | QuipuError


@dataclass(slots=True)
class _Append:
    request: AppendRequest
    size: int
    deadline: float
    settled: Mailbox[bool] | None = None
    outcome: _Outcome | None = None
    in_flight: bool = False
    doubtful: bool = False
    abandoned: bool = False

    def record(self, outcome: _Outcome) -> bool:
        """Notes how an attempt went, and says whether to make another."""
        self.outcome = outcome
        again = isinstance(outcome, QuipuError) and self._weigh(outcome)
        self.in_flight = False
        if self.settled and not again:
            self.settled.put(True)
        return again

    def _weigh(self, error: QuipuError) -> bool:
        passing = isinstance(error, UnavailableError)
        unknown = error.failure.reason == Reason.REASON_OUTCOME_UNKNOWN
        cut_off = (passing and not error.reason) or isinstance(error, ClosedError)
        self.doubtful |= unknown or cut_off
        return passing or unknown

    def result(self) -> AppendResponse:
        in_flight = self.in_flight  # Read first: `record` clears it last.
        outcome = self.outcome or timed_out("the append got no answer in time")
        if isinstance(outcome, AppendResponse):
            return outcome
        # The key is looked up before these checks, so they also speak for earlier attempts.
        certain = isinstance(outcome, ConflictError | KeyReusedError) or outcome.reason == "INVALID"
        if (in_flight or self.doubtful) and not certain:
            raise OutcomeUnknownError(outcome.failure, self.request.idempotency_key) from outcome
        raise outcome


class Appender:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._runtime = connection.runtime
        self._lock = threading.Lock()  # Never held across an await.
        self._queue = deque[_Append]()
        self._sending = False
        # Drawing each key from the system would give up the interpreter's lock at each append.
        self._key_prefix = os.urandom(12).hex()
        self._key_numbers = itertools.count()

    async def append(self, request: AppendRequest, timeout: float) -> AppendResponse:
        """Takes `request` over, and gives it a key if it has none."""
        if self._connection.closed:
            raise ClosedError
        if not request.idempotency_key:
            request.idempotency_key = f"{self._key_prefix}-{next(self._key_numbers)}"
        append = _Append(request, _checked_size(request), time.monotonic() + timeout)
        with self._lock:
            if self._sending:
                append.settled = self._runtime.mailbox()
                self._queue.append(append)
            self._sending = True
        try:
            if append.settled:
                await append.settled.get(timeout)
            else:
                await self._deliver([append])
        finally:
            with self._lock:
                append.abandoned = True
            if not append.settled and (batch := self._next_batch(1)):
                self._runtime.spawn(self._drain(batch))
        return append.result()

    async def _drain(self, batch: list[_Append]) -> None:
        while batch:
            await self._deliver(batch)
            batch = self._next_batch(len(batch))

    def _next_batch(self, answered: int) -> list[_Append]:
        """The front of the queue, within a request's limits. Taking nothing ends the sender's turn.

        It takes half of the callers, counting those just `answered`, so that the server works for
        one half while the other prepares its next appends.
        """
        batch: list[_Append] = []
        size = streams = events = 0
        with self._lock:
            half = (len(self._queue) + answered + 1) // 2
            most = min(max(half, _SMALL_BATCH), _MAX_APPENDS)
            while self._queue and len(batch) < most:
                parts = self._queue[0].request.streams
                size += self._queue[0].size + _FRAMING_BYTES
                streams += len(parts)
                for part in parts:
                    events += len(part.events)
                if batch and (size > _MAX_BYTES or streams > _MAX_STREAMS or events > _MAX_EVENTS):
                    break
                batch.append(self._queue.popleft())
            self._sending = bool(batch)
        return batch

    async def _deliver(self, batch: list[_Append]) -> None:
        failures = 0
        while batch := self._claim(batch):
            deadline = max(append.deadline for append in batch)
            outcomes = await self._send([append.request for append in batch], deadline)
            batch = [
                append
                for append, outcome in zip(batch, outcomes, strict=True)
                if append.record(outcome)
            ]
            if batch:
                left = max(deadline - time.monotonic(), 0)
                await self._runtime.sleep(min(backoff(failures), left))
                failures += 1

    def _claim(self, batch: list[_Append]) -> list[_Append]:
        """Marks as in flight those whose callers still wait."""
        now = time.monotonic()
        with self._lock:
            batch = [append for append in batch if not append.abandoned and append.deadline > now]
            for append in batch:
                append.in_flight = True
        return batch

    async def _send(self, requests: list[AppendRequest], deadline: float) -> Sequence[_Outcome]:
        timeout = deadline - time.monotonic()
        try:
            if len(requests) == 1:
                return [await self._connection.unary(rpcs.APPEND, requests[0], timeout)]
            batch = AppendBatchRequest(appends=requests)
            answer = await self._connection.unary(rpcs.APPEND_BATCH, batch, timeout)
        except QuipuError as error:
            # Each caller raises an exception of its own, with its own traceback.
            return [type(error)(error.failure) for _ in requests]
        return [
            result.response if result.HasField("response") else error_of_failure(result.failure)
            for result in answer.results
        ]


def _checked_size(request: AppendRequest) -> int:
    """Far past the limit, gRPC would refuse the request before the server could say why."""
    size = request.ByteSize()
    if size > _MAX_BYTES:
        raise InvalidError(
            Failure(
                reason=Reason.REASON_INVALID,
                code=grpc.StatusCode.INVALID_ARGUMENT.value[0],
                message=f"request: has {size} bytes, and an append may have at most 4 MiB",
                field="request",
            )
        )
    return size
