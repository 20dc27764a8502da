"""The workloads. Each takes a fresh store, prepares it, and returns its timed phase."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from .store import APPENDS_PER_FILL, Load, Phase, Store
from .subjects import TYPES, apply_schema, enrol_plain, enrol_sealed, quipu, require
from .systems import QUIPU, SYSTEMS, System

APPEND_STREAMS = 4096
WARM_UP_APPENDS = 128
STREAM_EVENTS = 100
BUSY_SUBJECT_EVENTS = 100_000
BUSY_APPEND_EVENTS = 10
LONG_STREAM_EVENTS = 100_000
SHORT_STREAM_EVENTS = 10
SNAPSHOT_BYTES = 1024
UPCAST_STEPS = [
    {"op": "move", "from": "/price", "path": "/priceMinor"},
    {"op": "scale", "path": "/priceMinor", "digits": 2},
    {"op": "default", "path": "/currency", "value": "EUR"},
]


@dataclass(frozen=True)
class Scale:
    runs: int
    seconds: float
    streams: int  # of a filled store; a multiple of APPENDS_PER_FILL
    subjects: int  # of a store that starts with some; likewise
    erasures: int  # in a run; divides APPENDS_PER_FILL

    @property
    def events(self) -> int:
        return self.streams * STREAM_EVENTS


FULL = Scale(runs=3, seconds=2, streams=3000, subjects=1_000_000, erasures=10)
QUICK = Scale(runs=1, seconds=1, streams=1000, subjects=20_000, erasures=2)


@dataclass(frozen=True)
class Workload:
    name: str
    run: Callable[[Store, Scale], Phase]
    systems: tuple[System, ...] = SYSTEMS
    # Gives an empty store that many subjects. It is called once, and each run gets a copy.
    enrol: Callable[[Store, int], None] | None = None
    # What this one's rate is divided by. The two run together.
    twin: "Workload | None" = None


def append(store: Store, scale: Scale, writers: int, events: int, library: bool = False) -> Phase:
    rounds = WARM_UP_APPENDS // writers
    warm_up, timed = store.drive(
        Load(
            "append",
            writers,
            APPEND_STREAMS,
            events,
            rounds,
            scale.seconds,
            subjects=scale.subjects,
        ),
        store.system.library_client if library else None,
    )
    if scale.subjects:
        require(store, "events", scale.subjects + warm_up.events + timed.events)
    else:
        store.drive(Load("replay", events=warm_up.events + timed.events))
    return timed


def fill(store: Store, scale: Scale, is_random: bool = False) -> None:
    """Single-event appends to every stream in turn, so that no two events of one are adjacent."""
    rounds = scale.events // APPENDS_PER_FILL
    each = Load("fill", streams=scale.streams, rounds=rounds, subjects=scale.subjects)
    store.drive(replace(each, is_random=int(is_random)))
    store.restart()


def load(store: Store, scale: Scale, readers: int) -> Phase:
    fill(store, scale)
    one_pass = scale.streams // readers
    _, timed = store.drive(
        Load("load", readers, scale.streams, STREAM_EVENTS, one_pass, scale.seconds)
    )
    return timed


def load_last_ten(store: Store, scale: Scale, events: int, readers: int = 8) -> Phase:
    """Loads streams of that many events. A snapshot stands for all but the last ten."""
    version = events - SHORT_STREAM_EVENTS
    each = Load("append", readers, readers, SHORT_STREAM_EVENTS)
    store.drive(replace(each, rounds=events // SHORT_STREAM_EVENTS), QUIPU.library_client)
    if version:
        for stream in quipu(store, "streams"):
            save_snapshot(store, stream["stream"], version)
    store.restart()
    _, timed = store.drive(
        replace(each, action="resume" if version else "load", seconds=scale.seconds)
    )
    return timed


def save_snapshot(store: Store, stream: str, version: int) -> None:
    (start,) = quipu(store, "read", stream, "--snapshot=bench", "--to-version=0")
    options = [f"--version={version}", f"--token={start['snapshot_token']}"]
    quipu(store, "snapshot", "save", stream, "bench", "-", *options, text="x" * SNAPSHOT_BYTES)


def replay(store: Store, scale: Scale, upcast: tuple[str, ...] = ()) -> Phase:
    """On Quipu, the types in `upcast` have an upcaster. A peer's replay is always plain."""
    fill(store, scale)
    whole = Load("replay", events=scale.events, seconds=scale.seconds)
    if upcast and store.system is QUIPU:
        upcasters = [{"type": name, "from": 1, "steps": UPCAST_STEPS} for name in upcast]
        apply_schema(store, upcasters=upcasters)
        whole = replace(whole, is_upcast=int(upcast == TYPES))
    _, timed = store.drive(whole)
    return timed


