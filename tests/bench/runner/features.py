"""What Quipu's own features cost, mostly against a twin workload without the feature."""

from dataclasses import replace
from functools import partial

from .store import APPENDS_PER_FILL, Load, Phase, Store
from .subjects import TYPES, apply_schema, enrol_plain, enrol_sealed, quipu
from .systems import POSTGRES, QUIPU
from .workloads import APPEND_64X1, APPEND_64X64, Scale, Workload, fill, load_hot, replay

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


def load_last_ten(store: Store, scale: Scale, events: int, readers: int = 8) -> Phase:
    """Loads streams of that many events. A snapshot stands for all but the last ten."""
    version = events - SHORT_STREAM_EVENTS
    each = Load("append", readers, readers, SHORT_STREAM_EVENTS)
    store.drive(replace(each, rounds=events // SHORT_STREAM_EVENTS), "pipeline")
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


def replay_upcast(store: Store, scale: Scale, types: tuple[str, ...]) -> Phase:
    """On Quipu, those types have an upcaster. A peer's replay is always plain."""
    if store.system is not QUIPU:
        return replay(store, scale)
    fill(store, scale)
    apply_schema(store, upcasters=[{"type": t, "from": 1, "steps": UPCAST_STEPS} for t in types])
    whole = Load("replay", events=scale.events, seconds=scale.seconds)
    _, timed = store.drive(replace(whole, is_upcast=int(types == TYPES)))
    return timed


def with_plain_subjects(store: Store, scale: Scale) -> None:
    enrol_plain(store, scale.subjects)


def with_sealed_subjects(store: Store, scale: Scale) -> None:
    enrol_sealed(store, scale.subjects)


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
    twin = Workload(f"{workload.name}-plain", workload.run, (QUIPU,), with_plain_subjects)
    return replace(twin, name=f"{workload.name}-sealed", prepare=with_sealed_subjects, twin=twin)


def erasing(events: int, twin: Workload | None = None) -> Workload:
    return Workload(
        f"erase-{events}", partial(erase, events=events), (QUIPU,), with_sealed_subjects, twin=twin
    )


def grouped(suffix: str = "", is_random: bool = False) -> Workload:
    """A group of four against one subscription."""
    run = partial(follow, is_random=is_random)
    twin = Workload(f"subscribe{suffix}", partial(run, client="subscriber"), (QUIPU,))
    return replace(twin, name=f"group-4{suffix}", run=partial(run, client="group"), twin=twin)


FEATURES = (
    Workload(
        "load-snapshot",
        partial(load_last_ten, events=LONG_STREAM_EVENTS),
        (QUIPU,),
        twin=Workload("load-10", partial(load_last_ten, events=SHORT_STREAM_EVENTS), (QUIPU,)),
    ),
    Workload("replay-upcast", partial(replay_upcast, types=TYPES), (QUIPU, POSTGRES)),
    Workload(
        "replay-other-upcast",
        partial(replay_upcast, types=("ItemReturned",)),
        (QUIPU,),
        twin=Workload("replay-no-upcast", replay, (QUIPU,)),
    ),
    grouped(),
    grouped("-random", is_random=True),
    sealed(APPEND_64X1),
    sealed(APPEND_64X64),
    sealed(Workload("load-100", load_hot)),
    erasing(BUSY_SUBJECT_EVENTS, twin=erasing(1)),
)
