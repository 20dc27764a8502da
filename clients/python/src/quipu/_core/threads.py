"""The blocking runtime."""

import contextlib
import queue
import threading
import time
from collections.abc import AsyncGenerator, Coroutine, Generator
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from quipu._core.runtime import Call, Mailbox, Requests, Target

T = TypeVar("T")


def run(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never suspends."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    work.close()
    raise TypeError("the blocking client cannot await: use quipu.aio")


def iterate(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    """The items of an asynchronous generator that never suspends."""
    try:
        with contextlib.suppress(StopAsyncIteration):
            while True:
                yield run(items.asend(None))
    finally:
        run(items.aclose())


class _Mailbox(Generic[T]):
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[T] = queue.SimpleQueue()

    def put(self, item: T) -> None:
        self._items.put(item)

    async def get(self, timeout: float | None = None) -> T | None:
        try:
            return self._items.get(timeout=timeout and max(timeout, 0))
        except queue.Empty:
            return None


class _Call:
    def __init__(self, call: Any) -> None:
        self._call = call

    async def next(self) -> Any:
        return next(self._call, None)

    def cancel(self) -> None:
        self._call.cancel()


class Threads:
    def open(self, target: Target) -> grpc.Channel:
        if target.credentials is None:
            return grpc.insecure_channel(target.address, target.options)
        return grpc.secure_channel(target.address, target.credentials, target.options)

    async def close(self, channel: grpc.Channel) -> None:
        channel.close()

    async def unary(self, method: Any, request: Message, **options: Any) -> Any:
        return method(request, **options)

    def stream(self, method: Any, request: Message | Requests, **options: Any) -> Call[Any]:
        sent = request if isinstance(request, Message) else iterate(request)
        return _Call(method(sent, **options))

    def mailbox(self) -> Mailbox[Any]:
        return _Mailbox()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        threading.Thread(target=run, args=[work], name="quipu", daemon=True).start()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