def follow(store: Store, scale: Scale, client: str, is_random: bool) -> Phase:
    fill(store, scale, is_random)
    _, timed = store.drive(Load("replay", events=scale.events, seconds=scale.seconds), client)
    return timed


def erase(store: Store, scale: Scale, events: int) -> Phase:
    """Adds busy subjects to the enrolled ones, who have an event each, and erases either kind."""
    count = scale.erasures
    rounds = count * BUSY_SUBJECT_EVENTS // (APPENDS_PER_FILL * BUSY_APPEND_EVENTS)
    busy = Load(
        "fill",
        1,
        APPENDS_PER_FILL,
        BUSY_APPEND_EVENTS,
        rounds,
        subjects=count,
        first_subject=scale.subjects,
    )
    store.drive(busy)
    store.restart()
    first = busy.first_subject if events == BUSY_SUBJECT_EVENTS else 0
    (timed,) = store.drive(
        Load("erase", 1, count, events, count, subjects=count, first_subject=first), "eraser"
    )
    return replace(timed, events=count)


def sealed(workload: Workload) -> Workload:
    """`workload` among many subjects under a policy, against the same without the policy."""
    twin = Workload(f"{workload.name}-plain", workload.run, (QUIPU,), enrol_plain)
    return replace(twin, name=f"{workload.name}-sealed", enrol=enrol_sealed, twin=twin)


def erasing(events: int, twin: Workload | None = None) -> Workload:
    return Workload(f"erase-{events}", partial(erase, events=events), (QUIPU,), enrol_sealed, twin)


def grouped(suffix: str = "", is_random: bool = False) -> Workload:
    """A group of four against one subscription."""
    run = partial(follow, is_random=is_random)
    twin = Workload(f"subscribe{suffix}", partial(run, client="subscriber"), (QUIPU,))
    return replace(twin, name=f"group-4{suffix}", run=partial(run, client="group"), twin=twin)


APPEND_64X1 = Workload("append-64x1", partial(append, writers=64, events=1, library=True))
APPEND_64X64 = Workload("append-64x64", partial(append, writers=64, events=64, library=True))
LOAD_100 = Workload("load-100", partial(load, readers=8))

WORKLOADS = (
    Workload("append-1x1", partial(append, writers=1, events=1)),
    APPEND_64X1,
    Workload("append-64x1-unary", partial(append, writers=64, events=1)),
    APPEND_64X64,
    LOAD_100,
    Workload(
        "load-snapshot",
        partial(load_last_ten, events=LONG_STREAM_EVENTS),
        (QUIPU,),
        twin=Workload("load-10", partial(load_last_ten, events=SHORT_STREAM_EVENTS), (QUIPU,)),
    ),
    Workload("replay", replay),
    Workload("replay-upcast", partial(replay, upcast=TYPES)),
    Workload(
        "replay-other-upcast",
        partial(replay, upcast=("ItemReturned",)),
        (QUIPU,),
        twin=Workload("replay-no-upcast", replay, (QUIPU,)),
    ),
    grouped(),
    grouped("-random", is_random=True),
    sealed(APPEND_64X1),
    sealed(APPEND_64X64),
    sealed(LOAD_100),
    erasing(BUSY_SUBJECT_EVENTS, twin=erasing(1)),
)
