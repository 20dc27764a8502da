"""The blocking client: the methods of the asyncio one, on a runtime that never suspends."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from quipu import aio
from quipu._core.base import BaseClient
from quipu._core.threads import Threads, run

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[BaseClient, P], T]:
    @functools.wraps(method)
    def call(self: BaseClient, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run(method(self, *args, **kwargs))

    return call


class Client(BaseClient):
    """A connection to a store. Share it among threads."""

    _make_runtime = Threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(aio.Client.close)
    append = _blocking(aio.Client.append)
    append_to_streams = _blocking(aio.Client.append_to_streams)
    load = _blocking(aio.Client.load)
    execute = _blocking(aio.Client.execute)
    consume = _blocking(aio.Client.consume)
    reset_group = _blocking(aio.Client.reset_group)
    release_parked = _blocking(aio.Client.release_parked)
    delete_group = _blocking(aio.Client.delete_group)
    save_snapshot = _blocking(aio.Client.save_snapshot)
    drop_snapshots = _blocking(aio.Client.drop_snapshots)
    erase = _blocking(aio.Client.erase)
    apply_schema = _blocking(aio.Client.apply_schema)
    list_schema = _blocking(aio.Client.list_schema)
    info = _blocking(aio.Client.info)
    backup = _blocking(aio.Client.backup)
    verify = _blocking(aio.Client.verify)
