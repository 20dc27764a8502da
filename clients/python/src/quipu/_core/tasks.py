"""The asyncio runtime."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Coroutine
from typing import Any, Generic, TypeVar

import grpc.aio
from google.protobuf.message import Message

from quipu._core.runtime import Call, Mailbox, Requests, Target
from quipu.errors import ClosedError

T = TypeVar("T")


async def _answer(call: Awaitable[T]) -> T:
    """Tells a closed channel from a cancelled task, which gRPC reports alike."""
    try:
        return await call
    except asyncio.CancelledError:
        task = asyncio.current_task()
        if task is None or task.cancelling():
            raise
        raise ClosedError from None


def _wake(*waiters: asyncio.Future[None]) -> None:
    for waiter in waiters:
        if not waiter.done():
            waiter.set_result(None)


class _Waker:
    """Wakes readers a turn late, so that the next batch of appends is sent before they run."""

    def __init__(self) -> None:
        self._due: list[asyncio.Future[None]] = []

    def add(self, waiter: asyncio.Future[None]) -> None:
        if not self._due:
            waiter.get_loop().call_soon(self._wake_all)
        self._due.append(waiter)

    def _wake_all(self) -> None:
        _wake(*self._due)
        self._due.clear()


class _Mailbox(Generic[T]):
    """Every queued append has one, and an `asyncio.Queue` with a timeout costs far more."""

    def __init__(self, waker: _Waker) -> None:
        self._waker = waker
        self._items: deque[T] = deque()
        self._waiter: asyncio.Future[None] | None = None

    def put(self, item: T) -> None:
        self._items.append(item)
        if self._waiter:
            self._waker.add(self._waiter)
            self._waiter = None

    async def get(self, timeout: float | None = None) -> T | None:
        if not self._items and timeout != 0:
            loop = asyncio.get_running_loop()
            self._waiter = waiter = loop.create_future()
            timer = None if timeout is None else loop.call_later(timeout, _wake, waiter)
            try:
                await waiter
            finally:
                if timer:
                    timer.cancel()
        return self._items.popleft() if self._items else None


class _Call:
    def __init__(self, call: Any) -> None:
        self._call = call

    async def next(self) -> Any:
        response = await _answer(self._call.read())
        return None if response is grpc.aio.EOF else response

    def cancel(self) -> None:
        self._call.cancel()


class Tasks:
    def __init__(self) -> None:
        self._waker = _Waker()
        # The loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()

    def open(self, target: Target) -> grpc.aio.Channel:
        if target.credentials is None:
            return grpc.aio.insecure_channel(target.address, target.options)
        return grpc.aio.secure_channel(target.address, target.credentials, target.options)

    async def close(self, channel: grpc.aio.Channel) -> None:
        await channel.close(None)

    async def unary(self, method: Any, request: Message, **options: Any) -> Any:
        return await _answer(method(request, **options))

    def stream(self, method: Any, request: Message | Requests, **options: Any) -> Call[Any]:
        return _Call(method(request, **options))

    def mailbox(self) -> Mailbox[Any]:
        return _Mailbox(self._waker)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
