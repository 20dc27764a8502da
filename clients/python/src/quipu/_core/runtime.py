"""All that differs between the blocking client and the asyncio one."""

import random
from collections.abc import AsyncGenerator, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import grpc
from google.protobuf.message import Message

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Requests = AsyncGenerator[Message, None]


@dataclass(frozen=True)
class Target:
    """Where to connect, and how."""

    address: str
    credentials: grpc.ChannelCredentials | None
    options: Sequence[tuple[str, int | str]]
    metadata: tuple[tuple[str, str], ...] | None


class Mailbox(Protocol[T]):
    """A queue with one reader."""

    def put(self, item: T) -> None: ...

    async def get(self, timeout: float | None = None) -> T | None:
        """The next item, or None after `timeout` seconds."""


class Call(Protocol[T_co]):
    """A call whose responses stream."""

    async def next(self) -> T_co | None:
        """The next response, or None once the call has ended well."""

    def cancel(self) -> None: ...


class Runtime(Protocol):
    """Its methods take and raise gRPC's own objects, and `ClosedError`."""

    def open(self, target: Target) -> Any:
        """A channel."""

    async def close(self, channel: Any) -> None: ...

    async def unary(self, method: Any, request: Message, **options: Any) -> Any: ...

    def stream(self, method: Any, request: Message | Requests, **options: Any) -> Call[Any]: ...

    def mailbox(self) -> Mailbox[Any]: ...

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs `work` in the background."""

    async def sleep(self, seconds: float) -> None: ...


def backoff(failures: int, *, first: float = 0.02, most: float = 1.0) -> float:
    """Seconds to wait after so many failures in a row, with jitter."""
    return random.uniform(0, min(first * 2 ** min(failures, 16), most))
