"""SaveSnapshot, DropSnapshots, and Read with a snapshot_kind."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.server import wait_until
from harness.snapshots import KIND, drop, load, save, start_of, take
from harness.store import MIB, Store, blob, event, outcome, part, query, refused, request
from harness.upcasters import chain, step


def numbers(count, start=1):
    return [event(data=number) for number in range(start, start + count)]


def test_a_load_gives_the_newest_snapshot_and_only_the_later_events(store):
    assert start_of(store, "cart-7") == 0
    store.append("cart-7", numbers(3))
    assert save(store, load(store, "cart-7"), data=b"three")
    (alone,) = store.read_responses("cart-7", snapshot_kind=KIND)
    assert (alone.snapshot.version, alone.snapshot.data, list(alone.events)) == (3, b"three", [])

    store.send(request(part("cart-70", numbers(4)), part("cart-7", numbers(2, start=4))))
    (response,) = store.read_responses("cart-7", snapshot_kind=KIND)
    (plain,) = store.read_responses("cart-7", after_version=3)
    assert (response.snapshot, response.stream_version) == (alone.snapshot, 5)
    assert (response.events, response.checkpoint) == (plain.events, plain.checkpoint)
    assert (plain.HasField("snapshot"), plain.snapshot_token) == (False, "")
    assert start_of(store, "cart-70") == start_of(store, "cart-7", "joined/2") == 0
    assert store.info().head == 9


def test_a_state_may_cover_the_events_appended_after_its_read(store):
    for version in (0, 2, 4):
        fold = load(store, "cart-7")
        assert fold.start == version
        answer = store.append("cart-7", [event(data=7)] * 2, expect=fold.version)
        assert save(store, fold, version=answer.streams[0].version, data=fold.state + b"77")
    assert start_of(store, "cart-7") == 6


def test_a_bounded_load_starts_at_the_newest_snapshot_within_its_bounds(store):
    for number in range(1, 9):
        store.append("other", [event()])
        store.append("cart-7", [event(data=number)])
    for version in (2, 4, 7):
        take(store, "cart-7", to_version=version)
    for e, start in zip(store.read("cart-7"), (0, 2, 2, 4, 4, 4, 7, 7), strict=True):
        assert start_of(store, "cart-7", to_version=e.version) == start
        assert start_of(store, "cart-7", to_position=e.position) == start
        assert start_of(store, "cart-7", recorded_until=e.recorded_at) == start
    assert start_of(store, "cart-7", to_version=0) == 0
    assert start_of(store, "cart-7", to_version=99) == 7
    assert start_of(store, "cart-7", to_version=8, to_position=7) == 2


def test_the_three_highest_versions_are_kept_in_whatever_order_they_come(store, seed):
    store.append("cart-7", numbers(12))
    kept = set()
    for version in random.Random(seed).choices(range(1, 13), k=20):
        kept = set(sorted({*kept, version})[-3:])
        assert take(store, "cart-7", to_version=version) == (version in kept)
        assert {start_of(store, "cart-7", to_version=v) for v in range(13)} == {0, *kept}
    assert drop(store) == 3


def test_saves_at_the_same_time_lose_none_of_the_newest(store):
    store.append("cart-7", numbers(200))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda v: take(store, "cart-7", to_version=v), range(1, 201)))
    starts = [start_of(store, "cart-7", to_version=v) for v in range(197, 201)]
    assert starts == [0, 198, 199, 200]


def test_a_save_does_not_wait_for_the_writer(faults):
    store = faults.store
    store.append("cart-7", numbers(2))
    fold = load(store, "cart-7")
    with ThreadPoolExecutor() as pool, faults.on("hold-sync"):
        call = store.begin(request(part("cart-7", numbers(1), expect=2)))
        faults.wait_for_held_sync()
        with refused("BEYOND_HEAD"):
            save(store, fold, version=3)
        saving = pool.submit(save, store, fold)
        wait_until(lambda: start_of(store, "cart-7") == 2)
    assert (saving.result(), outcome(call).last_position) == (True, 3)


def test_the_largest_snapshot_and_events_come_in_responses_that_fit(store):
    store.append("scan-1", [event()])
    state = random.Random(1).randbytes(3 * MIB)
    assert save(store, load(store, "scan-1"), data=state)
    store.append("scan-1", [blob(MIB + 900_000)] * 2)
    assert load(store, "scan-1").state == state + bytes(2 * (MIB + 900_000))
    assert save(store, load(store, "scan-1"), data=b"")
    fold = load(store, "scan-1")
    assert (fold.start, fold.state) == (3, b"")


def test_a_snapshot_ahead_of_its_stream_is_refused(store):
    store.append("cart-7", numbers(2))
    take(store, "cart-7")
    for stream, actual in (("cart-7", 2), ("cart-8", 0)):
        with refused("BEYOND_HEAD") as failure:
            save(store, load(store, stream), version=actual + 1)
        assert (failure.field, failure.actual_version) == ("version", actual)
        store.append(stream, [event()], expect=actual)
        assert start_of(store, stream) == actual


def test_a_bad_save_or_drop_names_its_field_and_changes_nothing(store):
    store.append("cart-7", numbers(2))
    take(store, "cart-7", to_version=1)
    fold = load(store, "cart-7")
    tokens = [store.info().checkpoint, load(store, "cart-8").token, fold.token + "0", "", "s"]
    slips = {
        "stream": ["", "$schema", "a\n", "s" * 256],
        "kind": ["", "k\t", "k" * 256],
        "version": [0],
        "data": [bytes(3 * MIB + 1)],
        "snapshot_token": tokens,
    }
    for field, values in slips.items():
        for value in values:
            with refused("INVALID") as failure:
                save(store, fold, **{field: value})
            assert failure.field == field
    for field, value in (("kind", ""), ("stream", "a\n")):
        with refused("INVALID") as failure:
            drop(store, **{field: value})
        assert failure.field == field
    assert start_of(store, "cart-7") == 1


def test_a_read_that_a_snapshot_would_falsify_is_refused(store):
    store.append("cart-7", numbers(2))
    time = {"seconds": 1}
    slips = [
        *{"backwards": True, "limit": 1, "after_position": 1, "after_version": 1}.items(),
        *dict.fromkeys(["recorded_from", "occurred_from", "occurred_until"], time).items(),
        ("after_checkpoint", store.info().checkpoint),
        ("query", query(stream="cart-7", types=["Happened"])),
        ("stream", ""),
        ("stream", "$erasures"),
        ("snapshot_kind", "k" * 256),
    ]
    for field, value in slips:
        with refused("INVALID") as failure:
            store.read(**{"stream": "cart-7", "snapshot_kind": KIND, field: value})
        assert failure.field == field


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_saves_and_drops_outlast_a_restart(store, server, end):
    def starts():
        return [start_of(store, stream, kind) for kind in "abc" for stream in ("s-1", "s-2")]

    for stream in ("s-1", "s-2"):
        for _ in range(2):
            store.append(stream, [event()])
            for kind in "abc":
                take(store, stream, kind)
    fold = load(store, "s-1", "a")
    assert [drop(store, "a"), drop(store, "b", "s-2"), drop(store, "a")] == [4, 2, 0]
    assert starts() == [0, 0, 2, 0, 2, 2]
    getattr(server, end)()
    server.start()
    assert save(store, fold, "a")
    assert starts() == [2, 0, 2, 0, 2, 2]


def test_replacing_an_upcaster_retires_earlier_snapshots(store, server):
    def set_rate(value, **fields):
        store.apply(chain(step("add", "/rate", value=value)), **fields)

    set_rate(1)
    store.append("cart-7", [event()] * 4)
    for version in (2, 3, 4):
        take(store, "cart-7", to_version=version)
    early = load(store, "cart-7")
    store.apply(chain(step("add", "/rate", value=1), type="Other"), replace=True)
    set_rate(2, replace=True, dry_run=True)
    assert start_of(store, "cart-7") == 4

    set_rate(2, replace=True)
    for _ in range(2):
        assert start_of(store, "cart-7") == 0
        with refused("SNAPSHOT_STALE") as failure:
            save(store, early)
        assert "upcaster" in failure.message
        server.restart()
    assert take(store, "cart-7", to_version=1)
    server.restart()
    assert start_of(store, "cart-7") == 1


def test_a_snapshot_of_another_history_is_never_served(store, server, start_server, tmp_path):
    store.append("cart-7", numbers(2))
    take(store, "cart-7")
    server.kill()
    older = shutil.copytree(server.data, tmp_path / "older")
    server.start()
    for number in (3, 4):
        store.append("cart-7", [event(data=number)])
        take(store, "cart-7")
    lost = load(store, "cart-7")
    server.kill()
    # The snapshots are newer than the log, as if the folder had been copied while in use.
    shutil.rmtree(server.data / "journal")
    (server.data / "journal").mkdir()
    shutil.copy(older / "answered", server.data)
    server.start()

    assert (store.info().head, start_of(store, "cart-7")) == (2, 2)
    store.append("cart-7", numbers(2, start=8))
    assert start_of(store, "cart-7") == 2
    other = Store(start_server())
    other.append("cart-7", numbers(4))
    for each in (store, other):
        with refused("HISTORY_CHANGED"):
            save(each, lost)
    assert take(store, "cart-7", to_version=1)
    assert drop(store) == 2
