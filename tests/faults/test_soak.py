"""Memory and file descriptors stay level. The plain build, as the sanitizers hold memory back."""

import os
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import pytest

from harness.server import PLAIN_BUILD
from harness.store import MIB, noise, part, request
from mixed_load import KIB, MixedLoad

MEMORY_MIB = 256
CORE_SHARE = 0.1


def fill_the_caches(store):
    """With 100 MiB of streams, each loaded once."""
    streams = [f"old-{number}" for number in range(512)]
    for _ in range(64):
        store.batch([request(part(name, [noise(3 * KIB)])) for name in streams])
    for name in streams:
        store.read(name)


def descriptors(server):
    """What is open, but for tables that are in use: their number follows the size of the store."""
    targets = []
    for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return [target for target in targets if not target.endswith(".sst")]


def cpu_seconds(server):
    """Of the server and its clients together."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK") + time.process_time()


def for_rounds(count):
    return lambda server: range(count)


def paced_for(minutes):
    def rounds(server):
        began, used = time.monotonic(), cpu_seconds(server)
        while time.monotonic() < began + 60 * minutes:
            yield
            time.sleep(max(0, began + (cpu_seconds(server) - used) / CORE_SHARE - time.monotonic()))

    return rounds


@pytest.mark.parametrize(
    ("rounds", "slack_mib"),
    [
        pytest.param(for_rounds(60), 48, id="short"),
        pytest.param(
            paced_for(20), 8, id="20min", marks=[pytest.mark.long, pytest.mark.timeout(1500)]
        ),
    ],
)
def test_memory_and_descriptors_are_level_under_a_mixed_load(
    start_server, tokens, rounds, slack_mib
):
    load = MixedLoad(start_server, tokens, "--memory", f"{MEMORY_MIB}MiB", build=PLAIN_BUILD)
    server, memory, opened = load.server, [], []
    fill_the_caches(load.store)
    with load:
        for _ in rounds(server):
            load.run_round()
            memory.append(server.memory_bytes() / MIB)
            opened.append(len(descriptors(server)))

    def by_quarter(samples):
        size = len(samples) // 4
        return [round(median(samples[i * size : (i + 1) * size])) for i in range(4)]

    memory, opened, peak = by_quarter(memory), by_quarter(opened), server.memory_bytes("VmHWM")
    print(f"{load.rounds} rounds, {load.store.info().events} events; peak {peak // MIB} MiB")
    print(f"By quarter: {memory} MiB, {opened} descriptors")
    # The first quarter is for warming up.
    assert memory[3] <= memory[1] + slack_mib
    assert opened[3] <= opened[1] + 1
    assert peak < 1.5 * MEMORY_MIB * MIB
