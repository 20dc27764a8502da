"""Results that come in batches, and are iterated one by one."""

from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import aclosing
from itertools import chain
from operator import attrgetter
from typing import Generic, TypeVar

from quipu._core import rpcs
from quipu._core.connection import Connection
from quipu._core.runtime import Runtime
from quipu._core.threads import Threads, iterate
from quipu.errors import UpcastError
from quipu.v1.event_pb2 import Event
from quipu.v1.event_store_pb2 import ReadRequest, ReadResponse
from quipu.v1.snapshot_pb2 import Snapshot

T = TypeVar("T")

Batches = AsyncGenerator[Sequence[T], None]

_upcast_error = attrgetter("upcast_error")
# Making objects for a whole large response at once is a third slower.
_EVENTS_AT_ONCE = 128


class Items(Generic[T]):
    """Iterate once: with `for` on the blocking client, with `async for` on asyncio's.

    The call begins with the loop, and leaving the loop cancels it.
    """

    def __init__(self, runtime: Runtime, batches: Batches[T]) -> None:
        self._blocking = isinstance(runtime, Threads)
        # Given up to the loop, so that the call is freed with the loop's iterator.
        self._batches: Batches[T] | None = batches

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(iterate(self._take(blocking=True)))

    async def __aiter__(self) -> AsyncGenerator[T, None]:
        async with aclosing(self._take(blocking=False)) as batches:
            async for batch in batches:
                for item in batch:
                    yield item

    def _take(self, *, blocking: bool) -> Batches[T]:
        if blocking != self._blocking:
            raise TypeError(f"this client needs `{'for' if self._blocking else 'async for'}`")
        batches, self._batches = self._batches, None
        if batches is None:
            raise RuntimeError("this has been iterated before: make the call again")
        return batches


class Reading(Items[Event]):
    """The events of a read. Its properties can be had once the loop has begun."""

    def __init__(self, connection: Connection, request: ReadRequest) -> None:
        self._first: ReadResponse | None = None
        self.checkpoint = request.after_checkpoint
        """Where to go on from. It moves once the loop is past a response's events."""
        super().__init__(connection.runtime, self._read(connection, request))

    @property
    def head(self) -> int:
        """The store's last position when the read began, for an append's condition."""
        return self._begun().head

    @property
    def stream_version(self) -> int:
        """For a single stream, its version at `head`, whatever the bounds."""
        return self._begun().stream_version

    @property
    def snapshot(self) -> Snapshot | None:
        """The state that the events follow, if `snapshot_kind` found one."""
        return self._begun().snapshot if self._begun().HasField("snapshot") else None

    @property
    def snapshot_token(self) -> str:
        """What `save_snapshot` needs to know of this read."""
        return self._begun().snapshot_token

    def _begun(self) -> ReadResponse:
        if self._first is None:
            raise RuntimeError("the read has not begun: iterate first")
        return self._first

    async def _read(self, connection: Connection, request: ReadRequest) -> Batches[Event]:
        async with aclosing(connection.responses(rpcs.READ, request)) as responses:
            async for response in responses:
                self._first = self._first or response
                for start in range(0, len(response.events), _EVENTS_AT_ONCE):
                    for events in sound(response.events[start : start + _EVENTS_AT_ONCE]):
                        yield events
                self.checkpoint = response.checkpoint


def sound(events: Sequence[Event]) -> Iterable[Sequence[Event]]:
    """Gives the events before the first that could not be upcast, and then raises for that one."""
    events = events[:]  # Protobuf makes an object at each visit; a list keeps them.
    if any(map(_upcast_error, events)):
        index = next(index for index, event in enumerate(events) if event.upcast_error)
        yield events[:index]
        raise UpcastError(events[index])
    yield events
