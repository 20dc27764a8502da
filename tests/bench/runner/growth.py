"""One Quipu store that grows, with a stream for every ten events, and is timed along the way."""

import os
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from .report import Result, summarize
from .store import APPENDS_PER_FILL, Load, Phase, Store, fresh_store
from .subjects import require
from .systems import QUIPU
from .usage import disk_bytes, status_mib
from .workloads import READERS

MILLIONS = (1, 10, 50)
RUNS = 3
WRITERS = 64
STREAM_EVENTS = 10
# These many streams are written in turn until each has its ten events, and then the next.
BLOCK_STREAMS = 24_000
BLOCK_EVENTS = BLOCK_STREAMS * STREAM_EVENTS


def append_block(store: Store, number: int) -> Phase:
    block = Load("append", WRITERS, BLOCK_STREAMS, rounds=BLOCK_EVENTS // WRITERS)
    (phase,) = store.drive(replace(block, first_stream=number * BLOCK_STREAMS), "pipeline")
    return phase


def fill_block(store: Store, number: int) -> None:
    block = Load("fill", streams=BLOCK_STREAMS, rounds=BLOCK_EVENTS // APPENDS_PER_FILL)
    store.drive(replace(block, first_stream=number * BLOCK_STREAMS))


def load_block(store: Store, number: int) -> list[Phase]:
    """Gives the first load of each of its streams, and those from the third on."""
    each = Load("load", READERS, BLOCK_STREAMS, STREAM_EVENTS, BLOCK_STREAMS // READERS)
    each = replace(each, first_stream=number * BLOCK_STREAMS)
    return [*store.drive(each), store.drive(replace(each, seconds=1))[1]]


def measure(store: Store, blocks: int, size: str) -> list[Result]:
    """Appends the last few of `blocks` at once, while the compactions of the filling go on."""
    appends = [append_block(store, number) for number in range(blocks - RUNS, blocks)]
    loads = [load_block(store, blocks * run // RUNS) for run in range(RUNS)]
    peak_mib = round(max(status_mib(store.server.pid, "VmHWM")))
    disk = round(disk_bytes(store.folder) / (blocks * BLOCK_EVENTS))
    rows = {
        "append": appends,
        "load-first": [first for first, _ in loads],
        "load-warm": [warm for _, warm in loads],
    }
    return [
        replace(
            summarize(f"growth-{size}-{name}", QUIPU.name, runs),
            memory_mib=peak_mib,
            disk_bytes_per_event=disk,
        )
        for name, runs in rows.items()
    ]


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
        for millions in MILLIONS[:1] if is_quick else MILLIONS:
            print(f"growing to {millions} million events", file=sys.stderr)
            had, blocks = blocks, -(-millions * 10**6 // BLOCK_EVENTS)
            for number in range(had, blocks - RUNS):
                fill_block(store, number)
            results += measure(store, blocks, f"{millions}m")
        fill_block(store, blocks)
        print(f"Ready {seconds_to_recover(store):.1f} s after a kill")
        require(store, "events", (blocks + 1) * BLOCK_EVENTS)
    return results
