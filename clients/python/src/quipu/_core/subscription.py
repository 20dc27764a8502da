"""Follows the log from call to call, with no gap and no repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from quipu._core import rpcs
from quipu._core.connection import Connection
from quipu._core.feed import Feed, Stop
from quipu._core.reading import Batches, sound
from quipu.errors import UnavailableError
from quipu.v1.event_pb2 import Erasure, Event
from quipu.v1.event_store_pb2 import SubscribeRequest, SubscribeResponse

_position = attrgetter("position")


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Everything up to here has been handed over. Commit it with what was built from that."""

    value: str
    """For `after_checkpoint`."""
    position: int
    head: int
    caught_up: bool
    append_continues: bool
    """True in the middle of an append that is too large for one response."""


async def follow(
    connection: Connection, request: SubscribeRequest, stop: Stop
) -> Batches[Event | Erasure | Checkpoint]:
    async with Feed(connection, rpcs.SUBSCRIBE, request.heartbeat_ms, stop, paced=True) as feed:
        while not stop.is_set():
            try:
                feed.start(request)
                while (response := await feed.next()) is not None:
                    for batch in _in_order(response):
                        yield batch
                    request.after_position = request.after_version = 0
                    request.from_now = False
                    request.after_checkpoint = response.checkpoint
            except UnavailableError as error:
                await feed.recover(error)


def _in_order(response: SubscribeResponse) -> Iterator[Sequence[Event | Erasure | Checkpoint]]:
    for events in sound(response.events):
        erasures: Sequence[Erasure] = response.erasures
        if len(events) < len(response.events):
            end = response.events[len(events)].position
            erasures = [erasure for erasure in erasures if erasure.position < end]
        yield sorted([*events, *erasures], key=_position) if erasures else events
    yield [
        Checkpoint(
            response.checkpoint,
            response.position,
            response.head,
            response.caught_up,
            response.append_continues,
        )
    ]
