"""A member of a group: hands deliveries to handlers, and answers for them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from quipu._core import rpcs
from quipu._core.connection import Connection
from quipu._core.feed import Feed, Stop, log
from quipu._core.reading import sound
from quipu._core.runtime import Mailbox, Requests
from quipu.errors import QuipuError, UnavailableError
from quipu.v1.event_pb2 import Erasure, Event
from quipu.v1.failure_pb2 import Reason
from quipu.v1.groups_pb2 import ConsumeRequest, ConsumeResponse, Join

# A field of ConsumeRequest, and a position to add to it.
_Field = Literal["acks", "fails", "parks", "erasure_acks", "leave"]
_Outbox = Mailbox[tuple[_Field, int]]
_LEAVE: tuple[_Field, int] = ("leave", 0)


@dataclass(frozen=True, slots=True)
class Delivery:
    event: Event
    number: int
    """Which delivery of the event this is, from 1."""

    @property
    def redelivered(self) -> bool:
        """True if the event may have been handled before, in part or in whole."""
        return self.number > 1


class Park(Exception):
    """A handler raises this for an event that no retry would help."""


def log_failure(delivery: Delivery, error: Exception) -> None:
    log.error("the handler failed at position %d", delivery.event.position, exc_info=error)


@dataclass(frozen=True)
class Member:
    connection: Connection
    join: Join
    handler: Callable[[Delivery], object]
    on_erasure: Callable[[Erasure], object] | None
    on_error: Callable[[Delivery, Exception], object]
    stop: Stop

    async def run(self) -> None:
        # The window bounds what the server sends.
        feed = Feed(self.connection, rpcs.CONSUME, self.join.heartbeat_ms, self.stop, paced=False)
        async with feed:
            while not self.stop.is_set():
                outbox: _Outbox = self.connection.runtime.mailbox()
                try:
                    feed.start(_requests(self.join, outbox))
                    error = await self._serve(feed, outbox)
                finally:
                    outbox.put(_LEAVE)
                if error:
                    reset = error.failure.reason == Reason.REASON_GROUP_RESET
                    if not reset and not isinstance(error, UnavailableError):
                        raise error
                    await feed.recover(error)

    async def _serve(self, feed: Feed[ConsumeResponse], outbox: _Outbox) -> QuipuError | None:
        """Works through one call, and gives its error. What a handler raises is raised."""
        joined = False
        try:
            while True:
                try:
                    response = await feed.next()
                except QuipuError as error:
                    joined = False
                    return error
                if response is None:
                    return None
                # A later join must not bring a deleted group back.
                joined = self.join.must_exist = True
                await self._handle(response, feed, outbox)
        finally:
            if joined:
                await self._leave(feed, outbox)

    async def _leave(self, feed: Feed[ConsumeResponse], outbox: _Outbox) -> None:
        outbox.put(_LEAVE)
        try:
            await feed.drain()
        except QuipuError as error:
            log.warning(
                "the last events of the group %r may come again: %s", self.join.group, error
            )

    async def _handle(
        self, response: ConsumeResponse, feed: Feed[ConsumeResponse], outbox: _Outbox
    ) -> None:
        numbers = {again.position: again.delivery for again in response.redeliveries}
        failed_streams: set[str] = set()
        for events in sound(response.events):
            for event in events:
                if feed.over:
                    return
                if event.stream in failed_streams:
                    continue
                delivery = Delivery(event, numbers.get(event.position, 1))
                try:
                    await _finished(self.handler(delivery))
                except Exception as error:
                    failed_streams.add(event.stream)
                    outbox.put(("parks" if isinstance(error, Park) else "fails", event.position))
                    await _finished(self.on_error(delivery, error))
                else:
                    outbox.put(("acks", event.position))
        for erasure in response.erasures:
            if feed.over:
                return
            if self.on_erasure:
                await _finished(self.on_erasure(erasure))
            outbox.put(("erasure_acks", erasure.position))


async def _finished(result: object) -> None:
    if result is not None and inspect.isawaitable(result):
        await result


async def _requests(join: Join, outbox: _Outbox) -> Requests:
    """Each request takes the answers that came while the one before was being sent."""
    yield ConsumeRequest(join=join)
    answer = None
    while answer != _LEAVE:
        request = ConsumeRequest()
        answer = await outbox.get()
        while answer and answer != _LEAVE:
            field, position = answer
            getattr(request, field).append(position)
            answer = await outbox.get(0)
        if request.ListFields():
            yield request
