"""A channel whose calls are typed, and raise the client's errors."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from quipu._core.failures import error_of_call
from quipu._core.runtime import Call, Requests, Runtime, Target
from quipu.errors import ClosedError

R = TypeVar("R", bound=Message)


@dataclass(frozen=True, eq=False)
class Rpc(Generic[R]):
    """A method of a generated stub, with the type of response that the stub does not declare."""

    stub: Any
    name: str
    response: type[R]


class Connection:
    def __init__(self, runtime: Runtime, target: Target) -> None:
        self.runtime = runtime
        self.closed = False
        self._target = target
        self._methods: dict[Rpc[Any], Any] = {}
        self._spares: set[Connection] = set()
        self._channel = runtime.open(target)

    async def unary(self, rpc: Rpc[R], request: Message, timeout: float) -> R:
        try:
            response: R = await self.runtime.unary(
                self._method(rpc), request, timeout=timeout, metadata=self._target.metadata
            )
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None
        return response

    def start(
        self, rpc: Rpc[R], request: Message | Requests, timeout: float | None = None
    ) -> Call[R]:
        try:
            return self.runtime.stream(
                self._method(rpc), request, timeout=timeout, metadata=self._target.metadata
            )
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None

    async def receive(self, call: Call[R]) -> R | None:
        try:
            return await call.next()
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None

    async def responses(
        self, rpc: Rpc[R], request: Message, timeout: float | None = None
    ) -> AsyncGenerator[R, None]:
        """Closing the generator cancels the call."""
        call = self.start(rpc, request, timeout)
        try:
            while (response := await self.receive(call)) is not None:
                yield response
        finally:
            call.cancel()

    async def last(self, rpc: Rpc[R], request: Message, each: Callable[[R], None] | None) -> R:
        """For a call that streams its progress, and then its result."""
        async with aclosing(self.responses(rpc, request)) as responses:
            async for response in responses:
                if each:
                    each(response)
        return response

    def spare(self) -> "Connection":
        """Another connection to the same server, which is closed with this one at the latest."""
        if self.closed:
            raise ClosedError
        spare = Connection(self.runtime, self._target)
        self._spares.add(spare)
        return spare

    async def release(self, spare: "Connection") -> None:
        if spare is not self:
            self._spares.discard(spare)
            await spare.close()

    async def close(self) -> None:
        self.closed = True
        for spare in list(self._spares):
            await self.release(spare)
        await self.runtime.close(self._channel)

    def _method(self, rpc: Rpc[Any]) -> Any:
        if self.closed:
            raise ClosedError
        if rpc not in self._methods:
            self._methods[rpc] = getattr(rpc.stub(self._channel), rpc.name)
        return self._methods[rpc]

    def _translate(self, error: grpc.RpcError | ValueError) -> Exception:
        """gRPC raises a ValueError if another thread has just closed the channel."""
        if self.closed:
            return ClosedError()
        return error_of_call(error) if isinstance(error, grpc.RpcError) else error
