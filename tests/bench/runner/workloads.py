"""The workloads. Each takes a fresh store, prepares it, and returns its timed phase."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .store import Load, Phase, Store
from .systems import SYSTEMS, System

APPEND_STREAMS = 4096
WARM_UP_APPENDS = 128
APPENDS_PER_FILL = 1000
STREAM_EVENTS = 100


@dataclass(frozen=True)
class Scale:
    runs: int
    seconds: float
    streams: int  # of a filled store; a multiple of APPENDS_PER_FILL

    @property
    def events(self) -> int:
        return self.streams * STREAM_EVENTS


FULL = Scale(runs=3, seconds=2, streams=3000)
QUICK = Scale(runs=1, seconds=1, streams=1000)


@dataclass(frozen=True)
class Workload:
    name: str
    run: Callable[[Store, Scale], Phase]
    systems: tuple[System, ...] = SYSTEMS


def append(store: Store, scale: Scale, writers: int, events: int, library: bool = False) -> Phase:
    rounds = WARM_UP_APPENDS // writers
    warm_up, timed = store.drive(
        Load("append", writers, APPEND_STREAMS, events, rounds, scale.seconds), library=library
    )
    store.drive(Load("replay", events=warm_up.events + timed.events))
    return timed


def fill(store: Store, scale: Scale) -> None:
    """Single-event appends to every stream in turn, so that no two events of one are adjacent."""
    store.drive(Load("fill", streams=scale.streams, rounds=scale.events // APPENDS_PER_FILL))
    store.restart()


def load(store: Store, scale: Scale, readers: int) -> Phase:
    fill(store, scale)
    one_pass = scale.streams // readers
    _, timed = store.drive(
        Load("load", readers, scale.streams, STREAM_EVENTS, one_pass, scale.seconds)
    )
    return timed


def replay(store: Store, scale: Scale) -> Phase:
    fill(store, scale)
    _, timed = store.drive(Load("replay", events=scale.events, seconds=scale.seconds))
    return timed


WORKLOADS = (
    Workload("append-1x1", partial(append, writers=1, events=1)),
    Workload("append-64x1", partial(append, writers=64, events=1, library=True)),
    Workload("append-64x1-unary", partial(append, writers=64, events=1)),
    Workload("append-64x64", partial(append, writers=64, events=64, library=True)),
    Workload("load-100", partial(load, readers=8)),
    Workload("replay", replay),
)
