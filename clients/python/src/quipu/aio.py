"""The client for asyncio. Everything but the client itself is in `quipu`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Self

from quipu._core import rpcs
from quipu._core.base import BaseClient, milliseconds
from quipu._core.commands import Aggregate, Command, Executed, Fold, Loaded, S
from quipu._core.feed import Stop
from quipu._core.member import Delivery, Member, log_failure
from quipu._core.tasks import Tasks
from quipu.events import Expectation, Selection, expected, names, selected
from quipu.v1 import admin_pb2, groups_pb2, privacy_pb2, schemas_pb2, snapshot_pb2
from quipu.v1.append_pb2 import AppendCondition, AppendRequest, AppendResponse, StreamAppend
from quipu.v1.event_pb2 import Erasure, NewEvent

__all__ = ["Client"]


# The blocking client borrows these methods, so none of them may call another.
class Client(BaseClient):
    """A connection to a store. Make it in the event loop that uses it, and share it among tasks."""

    _make_runtime = Tasks

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    async def close(self) -> None:
        """Ends whatever is still running with an error. Stop members first, so that they leave."""
        await self._connection.close()

    async def append(
        self,
        stream: str,
        events: Iterable[NewEvent],
        *,
        expect: Expectation,
        key: str | None = None,
        condition: AppendCondition | None = None,
        timeout: float | None = None,
    ) -> AppendResponse:
        """Stores the events, all or none, if the stream is at the version `expect`.

        It is retried under its idempotency `key`, which is made up if there is none.
        """
        request = AppendRequest(condition=condition, idempotency_key=key)
        request.streams.add(stream=stream, events=events, **expected(expect))
        return await self._appender.append(request, self._or_default(timeout))

    async def append_to_streams(
        self,
        parts: Iterable[StreamAppend],
        *,
        key: str | None = None,
        condition: AppendCondition | None = None,
        timeout: float | None = None,
    ) -> AppendResponse:
        """As `append`, and atomic across streams. `quipu.to_stream` makes the parts."""
        request = AppendRequest(streams=parts, condition=condition, idempotency_key=key)
        return await self._appender.append(request, self._or_default(timeout))

    async def load(
        self,
        stream: str,
        aggregate: Aggregate[S],
        *,
        to_version: int | None = None,
        timeout: float | None = None,
    ) -> Loaded[S]:
        """Folds a stream, from a snapshot if the aggregate has them."""
        fold = Fold(self._connection, stream, aggregate, self._or_default(timeout))
        await fold.catch_up(to_version)
        return Loaded(fold.state, fold.version)

    async def execute(
        self,
        stream: str,
        aggregate: Aggregate[S],
        decide: Callable[[S], Iterable[NewEvent]],
        *,
        command_id: str | None = None,
        timeout: float | None = None,
    ) -> Executed:
        """Loads the stream, and appends what `decide` makes of its state.

        After a conflict, `decide` is asked again with the newer state, so it must change nothing,
        the state included. It rejects the command by raising. If `command_id` was stored before,
        the result is the first one, whatever `decide` does now.
        """
        fold = Fold(self._connection, stream, aggregate, self._or_default(timeout))
        return await Command(self._appender, self._connection, fold, decide, command_id).run()

    async def consume(
        self,
        group: str,
        selection: Selection,
        handler: Callable[[Delivery], object],
        *,
        on_erasure: Callable[[Erasure], object] | None,
        on_error: Callable[[Delivery, Exception], object] = log_failure,
        stop: Stop | None = None,
        start: groups_pb2.GroupStart | None = None,
        member: str | None = None,
        window: int | None = None,
        ack_timeout: float | None = None,
        max_attempts: int | None = None,
        backoff: float | None = None,
        heartbeat: float = 5,
        withhold_personal: bool = False,
        raw: bool = False,
        max_versions: Mapping[str, int] | None = None,
    ) -> None:
        """Works as a member of the group until it is stopped, cancelled or interrupted.

        An event is acknowledged when `handler` returns. If that raises, the event fails, or for
        `Park` is parked, and the exception goes to `on_error`. `on_erasure` deletes what was kept
        of a subject; pass None if nothing is kept. An exception from either of those two ends the
        call. With asyncio, all three may be coroutine functions. Times are in seconds.
        """
        join = groups_pb2.Join(
            **selected(selection),
            group=group,
            start=start,
            member=member,
            window=window,
            ack_timeout_ms=None if ack_timeout is None else milliseconds(ack_timeout),
            max_attempts=max_attempts,
            backoff_ms=None if backoff is None else milliseconds(backoff),
            heartbeat_ms=milliseconds(heartbeat),
            withhold_personal=withhold_personal,
            raw=raw,
            max_versions=max_versions,
        )
        await Member(self._connection, join, handler, on_erasure, on_error, stop or Stop()).run()

    async def reset_group(self, group: str, start: groups_pb2.GroupStart) -> int:
        """Moves a group, and gives the position that it goes on after."""
        request = groups_pb2.ResetGroupRequest(group=group, start=start)
        return (await self._connection.unary(rpcs.RESET_GROUP, request, self._timeout)).position

    async def release_parked(
        self, group: str, streams: Iterable[str] = (), *, all: bool = False, skip: bool = False
    ) -> int:
        """Retries or skips the parked events of some streams or all, and gives their number."""
        request = groups_pb2.ReleaseParkedRequest(
            group=group, streams=names(streams), all=all, skip=skip
        )
        return (await self._connection.unary(rpcs.RELEASE_PARKED, request, self._timeout)).released

    async def delete_group(self, group: str) -> None:
        """Forgets a group. Its members end with `NotFoundError`."""
        request = groups_pb2.DeleteGroupRequest(group=group)
        await self._connection.unary(rpcs.DELETE_GROUP, request, self._timeout)

    async def save_snapshot(
        self, stream: str, kind: str, data: bytes, *, version: int, token: str
    ) -> bool:
        """Keeps a state that was folded from the read with that token, unless it is too old."""
        request = snapshot_pb2.SaveSnapshotRequest(
            stream=stream, kind=kind, data=data, version=version, snapshot_token=token
        )
        return (await self._connection.unary(rpcs.SAVE_SNAPSHOT, request, self._timeout)).kept

    async def drop_snapshots(self, kind: str, *, stream: str | None = None) -> int:
        """Deletes the snapshots of a kind, and gives their number."""
        request = snapshot_pb2.DropSnapshotsRequest(kind=kind, stream=stream)
        return (await self._connection.unary(rpcs.DROP_SNAPSHOTS, request, self._timeout)).dropped

    async def erase(self, subject: str, *, dry_run: bool = False) -> privacy_pb2.EraseResponse:
        """Destroys a subject's key, for good, and gives the receipt."""
        request = privacy_pb2.EraseRequest(subject=subject, dry_run=dry_run)
        return await self._connection.unary(rpcs.ERASE, request, self._timeout)

    async def apply_schema(
        self,
        document: str,
        *,
        dry_run: bool = False,
        replace: bool = False,
        accept_clear: bool = False,
        on_progress: Callable[[schemas_pb2.ApplyResponse], None] | None = None,
    ) -> schemas_pb2.ApplyResult:
        """Adds the rules of a JSON document, once they are checked against the stored events."""
        request = schemas_pb2.ApplyRequest(
            document=document, dry_run=dry_run, replace=replace, accept_clear=accept_clear
        )
        return (await self._connection.last(rpcs.APPLY_SCHEMA, request, on_progress)).result

    async def list_schema(self) -> schemas_pb2.ListResponse:
        """The store's rules, as a document that `apply_schema` takes."""
        return await self._connection.unary(
            rpcs.LIST_SCHEMA, schemas_pb2.ListRequest(), self._timeout
        )

    async def info(self) -> admin_pb2.InfoResponse:
        """Describes the server and its store."""
        return await self._connection.unary(rpcs.INFO, admin_pb2.InfoRequest(), self._timeout)

    async def backup(
        self, *, on_progress: Callable[[admin_pb2.BackupResponse], None] | None = None
    ) -> admin_pb2.Generation:
        """Adds a generation to the server's backup folder."""
        request = admin_pb2.BackupRequest()
        return (await self._connection.last(rpcs.BACKUP, request, on_progress)).generation

    async def verify(
        self,
        checkpoint: str | None = None,
        *,
        on_progress: Callable[[admin_pb2.VerifyResponse], None] | None = None,
    ) -> admin_pb2.VerifyResult:
        """Checks the store, and raises if it is damaged. `on_progress` gets each problem."""
        request = admin_pb2.VerifyRequest(checkpoint=checkpoint)
        return (await self._connection.last(rpcs.VERIFY, request, on_progress)).result
