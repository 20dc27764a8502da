"""A test under the name of each promise."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest

from harness.faults import edit_db, flip_byte, flip_middle_byte
from harness.personal import (
    EMAIL,
    damage_slot,
    every_read,
    places_holding,
    signed_up,
    wrapped_key,
)
from harness.server import failed_start
from harness.store import (
    MIB,
    Conflict,
    Store,
    blob,
    event,
    outcome,
    part,
    positions,
    query,
    refused,
    request,
)
from harness.upkeep import problems


def test_durable_nothing_is_answered_or_visible_before_the_sync(faults):
    store = faults.store
    subscription = store.subscribe(heartbeat_ms=100)
    append = request(part("cart-7", [event(tags=["new"])], expect=0), key="once")
    with faults.on("hold-sync"):
        first = store.begin(append)
        faults.wait_for_held_sync()
        again = store.begin(append)
        rival = store.begin(request(part("cart-7", [event()], expect=0)))
        time.sleep(0.5)
        assert not (first.done() or again.done() or rival.done())
        assert store.read() == store.read("cart-7") == store.read(query=query(tags=["new"])) == []
        assert not store.list_streams().streams
        assert store.info().head == 0
        assert [next(subscription).head for _ in range(8)] == [0] * 8
    assert outcome(first).last_position == 1
    assert outcome(again).duplicate
    assert outcome(rival) == "VERSION_CONFLICT"
    assert positions(subscription.take(1)) == [1]


def pile_up(faults):
    """Large appends behind a held sync, more than the writer decides ahead."""
    store = faults.store
    calls = [store.begin(request(part("film-1", [blob(MIB // 2)]))) for _ in range(12)]
    faults.wait_for_held_sync()
    time.sleep(0.5)
    assert not any(call.done() for call in calls)
    assert store.read() == store.read("film-1") == []
    return calls


@pytest.mark.parametrize("is_stopped", [False, True])
def test_durable_appends_that_pile_up_behind_a_sync_wait_for_it(faults, is_stopped):
    server = faults.store.server
    with faults.on("hold-sync"):
        calls = pile_up(faults)
        if is_stopped:
            server.process.terminate()
            time.sleep(0.2)
    answers = sorted(outcome(call).last_position for call in calls)
    if is_stopped:
        server.wait()
        server.start()
    versions = [each.version for each in faults.store.read("film-1")]
    assert answers == versions == list(range(1, 13))


def test_durable_none_that_piled_up_behind_a_failed_sync_is_shown(faults):
    with faults.on("hold-sync"):
        calls = pile_up(faults)
        faults.switch("hold-sync", to="fail-sync")
        assert {outcome(call) for call in calls} == {"OUTCOME_UNKNOWN", "UNAVAILABLE"}
    assert faults.store.read("film-1") == []


def test_durable_a_failed_sync_is_an_unknown_outcome(faults):
    store = faults.store
    store.append("cart-7", [event("Answered")])
    with faults.on("fail-sync"), refused("OUTCOME_UNKNOWN"):
        store.append("cart-7", [event("Doubtful")], expect=1, key="retry")
    with refused("UNAVAILABLE"):
        store.append("cart-8", [event()])
    assert [e.type for e in store.read()] == ["Answered"]

    store.server.kill()
    store.server.start()
    store.append("cart-7", [event("Doubtful")], expect=1, key="retry")
    assert [e.type for e in store.read()] == ["Answered", "Doubtful"]


def test_atomic_one_stale_stream_keeps_all_of_an_append_out(store):
    store.append("account-2", [event()])
    with refused("VERSION_CONFLICT") as failure:
        store.send(request(part("account-1", [event()], 0), part("account-2", [event()], 0)))
    assert failure.stream == "account-2"
    assert [e.stream for e in store.read()] == ["account-2"]
    assert store.append("account-1", [event()], expect=0).first_position == 2


def test_atomic_a_reader_sees_all_of_an_append_or_none(store):
    transfer = request(*(part(f"account-{n}", [blob(8000)] * 4) for n in range(3)))
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [store.send(transfer) for _ in range(150)])
        while not writing.done():
            newest = next(store.read_responses("account-2", backwards=True, limit=1))
            assert newest.head % 12 == 0
            assert newest.stream_version == newest.head // 3
            assert positions(newest.events) == ([newest.head] if newest.head else [])
            assert len({s.version for s in store.list_streams().streams}) <= 1
    assert writing.result()[-1].last_position == 1800


def test_one_winner(store):
    def write(version):
        try:
            store.append("seat-1", [event()], expect=version)
        except Conflict as conflict:
            assert (conflict.failure.expected_version, conflict.actual) == (version, version + 1)
            return False
        return True

    with ThreadPoolExecutor(16) as pool:
        for version in range(30):
            assert sum(pool.map(write, [version] * 16)) == 1
    assert [e.version for e in store.read("seat-1")] == list(range(1, 31))


def test_once(store, server):
    appends = [request(part("till-1", [event(data=n)]), key=f"sale-{n}") for n in range(30)]
    for position, append in enumerate(appends, 1):
        answers = [outcome(call) for call in [store.begin(append) for _ in range(8)]]
        assert sorted(answer.duplicate for answer in answers) == [False] + [True] * 7
        assert {answer.first_position for answer in answers} == {position}
    server.restart()
    assert all(store.send(append).duplicate for append in appends)
    assert [int(e.data) for e in store.read()] == list(range(30))


def test_ordered(store):
    def write(writer):
        return [store.append(f"lane-{writer}", [event()]).last_position for _ in range(100)]

    seen = []
    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, writer) for writer in range(8)]
        while len(seen) < 800 and not any(w.done() and w.exception() for w in writers):
            responses = store.read_responses(after_position=len(seen))
            seen += [e for response in responses for e in response.events]
            assert positions(seen) == list(range(1, responses.last.head + 1))
    for writer, answers in enumerate(writers):
        assert positions(e for e in seen if e.stream == f"lane-{writer}") == answers.result()
    times = [e.recorded_at.ToNanoseconds() for e in seen]
    assert times == sorted(times)


def test_read_your_writes(store):
    def write_and_read(number):
        stream, name = f"c{number}-1", f"n{number}"
        written = blob(number % 3 * 3000, type=name, tags=[name])
        position = store.append(stream, [written]).last_position
        assert store.list_streams(prefix=stream).streams[0].position == position
        selections = {"stream": stream, "category": f"c{number}", "types": [name], "tags": [name]}
        for field, value in selections.items():
            assert positions(store.read(query=query({field: value}))) == [position]
        assert positions(store.read(after_position=position - 1, limit=1)) == [position]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_read, range(200)))


def test_read_your_writes_when_the_answer_comes_before_the_indexes(faults):
    store = faults.store
    with ThreadPoolExecutor() as pool, faults.on("hold-apply"):
        store.append("cart-7", [event()])
        reads = [pool.submit(store.read, "cart-7"), pool.submit(store.read)]
        time.sleep(0.3)
    assert [positions(read.result()) for read in reads] == [[1], [1]]


@pytest.mark.parametrize("fault", ["hold-apply", "fail-apply"])
def test_read_your_writes_no_index_leads_to_a_record_that_is_not_there(faults, fault):
    """An append this large is indexed before it is answered, and reads do not wait for it."""
    store = faults.store
    store.append("cart-7", [event("Wanted")])
    store.append("note-1", [event("Other")])
    assert positions(store.read()) == [1, 2]
    with faults.on(fault):
        call = store.begin(request(part("cart-7", [event("Wanted"), blob(MIB)])))
        if fault == "hold-apply":
            faults.wait_for_held_sync()
        else:
            assert outcome(call) == "OUTCOME_UNKNOWN"
        for selection in (query(types=["Wanted"]), query(category="cart")):
            for backwards in (False, True):
                assert positions(store.read(query=selection, backwards=backwards)) == [1]
    outcome(call)


def test_read_your_writes_a_server_that_cannot_index_an_answered_append_stops(faults):
    store = faults.store
    with faults.on("fail-apply"):
        with suppress(grpc.RpcError):  # it may be gone before the answer has left
            store.append("cart-7", [event()])
        store.server.wait(status=1)
    store.server.start()
    assert positions(store.read("cart-7")) == [1]


def test_resumable_a_checkpoint_gives_exactly_the_later_events(store, server):
    for size in (10, 5000, 40000):
        store.append("tape-1", [blob(size)] * 3)
    checkpoints = [list(store.read_responses(limit=n))[-1].checkpoint for n in range(1, 10)]
    server.restart()
    store.append("tape-1", [event()])
    events = store.read()
    for position, checkpoint in enumerate(checkpoints, 1):
        assert store.read(after_checkpoint=checkpoint) == events[position:]
        assert store.subscribe(after_checkpoint=checkpoint).until(10) == events[position:]


def test_resumable_a_checkpoint_of_another_store_is_refused(store, start_server):
    twin = Store(start_server())
    for _ in range(2):
        foreign = twin.info().checkpoint
        with refused("HISTORY_CHANGED"):
            store.read(after_checkpoint=foreign)
        with refused("HISTORY_CHANGED"):
            next(store.subscribe(after_checkpoint=foreign))
        for each in (store, twin):
            each.append("tape-1", [event(id="same", recorded_at={"seconds": 1})])


def test_exact(store, server):
    documents = [
        b' {"big": 12345678901234567890123, "one": 1.0, "k\\u0000x": -0, "e": 1E+2}\r\n',
        '{"a":1,"a":2,"é":"\\u00e9\\/\\ud800"}'.encode(),
    ]
    others = [b"", bytes(range(256)), os.urandom(5000), os.urandom(100_000)]
    events = [event(data=data) for data in documents]
    events += [event(data=data, content_type="image/png") for data in others]
    for each in events:
        store.append("copy-1", [each])
    store.append("copy-1", events)
    server.restart()
    for read in (store.read(), store.read("copy-1"), store.subscribe().take(12)):
        assert [e.data for e in read] == (documents + others) * 2


def test_exact_on_the_json_test_suite(store, shared_data):
    documents = [path.read_bytes() for path in (shared_data / "json-test-suite").glob("*.json")]
    assert len(documents) == 95
    store.append("suite-1", [event(data=document) for document in documents])
    assert [e.data for e in store.read("suite-1")] == documents


def test_forgotten(store, server):
    def check_that_nothing_is_left():
        for events in every_read(store, "user-1", "person-1"):
            assert [e.data for e in events] == [b'{"email": null}'] * 2
        assert places_holding(server, EMAIL.encode()) == places_holding(server, key) == []

    store.append("user-1", [signed_up("person-1", id="a label in clear")])
    server.restart()  # so that one event is in a table, and one in the journal
    store.append("user-1", [signed_up("person-1")])
    for events in every_read(store, "user-1", "person-1"):
        assert [EMAIL.encode() in e.data for e in events] == [True, True]
    key = wrapped_key(server, "person-1")
    assert places_holding(server, key) == ["keys"]
    assert places_holding(server, b"a label in clear")
    assert places_holding(server, EMAIL.encode()) == []

    store.erase("person-1")
    check_that_nothing_is_left()
    server.kill()
    server.start()
    check_that_nothing_is_left()


def test_honest_a_missing_key_is_an_error_and_never_an_erasure(store, server):
    for number in (1, 2):
        store.append(f"user-{number}", [signed_up(f"person-{number}")])
    server.stop()
    # The first event now names slot 9, which the key file does not have.
    part_of_slot = b"\x01\x12\x0a\x08person-1"
    for family in ("log", "streams"):
        for key, value in edit_db(server.data, family).items():
            moved = value.replace(b"\x01" + part_of_slot, b"\x09" + part_of_slot)
            edit_db(server.data, family, key, moved)
    server.start()
    for read in (
        store.read,
        lambda: store.read("user-1"),
        lambda: store.subscribe().until(2),
        lambda: store.export_subject("person-1"),
    ):
        with refused("DAMAGED"):
            read()

    damage_slot(server, "person-2")
    assert EMAIL.encode() in store.read("user-2")[0].data  # by the key in memory
    assert ("keys", 0, 0) in problems(store)
    server.stop()
    assert "slot 2 is missing" in failed_start("--data", server.data)


@pytest.mark.parametrize("damage", [flip_byte, os.truncate, lambda path, _: path.unlink()])
def test_honest_a_damaged_journal_stops_the_start(store, server, damage):
    def files():
        return {path: path.read_bytes() for path in server.data.rglob("*") if path.is_file()}

    for _ in range(100):
        store.append("ledger-1", [blob(1000)])
    server.kill()
    (segment,) = server.data.glob("journal/*")
    damage(segment, 50_000)
    before = files()
    assert "is damaged" in failed_start("--data", server.data)
    assert files() == before


def test_honest_a_damaged_table_fails_the_read(store, server):
    for _ in range(40):
        store.append("ledger-1", [event(data=os.urandom(20000), content_type="image/png")])
    server.restart()
    server.stop()
    flip_middle_byte(max(server.data.glob("db/*.sst"), key=lambda path: path.stat().st_size))
    server.start()
    for selection in ({}, {"backwards": True}, {"stream": "ledger-1"}):
        with refused("DAMAGED"):
            store.read(**selection)
    with refused("DAMAGED"):
        store.subscribe().until(40)
