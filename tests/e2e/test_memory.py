"""--memory. These use the plain build, as the sanitizers have an allocator of their own."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import grpc
import pytest

from harness.server import PLAIN_BUILD, failed_start, wait_until
from harness.store import MIB, Refused, Store, blob, event, noise, part, refused, request
from harness.web import metrics

KIB = 1024
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")


def small_windows(store):
    """So that what a reader leaves unread stays in the server."""
    return store.on_new_connection(**{"http2.bdp_probe": 0})


def fill_the_caches(store, mib):
    """Streams of 200 KiB, each loaded once. Only those of small appends are cached."""
    events = [noise(3 * KIB) for _ in range(64)]
    streams = [f"cart-{number}" for number in range(mib * 4)]
    for each in events:
        for start in range(0, len(streams), 512):
            store.batch([request(part(name, [each])) for name in streams[start : start + 512]])
    for name in streams:
        assert len(store.read(name)) == len(events)


def flood(store, connections=8, calls=25):
    """Sends 3 MiB in each call, all at once. Gives the gRPC codes."""
    append = request(part("flood-1", [noise(MIB)] * 3))

    def send(own):
        return [call.code() for call in [own.begin(append) for _ in range(calls)]]

    with ThreadPoolExecutor(connections) as threads:
        stores = [store.on_new_connection() for _ in range(connections)]
        return [code for codes in threads.map(send, stores) for code in codes]


@pytest.mark.parametrize(
    ("text", "mib"),
    [("256MiB", 256), ("300M", 300), ("1Gi", 1024), ("1 gb", 1024), ("268435456", 256)],
)
def test_the_usual_spellings_of_a_size_are_taken(start_server, text, mib):
    assert metrics(start_server("--memory", text))["quipu_memory_budget_bytes"] == mib * MIB


@pytest.mark.parametrize("text", ["512", "255MiB", "1.5GiB", "-1G", "lots", "G", "99999999999T"])
def test_a_size_that_is_too_small_or_no_size_is_refused(tmp_path, text):
    assert "--memory" in failed_start("--data", tmp_path / "data", "--memory", text, status=2)


@pytest.mark.skipif(not HUGE_PAGES.exists(), reason="the kernel has no huge pages")
def test_the_heap_takes_no_huge_pages(start_server):
    server = start_server(build=PLAIN_BUILD)
    fill_the_caches(Store(server), 16)
    mappings = Path(f"/proc/{server.process.pid}/smaps").read_text()
    if "jemalloc" not in mappings or "[never]" in HUGE_PAGES.read_text():
        pytest.skip("there is nothing to turn off")
    sizes = re.findall(r"^Anonymous: +(\d+) kB$.*?^VmFlags:(.*?)$", mappings, re.M | re.S)
    exposed = sum(int(kib) * KIB for kib, flags in sizes if "nh" not in flags.split())
    assert exposed < server.memory_bytes() / 4


def test_stalled_readers_hold_back_large_reads_only_and_only_while_they_stay(start_server):
    server = start_server("--memory", "256MiB", build=PLAIN_BUILD)
    store = Store(server)
    store.append("cart-7", [event()])
    follower = store.subscribe("film-2")
    assert next(follower).caught_up
    for _ in range(8):
        store.append("film-1", [blob(MIB)])
    slow = small_windows(store)
    stalled = [slow.read_responses("film-1") for _ in range(300)]
    wait_until(lambda: metrics(server)["quipu_waiting_response_bytes"] >= 14 * MIB)

    with refused("OVERLOADED"):
        store.read("film-1")
    assert len(store.read("cart-7")) == 1
    store.append("film-2", [blob(MIB)])
    assert len(follower.take(1)) == 1
    assert server.memory_bytes("VmHWM") < 160 * MIB

    for each in stalled:
        each.cancel()
    wait_until(lambda: metrics(server)["quipu_waiting_response_bytes"] == 0)
    assert len(store.read("film-1")) == 8


def test_a_few_stalled_replays_leave_others_their_large_responses(start_server):
    server = start_server(build=PLAIN_BUILD)
    store = Store(server)
    store.batch([request(part("cart-7", [blob(KIB)]))] * 50)
    for _ in range(16):
        store.batch([request(part("film-1", [blob(32 * KIB)]))] * 32)
    stalled = []
    for _ in range(10):
        stalled.append(small_windows(store).read_responses("film-1"))
        stalled[-1].take(160)
    wait_until(lambda: metrics(server)["quipu_waiting_response_bytes"] >= 8 * MIB)

    assert [len(response.events) for response in store.read_responses("cart-7")] == [50]


@pytest.mark.parametrize("mib", [256, pytest.param(512, marks=pytest.mark.long)])
def test_a_mixed_flood_meets_push_back_and_not_growth(start_server, mib):
    server = start_server("--memory", f"{mib}MiB", build=PLAIN_BUILD)
    store = Store(server)
    fill_the_caches(store, mib)
    peaks = {"full caches": server.memory_bytes("VmHWM")}

    slow = small_windows(store)
    stalled = [start() for start in (slow.subscribe, slow.read_responses) for _ in range(500)]
    for each in stalled:
        with suppress(Refused):
            next(each)
    peaks["stalled readers"] = server.memory_bytes("VmHWM")

    codes = flood(store)
    peaks["flood"] = server.memory_bytes("VmHWM")
    print({name: peak // MIB for name, peak in peaks.items()}, Counter(each.name for each in codes))
    assert set(codes) <= {
        grpc.StatusCode.OK,
        grpc.StatusCode.RESOURCE_EXHAUSTED,
        grpc.StatusCode.UNAVAILABLE,
    }
    assert peaks["flood"] < 1.5 * mib * MIB
    assert set(codes) != {grpc.StatusCode.OK}

    # gRPC may have closed the connection, and refuse new ones for a moment.
    append = request(part("cart-new", [event()]), key="after")
    wait_until(lambda: store.on_new_connection().begin(append).code() == grpc.StatusCode.OK)
