"""Load, fold, decide, append."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from typing import Generic, TypeVar

from quipu._core import rpcs
from quipu._core.appender import Appender
from quipu._core.connection import Connection
from quipu._core.feed import log
from quipu._core.reading import sound
from quipu._core.runtime import backoff
from quipu.errors import KeyReusedError, UnavailableError, VersionConflictError
from quipu.events import Expectation, selected, to_stream
from quipu.v1.append_pb2 import AppendRequest, AppendResponse
from quipu.v1.event_pb2 import Event, NewEvent
from quipu.v1.event_store_pb2 import ReadRequest
from quipu.v1.snapshot_pb2 import SaveSnapshotRequest

S = TypeVar("S")


@dataclass(frozen=True)
class Snapshots(Generic[S]):
    kind: str
    """Names the fold and the form of its state, such as "order/3". Change it when they do."""
    encode: Callable[[S], bytes]
    decode: Callable[[bytes], S]
    every: int = 100
    """A command saves a snapshot if it had to fold this many events."""


@dataclass(frozen=True)
class Aggregate(Generic[S]):
    """How a stream's events fold into a state."""

    initial: Callable[[], S]
    evolve: Callable[[S, Event], S]
    snapshots: Snapshots[S] | None = None
    max_versions: Mapping[str, int] | None = None
    """By type, the highest schema version that `evolve` knows."""


@dataclass(frozen=True)
class Loaded(Generic[S]):
    state: S
    version: int


@dataclass(frozen=True)
class Executed:
    version: int
    """The stream's version after the command."""
    position: int | None = None
    """That of the command's last event, if it had any."""
    duplicate: bool = False
    """True if the command had been stored before: this is its first answer."""


class Fold(Generic[S]):
    """A stream's state, which can be brought up to date."""

    def __init__(
        self, connection: Connection, stream: str, aggregate: Aggregate[S], timeout: float
    ) -> None:
        self._connection = connection
        self._aggregate = aggregate
        self._token = ""
        self._snapshot_version = 0
        self._deadline = time.monotonic() + timeout
        self.timeout = timeout
        self.stream = stream
        self.state = aggregate.initial()
        self.version = 0

    @property
    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    async def catch_up(self, to_version: int | None = None) -> None:
        failures = 0
        while True:
            try:
                return await self._read(to_version)
            except UnavailableError:
                pause = backoff(failures)
                if pause >= self.time_left:
                    raise
            await self._connection.runtime.sleep(pause)
            failures += 1

    async def _read(self, to_version: int | None, *, from_snapshot: bool = True) -> None:
        snapshots, evolve = self._aggregate.snapshots, self._aggregate.evolve
        request = ReadRequest(
            **selected(self.stream),
            after_version=self.version,
            to_version=to_version,
            max_versions=self._aggregate.max_versions,
        )
        if snapshots and from_snapshot and self.version == 0:
            request.snapshot_kind = snapshots.kind
        async with aclosing(
            self._connection.responses(rpcs.READ, request, self.time_left)
        ) as responses:
            async for response in responses:
                if request.snapshot_kind:
                    self._token = response.snapshot_token
                if snapshots and response.HasField("snapshot"):
                    try:
                        self.state = snapshots.decode(response.snapshot.data)
                    except Exception as error:
                        log.warning("passing over the snapshot of %r: %s", self.stream, error)
                        return await self._read(to_version, from_snapshot=False)
                    self.version = self._snapshot_version = response.snapshot.version
                for events in sound(response.events):
                    for event in events:
                        self.state = evolve(self.state, event)
                        self.version = event.version

    async def save_if_due(self) -> None:
        snapshots = self._aggregate.snapshots
        if not snapshots or self.version - self._snapshot_version < max(snapshots.every, 1):
            return
        try:
            request = SaveSnapshotRequest(
                stream=self.stream,
                kind=snapshots.kind,
                version=self.version,
                data=snapshots.encode(self.state),
                snapshot_token=self._token,
            )
            await self._connection.unary(rpcs.SAVE_SNAPSHOT, request, self.timeout / 10)
        except Exception as error:
            log.warning("no snapshot of %r was saved: %s", self.stream, error)


@dataclass(frozen=True)
class Command(Generic[S]):
    appender: Appender
    connection: Connection
    fold: Fold[S]
    decide: Callable[[S], Iterable[NewEvent]]
    id: str | None

    async def run(self) -> Executed:
        await self.fold.catch_up()
        # Before `decide` sees the state: whatever that does to it must not be kept.
        await self.fold.save_if_due()
        conflicts = 0
        while True:
            try:
                return await self._try()
            except VersionConflictError:
                pause = backoff(conflicts, first=0.002, most=0.2)
                # Leave time for the attempt, so that what is raised in the end is the conflict.
                if self.fold.time_left - pause < self.fold.timeout / 10:
                    raise
            await self.connection.runtime.sleep(pause)
            await self.fold.catch_up()
            conflicts += 1

    async def _try(self) -> Executed:
        try:
            events = list(self.decide(self.fold.state))
        except Exception:
            if first := await self._first_answer():
                return first
            raise
        if not events:
            return await self._first_answer() or Executed(self.fold.version)
        return await self._append(events, self.fold.version)

    async def _first_answer(self) -> Executed | None:
        """An append of no events finds out whether its key is used, and does not use it."""
        if not self.id:
            return None
        answer = await self._append([], "any")
        return answer if answer.duplicate else None

    async def _append(self, events: list[NewEvent], expect: Expectation) -> Executed:
        part = to_stream(self.fold.stream, events, expect=expect)
        request = AppendRequest(streams=[part], idempotency_key=self.id)
        try:
            answer = await self.appender.append(request, self.fold.time_left)
        except KeyReusedError as error:
            if not (version := self._version_in(error.first_answer)):
                raise  # The id is that of a command on another stream.
            return Executed(version, error.first_answer.last_position, duplicate=True)
        # Without an id, a duplicate is only this run's own retry.
        duplicate = answer.duplicate and bool(self.id)
        return Executed(self._version_in(answer), answer.last_position, duplicate)

    def _version_in(self, answer: AppendResponse) -> int:
        return next((each.version for each in answer.streams if each.stream == self.fold.stream), 0)
