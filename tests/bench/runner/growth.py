"""A Quipu store that grows, with a stream for every ten events, timed against a small twin."""

import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .report import Result, summarize, with_ratio
from .store import APPENDS_PER_FILL, Load, Phase, Store, fresh_store
from .subjects import require
from .systems import QUIPU
from .usage import disk_bytes, status_mib
from .workloads import READERS

TWIN_MILLIONS = 1
MILLIONS = (10, 50)
QUICK_MILLIONS = (2,)
RUNS = 5
WRITERS = 64
STREAM_EVENTS = 10
# These many streams are written in turn until each has its ten events, and then the next.
BLOCK_STREAMS = 24_000
BLOCK_EVENTS = BLOCK_STREAMS * STREAM_EVENTS


def append_block(store: Store, number: int) -> Phase:
    block = Load("append", WRITERS, BLOCK_STREAMS, rounds=BLOCK_EVENTS // WRITERS)
    (phase,) = store.drive(replace(block, first_stream=number * BLOCK_STREAMS), "pipeline")
    return phase


def fill_blocks(store: Store, numbers: range) -> None:
    block = Load("fill", streams=BLOCK_STREAMS, rounds=BLOCK_EVENTS // APPENDS_PER_FILL)
    for number in numbers:
        store.drive(replace(block, first_stream=number * BLOCK_STREAMS))


def load_block(store: Store, number: int) -> list[Phase]:
    """Gives the first load of each of its streams, and those from the third on."""
    each = Load("load", READERS, BLOCK_STREAMS, STREAM_EVENTS, BLOCK_STREAMS // READERS)
    each = replace(each, first_stream=number * BLOCK_STREAMS)
    return [*store.drive(each), store.drive(replace(each, seconds=1))[1]]


def timed_blocks(millions: int) -> range:
    """The store passes that size in the middle one."""
    first = millions * 10**6 // BLOCK_EVENTS - RUNS // 2
    return range(first, first + RUNS)


@contextmanager
def paused(store: Store) -> Iterator[None]:
    """Saves its compactions for its own turn."""
    os.kill(store.server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(store.server.pid, signal.SIGCONT)


def turns(one: Store, other: Store) -> Iterator[tuple[int, Store]]:
    pairs = [(one, other), (other, one)]
    for run in range(RUNS):
        for store, waiting in reversed(pairs) if run % 2 else pairs:
            with paused(waiting):
                yield run, store


def measure(large: Store, twin: Store, millions: int) -> list[Result]:
    """Appends come first, while the compactions of the filling go on."""
    sizes = {twin: TWIN_MILLIONS, large: millions}
    runs: dict[str, dict[Store, list[Phase]]] = defaultdict(lambda: {twin: [], large: []})
    for run, store in turns(large, twin):
        runs["append"][store].append(append_block(store, timed_blocks(sizes[store])[run]))
    for run, store in turns(large, twin):
        middle_of_part = int(timed_blocks(sizes[store]).stop * (run + 0.5) / RUNS)
        first, warm = load_block(store, middle_of_part)
        runs["load-first"][store].append(first)
        runs["load-warm"][store].append(warm)

    def result(name: str, store: Store) -> Result:
        events = timed_blocks(sizes[store]).stop * BLOCK_EVENTS
        suffix = "-twin" if store is twin else ""
        return replace(
            summarize(f"growth-{millions}m-{name}{suffix}", QUIPU.name, runs[name][store]),
            memory_mib=round(max(status_mib(store.server.pid, "VmHWM"))),
            disk_bytes_per_event=round(disk_bytes(store.folder) / events),
        )

    results = []
    for name in runs:
        small = result(name, twin)
        results += [small, with_ratio(result(name, large), small)]
    return results


def seconds_to_recover(store: Store) -> float:
    os.kill(store.server.pid, signal.SIGKILL)
    store.stop()
    began = time.monotonic()
    store.start()
    return time.monotonic() - began


def grow(parent: Path, is_quick: bool) -> list[Result]:
    results = []
    blocks = 0
    with fresh_store(QUIPU, parent) as store:
        for millions in QUICK_MILLIONS if is_quick else MILLIONS:
            print(f"growing to {millions} million events", file=sys.stderr)
            with fresh_store(QUIPU, parent) as twin:
                fill_blocks(twin, range(timed_blocks(TWIN_MILLIONS).start))
                with paused(twin):
                    fill_blocks(store, range(blocks, timed_blocks(millions).start))
                results += measure(store, twin, millions)
            blocks = timed_blocks(millions).stop
        fill_blocks(store, range(blocks, blocks + 1))
        print(f"Ready {seconds_to_recover(store):.1f} s after a kill")
        require(store, "events", (blocks + 1) * BLOCK_EVENTS)
    return results
