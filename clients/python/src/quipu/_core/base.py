"""Connecting, and the calls that give something to iterate, which look alike in both clients."""

from collections.abc import Callable, Mapping
from contextlib import aclosing
from datetime import datetime
from typing import ClassVar

from quipu._core import rpcs
from quipu._core.appender import Appender
from quipu._core.connection import Connection
from quipu._core.feed import Stop
from quipu._core.reading import Batches, Items, Reading, sound
from quipu._core.runtime import Runtime
from quipu._core.subscription import Checkpoint, follow
from quipu._core.target import Tls, make_target
from quipu.events import Selection, aware, selected
from quipu.v1.event_pb2 import Erasure, Event
from quipu.v1.event_store_pb2 import ListStreamsRequest, ReadRequest, StreamInfo, SubscribeRequest
from quipu.v1.groups_pb2 import ListGroupsRequest, ListGroupsResponse
from quipu.v1.privacy_pb2 import ExportSubjectRequest


def milliseconds(seconds: float) -> int:
    """At least 1, as 0 would stand for the server's default."""
    return max(round(seconds * 1000), 1)


class BaseClient:
    _make_runtime: ClassVar[Callable[[], Runtime]]

    def __init__(
        self,
        address: str | None = None,
        *,
        tls: Tls | None = None,
        token: str | None = None,
        token_in_clear: bool = False,
        timeout: float = 30,
    ) -> None:
        """Connects at the first call, to `address`, else QUIPU_SERVER, else 127.0.0.1:7420.

        Without `tls`, a token goes only to a loopback address, unless `token_in_clear` is set.
        `timeout` is the seconds that a call with one answer may take, with its retries.
        """
        self._runtime = type(self)._make_runtime()
        self._connection = Connection(
            self._runtime, make_target(address, tls, token, token_in_clear)
        )
        self._appender = Appender(self._connection)
        self._timeout = timeout

    def read(
        self,
        selection: Selection = None,
        *,
        backwards: bool = False,
        limit: int | None = None,
        after_position: int | None = None,
        after_checkpoint: str | None = None,
        to_position: int | None = None,
        after_version: int | None = None,
        to_version: int | None = None,
        recorded_from: datetime | None = None,
        recorded_until: datetime | None = None,
        occurred_from: datetime | None = None,
        occurred_until: datetime | None = None,
        withhold_personal: bool = False,
        raw: bool = False,
        max_versions: Mapping[str, int] | None = None,
        snapshot_kind: str | None = None,
    ) -> Reading:
        """The selected events, up to the head as it is when the loop begins."""
        if limit is not None and limit < 1:
            raise ValueError("the limit must be at least 1, or None")
        request = ReadRequest(
            **selected(selection),
            backwards=backwards,
            limit=limit,
            after_position=after_position,
            after_checkpoint=after_checkpoint,
            to_position=to_position,
            after_version=after_version,
            to_version=to_version,
            recorded_from=aware(recorded_from),
            recorded_until=aware(recorded_until),
            occurred_from=aware(occurred_from),
            occurred_until=aware(occurred_until),
            withhold_personal=withhold_personal,
            raw=raw,
            max_versions=max_versions,
            snapshot_kind=snapshot_kind,
        )
        return Reading(self._connection, request)

    def subscribe(
        self,
        selection: Selection = None,
        *,
        after_checkpoint: str | None = None,
        after_position: int | None = None,
        after_version: int | None = None,
        from_now: bool = False,
        heartbeat: float = 5,
        withhold_personal: bool = False,
        raw: bool = False,
        max_versions: Mapping[str, int] | None = None,
        stop: Stop | None = None,
    ) -> Items[Event | Erasure | Checkpoint]:
        """The selected events and all erasures, in order, and a checkpoint after each response.

        It resumes by itself after a lost connection, or a silence of three heartbeats.
        `stop` ends it at the next checkpoint.
        """
        request = SubscribeRequest(
            **selected(selection),
            after_checkpoint=after_checkpoint,
            after_position=after_position,
            after_version=after_version,
            from_now=from_now,
            heartbeat_ms=milliseconds(heartbeat),
            withhold_personal=withhold_personal,
            raw=raw,
            max_versions=max_versions,
        )
        return Items(self._runtime, follow(self._connection, request, stop or Stop()))

    def list_streams(self, prefix: str = "", *, after: str = "") -> Items[StreamInfo]:
        """The streams, in the byte order of their names."""
        request = ListStreamsRequest(prefix=prefix, after=after)

        async def pages() -> Batches[StreamInfo]:
            while True:
                page = await self._connection.unary(rpcs.LIST_STREAMS, request, self._timeout)
                yield page.streams
                if not page.next_after:
                    return
                request.after = page.next_after

        return Items(self._runtime, pages())

    def export_subject(
        self, subject: str, *, raw: bool = False, max_versions: Mapping[str, int] | None = None
    ) -> Items[Event | Erasure]:
        """Every event with values sealed for the subject, and their erasure if there was one."""
        request = ExportSubjectRequest(subject=subject, raw=raw, max_versions=max_versions)

        async def batches() -> Batches[Event | Erasure]:
            async with aclosing(
                self._connection.responses(rpcs.EXPORT_SUBJECT, request)
            ) as responses:
                async for response in responses:
                    for events in sound(response.events):
                        yield events
                    yield response.erasures

        return Items(self._runtime, batches())

    def list_groups(
        self, group: str = "", *, parked_limit: int | None = None, parked_after: str = ""
    ) -> Items[ListGroupsResponse]:
        """Describes all groups, or the one named."""
        request = ListGroupsRequest(
            group=group, parked_limit=parked_limit, parked_after=parked_after
        )

        async def batches() -> Batches[ListGroupsResponse]:
            async with aclosing(self._connection.responses(rpcs.LIST_GROUPS, request)) as responses:
                async for response in responses:
                    yield [response]

        return Items(self._runtime, batches())

    def _or_default(self, timeout: float | None) -> float:
        return self._timeout if timeout is None else timeout
