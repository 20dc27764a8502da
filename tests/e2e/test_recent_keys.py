"""Index keys wait in memory, and reach RocksDB later than their events do."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.faults import edit_db
from harness.personal import signed_up
from harness.store import Store, noise, part, positions, query, reasons, refused, request, unless

LANES = 50
ROUNDS = 600  # enough for several tables of keys, and a flush


def append_of(number):
    lane = number % LANES
    entry = signed_up(f"p-{lane}") if lane == 0 else noise(700 + number % 100, seed=number)
    entry.tags.append(f"t{lane}")
    return request(part(f"lane-{lane}", [entry], expect=number // LANES), key=f"k{number}")


def fill(store):
    for first in range(0, ROUNDS * LANES, LANES):
        results = store.batch([append_of(first + lane) for lane in range(LANES)])
        assert reasons(results) == ["OK"] * LANES


def check_lane(store, lane):
    """Each read must have all that was answered before it began."""
    least = store.info().head // LANES
    by_tag = {"query": query(tags=[f"t{lane}"])}
    for events in (
        store.read(f"lane-{lane}"),
        store.read(**by_tag),
        store.read(**by_tag, backwards=True)[::-1],
    ):
        assert len(events) >= least
        assert positions(events) == [lane + 1 + LANES * n for n in range(len(events))]


@pytest.fixture
def store(start_server):
    return Store(start_server("--memory", "256MiB"))


def test_reads_and_checks_racing_the_move_of_keys_miss_nothing(store):
    with ThreadPoolExecutor(1) as pool:
        filling = pool.submit(fill, store)
        for lane in range(ROUNDS):
            check_lane(store, lane % LANES)
            if lane % 10 == 0:
                store.verify()
            if filling.done():
                break
        filling.result()
    check_lane(store, 1)


def test_a_start_makes_the_keys_that_a_kill_lost(store, tmp_path):
    fill(store)
    store.server.kill()
    in_tables = shutil.copytree(store.server.data, tmp_path / "copy")
    reach = int.from_bytes(edit_db(in_tables, "terms")[bytes(16)], "big")
    assert 0 < reach < int.from_bytes(max(edit_db(in_tables, "log")), "big")

    store.server.start()
    store.verify()
    for lane in (0, 1, LANES - 1):
        check_lane(store, lane)
    for number in range(0, ROUNDS * LANES, 499):
        assert store.send(append_of(number)).duplicate
    with refused("CONDITION_FAILED"):
        store.send(request(part("other-1", []), condition=unless(query(tags=["t1"]), reach)))
    assert store.erase("p-0").erasure.events == ROUNDS
