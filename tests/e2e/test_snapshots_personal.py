"""Snapshots of streams with personal data."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.personal import EMAIL, mark, places_holding, signed_up
from harness.snapshots import drop, load, save, start_of, take
from harness.store import Refused, Store, event, part, refused, request
from harness.upcasters import chain, step


@pytest.mark.parametrize("erased", ["p-1", "p-2", "p-3"])
def test_an_erasure_takes_every_snapshot_of_the_subjects_streams(store, server, erased):
    store.append("user-9", [signed_up("p-9")])
    take(store, "user-9")
    for subject in ("p-1", "p-2", "p-3"):
        store.append("team-1", [signed_up(subject), event()])
        take(store, "team-1")
    store.append("team-2", [signed_up(erased)])
    take(store, "team-2", "another/1")
    assert (start_of(store, "team-1"), start_of(store, "team-2", "another/1")) == (6, 1)

    store.erase(erased)
    for _ in range(2):
        assert start_of(store, "team-1") == 0
        assert (start_of(store, "team-2", "another/1"), start_of(store, "user-9")) == (0, 1)
        server.restart()
    take(store, "team-1")
    assert start_of(store, "team-1") == 6
    store.erase("p-2" if erased == "p-1" else "p-1")
    assert start_of(store, "team-1") == 0


def test_an_erasure_takes_a_snapshot_from_before_the_subject_came(store, server):
    store.append("team-1", [event()] * 2)
    early = load(store, "team-1")
    save(store, early)
    store.append("team-1", [event(), signed_up("p-1"), event()])
    store.erase("p-9")
    assert start_of(store, "team-1") == 2

    store.erase("p-1")
    for _ in range(2):
        for fields in ({}, {"to_version": 2}, {"withhold_personal": True}):
            assert start_of(store, "team-1", **fields) == 0
        with refused("SNAPSHOT_STALE"):
            save(store, early)
        server.restart()
    assert take(store, "team-1", to_version=1)
    store.erase("p-8")
    assert (start_of(store, "team-1"), drop(store)) == (1, 1)


def test_a_snapshot_is_sealed_for_the_subjects_after_its_version_too(store, server):
    store.append("team-1", [event(), signed_up("p-1")])
    assert save(store, load(store, "team-1", to_version=1), data=EMAIL.encode())
    assert places_holding(server, EMAIL.encode()) == []


def test_a_snapshot_opens_only_with_its_subjects_keys(start_server, tmp_path):
    """Two copies of one store give the same subject different keys in the same slot."""
    store = Store(start_server())
    store.server.stop()
    twin = Store(start_server(data=shutil.copytree(store.server.data, tmp_path / "twin")))
    store.server.start()
    for each in (store, twin):
        each.append("user-1", [signed_up("p-1")])
        take(each, "user-1")
        each.server.stop()
    shutil.copy(twin.server.data / "keys", store.server.data)
    store.server.start()
    with refused("DAMAGED") as failure:
        load(store, "user-1")
    assert "snapshot" in failure.message


def test_a_state_from_a_read_before_an_erasure_is_refused(store, server):
    store.append("user-1", [signed_up("p-1"), event(), event()])
    store.append("user-2", [signed_up("p-2")])
    early, unaffected = load(store, "user-1"), load(store, "user-2")
    store.erase("p-1")
    assert save(store, unaffected)
    for _ in range(2):
        with refused("SNAPSHOT_STALE") as failure:
            save(store, early)
        assert "erased" in failure.message
        # The second time, this snapshot is what tells of the subject.
        assert take(store, "user-1", to_version=2)
        server.restart()
    assert start_of(store, "user-1") == 2
    assert places_holding(server, EMAIL.encode()) == []


def test_a_save_between_the_end_of_a_key_and_the_news_of_it_is_refused(faults):
    store = faults.store
    store.append("user-1", [signed_up("p-1")])
    early = load(store, "user-1")
    with ThreadPoolExecutor() as pool, faults.on("hold-key-sync"):
        erasing = pool.submit(store.erase, "p-1")
        faults.wait_for_held_sync()
        assert (store.info().erasures, store.read("$erasures")) == (1, [])
        with refused("SNAPSHOT_STALE"):
            save(store, early)
    assert erasing.result().erasure.events == 1
    assert drop(store) == 0


def test_a_subject_of_the_callers_own_events_counts(store):
    fold = load(store, "user-1")
    store.append("user-1", [signed_up("p-1")], expect=0)
    own = {"version": 1, "data": signed_up("p-1").data}
    assert save(store, fold, **own)
    assert start_of(store, "user-1") == 1
    store.erase("p-1")
    assert start_of(store, "user-1") == 0
    with refused("SNAPSHOT_STALE"):
        save(store, fold, **own)


def test_erased_snapshots_make_room_for_an_older_version(store):
    store.append("user-1", [signed_up("p-1"), *[event()] * 3])
    for version in (2, 3, 4):
        take(store, "user-1", to_version=version)
    store.erase("p-1")
    assert take(store, "user-1", to_version=1)
    assert (start_of(store, "user-1"), drop(store)) == (1, 1)


def test_a_reader_without_personal_values_neither_gets_nor_saves_a_sealed_snapshot(store):
    store.append("user-1", [event()])
    assert take(store, "user-1", withhold_personal=True)
    store.append("user-1", [signed_up("p-1")])
    take(store, "user-1")
    assert start_of(store, "user-1", withhold_personal=True) == 1
    with refused("INVALID") as failure:
        take(store, "user-1", withhold_personal=True)
    assert "withhold_personal" in failure.message
    assert start_of(store, "user-1") == 2


def test_each_of_thousands_of_subjects_counts(store):
    store.append("list-1", [signed_up(f"p-{number % 3000}") for number in range(7000)])
    for subject in ("p-0", "p-1500", "p-2999"):
        take(store, "list-1")
        assert start_of(store, "list-1") == 7000
        store.erase(subject)
        assert start_of(store, "list-1") == 0


def test_a_marker_in_a_sealed_field_and_a_snapshot_is_in_no_file_log_or_error(store, server):
    store.append("user-1", [event(data={"email": EMAIL}, personal=[mark("p-1", "/email")])])
    store.append("cart-7", [event("Other")])
    save(store, load(store, "cart-7"), data=b"a state in clear")
    fold = load(store, "user-1")
    assert EMAIL.encode() in fold.state
    save(store, fold)
    with refused("UPCAST_FAILED") as upcast_failure:
        store.apply(chain(step("scale", "/email", digits=2)))
    with refused("BEYOND_HEAD") as save_failure:
        save(store, fold, version=2)
    assert EMAIL not in f"{upcast_failure}{save_failure}"
    for _ in range(2):
        assert start_of(store, "user-1") == 1
        assert places_holding(server, b"a state in clear")
        assert places_holding(server, EMAIL.encode()) == []
        server.restart()


def test_no_load_begun_after_the_answer_gets_a_snapshot_that_raced_the_erasure(store, server):
    count = 150
    store.batch([request(part(f"user-{n}", [signed_up(f"p-{n}")])) for n in range(count)])
    answered = 0

    def load_and_save():
        while (erased := answered) < count:
            for number in (max(erased - 1, 0), erased):
                fold = load(store, f"user-{number}")
                assert number == erased or EMAIL.encode() not in fold.state
                try:
                    save(store, fold)
                except Refused as error:
                    if error.reason != "SNAPSHOT_STALE":
                        raise

    with ThreadPoolExecutor() as pool:
        savers = [pool.submit(load_and_save) for _ in range(3)]
        try:
            for number in range(count):
                take(store, f"user-{number}")
                store.erase(f"p-{number}")
                answered += 1
        finally:
            answered = count
    assert [saver.result() for saver in savers] == [None] * 3
    assert {load(store, f"user-{n}").state for n in range(count)} == {b'{"email": null}'}
    assert places_holding(server, EMAIL.encode()) == []
