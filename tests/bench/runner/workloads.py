"""The workloads that set Quipu against its peers. Each takes a store, and gives its timed phase."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from .store import APPENDS_PER_FILL, Load, Phase, Store
from .subjects import require
from .systems import QUIPU, SYSTEMS, TEPHRA, UMADB, System
from .usage import bring_into_page_cache, disk_bytes, drop_from_page_cache

APPEND_STREAMS = 4096
WARM_UP_APPENDS = 128
STREAM_EVENTS = 100
READERS = 8
WARM_UP_LOADS = 8000
COLD_LOADS = 400
FAN_STREAMS = 1000


@dataclass(frozen=True)
class Scale:
    runs: int
    seconds: float
    long_seconds: float  # of appends to a filled store, whose compactions come in lumps
    streams: int  # of a filled store; a multiple of APPENDS_PER_FILL
    large_streams: int  # of a store that is too large for a cache; likewise
    tags: int  # likewise
    subjects: int  # of a store that starts with some; likewise
    erasures: int  # in a run; divides APPENDS_PER_FILL

    @property
    def events(self) -> int:
        return self.streams * STREAM_EVENTS


FULL = Scale(
    runs=3,
    seconds=2,
    long_seconds=10,
    streams=3000,
    large_streams=100_000,
    tags=10_000,
    subjects=1_000_000,
    erasures=10,
)
QUICK = Scale(
    runs=1,
    seconds=1,
    long_seconds=1,
    streams=1000,
    large_streams=2000,
    tags=1000,
    subjects=20_000,
    erasures=2,
)


@dataclass(frozen=True)
class Workload:
    name: str
    run: Callable[[Store, Scale], Phase]
    systems: tuple[System, ...] = SYSTEMS
    # Fills an empty store, once for each system. Each run gets a copy, unless it only reads.
    prepare: Callable[[Store, Scale], None] | None = None
    only_reads: bool = False
    # What this one's rate is divided by. The two run together.
    twin: "Workload | None" = None


def append(
    store: Store, scale: Scale, writers: int, events: int, client: str = "stubs", is_tagged: int = 0
) -> Phase:
    """`client` is the driver's name for one of Quipu's. Each peer has only one."""
    rounds = WARM_UP_APPENDS // writers
    warm_up, timed = store.drive(
        Load(
            "append",
            writers,
            APPEND_STREAMS,
            events,
            rounds,
            scale.long_seconds if scale.subjects else scale.seconds,
            subjects=scale.subjects,
            is_tagged=is_tagged,
        ),
        client if store.system.name == QUIPU.name else None,
    )
    if scale.subjects:
        require(store, "events", scale.subjects + warm_up.events + timed.events)
    else:
        store.drive(Load("replay", events=warm_up.events + timed.events))
    return timed


def fill(store: Store, scale: Scale, is_random: bool = False, is_tagged: int = 0) -> None:
    """Single-event appends to every stream in turn, so that no two events of one are adjacent."""
    rounds = scale.events // APPENDS_PER_FILL
    each = Load("fill", streams=scale.streams, rounds=rounds, subjects=scale.subjects)
    store.drive(replace(each, is_random=int(is_random), is_tagged=is_tagged))
    store.restart()


def load_hot(store: Store, scale: Scale) -> Phase:
    fill(store, scale)
    one_pass = scale.streams // READERS
    _, timed = store.drive(
        Load("load", READERS, scale.streams, STREAM_EVENTS, one_pass, scale.seconds)
    )
    return timed


def replay(store: Store, scale: Scale) -> Phase:
    fill(store, scale)
    _, timed = store.drive(Load("replay", events=scale.events, seconds=scale.seconds))
    return timed


def fill_large(store: Store, scale: Scale) -> None:
    fill(store, replace(scale, streams=scale.large_streams, subjects=0))


def fill_tagged(store: Store, scale: Scale) -> None:
    fill(store, replace(scale, streams=scale.tags, subjects=0), is_tagged=1)


def load_warm(store: Store, scale: Scale, streams: int, is_tagged: int = 0) -> Phase:
    """The warm-up is long enough to fill each system's own cache."""
    bring_into_page_cache(store.folder)
    rounds = min(WARM_UP_LOADS, streams) // READERS
    each = Load("load", READERS, streams, STREAM_EVENTS, rounds, scale.seconds, is_tagged=is_tagged)
    _, timed = store.drive(each)
    return replace(timed, disk_bytes_per_event=disk_bytes(store.folder) / streams / STREAM_EVENTS)


def load_cold(store: Store, scale: Scale) -> Phase:
    drop_from_page_cache(store.folder)
    each = Load("load", READERS, scale.large_streams, STREAM_EVENTS, COLD_LOADS // READERS)
    (timed,) = store.drive(each)
    return timed


def fan_out(store: Store, scale: Scale, subscribers: int) -> Phase:
    _, timed = store.drive(Load("follow", subscribers, FAN_STREAMS, seconds=scale.seconds))
    return timed


WITH_TAGS = (QUIPU, UMADB, TEPHRA)
APPEND_64X1 = Workload("append-64x1", partial(append, writers=64, events=1, client="pipeline"))
APPEND_64X64 = Workload("append-64x64", partial(append, writers=64, events=64, client="pipeline"))

COMPARISONS = (
    Workload("append-1x1", partial(append, writers=1, events=1)),
    APPEND_64X1,
    Workload("append-64x1-unary", partial(append, writers=64, events=1)),
    Workload("append-64x1-tonic", partial(append, writers=64, events=1, client="tonic")),
    APPEND_64X64,
    Workload(
        "append-64x1-tag",
        partial(append, writers=64, events=1, client="pipeline", is_tagged=1),
        WITH_TAGS,
    ),
    Workload(
        "load-100",
        lambda store, scale: load_warm(store, scale, scale.large_streams),
        prepare=fill_large,
        only_reads=True,
    ),
    Workload("load-100-cold", load_cold, prepare=fill_large, only_reads=True),
    Workload("load-100-hot", load_hot),
    Workload(
        "load-100-tag",
        lambda store, scale: load_warm(store, scale, scale.tags, is_tagged=1),
        WITH_TAGS,
        fill_tagged,
        only_reads=True,
    ),
    Workload("replay", replay),
    Workload("follow-1000-streams", partial(fan_out, subscribers=FAN_STREAMS), (QUIPU,)),
    Workload("follow-100-all", partial(fan_out, subscribers=100), (QUIPU,)),
)
