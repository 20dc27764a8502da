"""A call without end, as subscriptions and groups make, and the way back after it is lost."""

import logging
from collections.abc import Callable
from typing import Generic, Self

from google.protobuf.message import Message

from quipu._core.connection import Connection, R, Rpc
from quipu._core.failures import timed_out
from quipu._core.runtime import Call, Mailbox, Requests, backoff
from quipu.errors import ClosedError, QuipuError

log = logging.getLogger("quipu")

_MISSED_HEARTBEATS = 3


class Stop:
    """Ends the subscriptions and members that it was given to, without an error.

    With the blocking client, any thread or signal handler may set it.
    """

    def __init__(self) -> None:
        self._set = False
        self._listeners: set[Callable[[], None]] = set()

    def set(self) -> None:
        self._set = True
        for listener in list(self._listeners):
            listener()

    def is_set(self) -> bool:
        return self._set


class Feed(Generic[R]):
    """Responses are read in the background, so that a wait for one can end without the call."""

    def __init__(
        self, connection: Connection, rpc: Rpc[R], heartbeat_ms: int, stop: Stop, *, paced: bool
    ) -> None:
        """If `paced`, it reads one response ahead; otherwise as far as the server sends."""
        self._paced = paced
        self._home = self._connection = connection
        self._rpc = rpc
        self._patience = _MISSED_HEARTBEATS * heartbeat_ms / 1000
        self._stop = stop
        self._failures = 0
        self._silent = False
        self._call: Call[R] | None = None
        self._ended: Call[R] | None = None
        # True wakes the reader, and False says that the call has ended well.
        self._inbox: Mailbox[R | Exception | bool] = connection.runtime.mailbox()
        self._wanted: Mailbox[bool] = connection.runtime.mailbox()

    async def __aenter__(self) -> Self:
        self._stop._listeners.add(self._wake)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop._listeners.discard(self._wake)
        self._hang_up()
        await self._home.release(self._connection)

    @property
    def over(self) -> bool:
        """True after a stop, or once the call has ended, though responses may be left."""
        return self._stop.is_set() or self._ended is self._call

    def start(self, request: Message | Requests) -> None:
        runtime = self._home.runtime
        self._call = self._connection.start(self._rpc, request)
        self._inbox, self._wanted = runtime.mailbox(), runtime.mailbox()
        runtime.spawn(self._pump(self._call, self._inbox, self._wanted))

    async def next(self) -> R | None:
        """The next response, or None after a stop."""
        while not self._stop.is_set():
            item = await self._receive()
            if item is False:
                raise timed_out("the server ended the call")
            if item is not True:
                return item
        return None

    async def drain(self) -> None:
        """Waits until the server ends the call, and raises unless that is with OK."""
        while await self._receive() is not False:
            pass

    async def recover(self, error: QuipuError) -> None:
        """Gets ready for another call, after a pause that a stop cuts short."""
        if self._failures == 0:
            log.warning("%s will be called again: %s", self._rpc.name, error)
        self._hang_up()
        if self._silent:
            # The connection may be dead. Other calls share it, so leave it to keepalive to judge.
            self._silent = False
            await self._home.release(self._connection)
            self._connection = self._home.spare()
        self._inbox = self._home.runtime.mailbox()
        if not self._stop.is_set():
            await self._inbox.get(backoff(self._failures))
        self._failures += 1

    async def _receive(self) -> R | bool:
        item = await self._inbox.get(self._patience)
        if item is None:
            self._silent = True
            raise timed_out(f"the server was silent for {self._patience:g} s")
        if isinstance(item, Exception):
            raise item
        if not isinstance(item, bool):
            self._failures = 0
            if self._paced:
                self._wanted.put(True)
        return item

    def _wake(self) -> None:
        self._inbox.put(True)

    def _hang_up(self) -> None:
        if self._call:
            self._call.cancel()
            self._wanted.put(False)

    async def _pump(
        self, call: Call[R], inbox: Mailbox[R | Exception | bool], wanted: Mailbox[bool]
    ) -> None:
        end: Exception | bool = ClosedError()
        try:
            while (response := await self._home.receive(call)) is not None:
                inbox.put(response)
                if self._paced and not await wanted.get():
                    return
            end = False
        except Exception as error:
            end = error
        finally:
            if call is self._call:
                self._ended = call
            inbox.put(end)
