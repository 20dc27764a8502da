import time
import uuid
from concurrent.futures import ThreadPoolExecutor, as_completed

import grpc
import pytest

from harness.server import wait_until
from harness.store import (
    MIB,
    Conflict,
    blob,
    event,
    outcome,
    part,
    positions,
    query,
    reasons,
    refused,
    request,
    unless,
)


def versions(answer):
    return [(stream.stream, stream.version) for stream in answer.streams]


def test_a_stale_writer_is_refused_and_learns_the_version(store):
    store.append("cart-7", [event(), event()], expect=0)
    for expected in (0, 1, 3, 2**64 - 1):
        with pytest.raises(Conflict) as conflict:
            store.append("cart-7", [event()], expect=expected)
        assert (conflict.value.failure.expected_version, conflict.value.actual) == (expected, 2)
    assert [e.version for e in store.read("cart-7")] == [1, 2]


def test_what_a_writer_leaves_out_gets_its_default(store):
    before = time.time()
    store.append("cart-7", [event(), event()])
    first, second = store.read()
    assert (first.content_type, first.schema_version) == ("application/json", 1)
    assert str(uuid.UUID(first.id)) == first.id != second.id
    assert not first.HasField("occurred_at")
    assert before <= first.recorded_at.ToMicroseconds() / 1e6 <= time.time()


def test_a_stream_without_events_is_only_checked(store):
    store.append("price-1", [event()])
    answer = store.send(request(part("price-1", [], 1), part("order-1", [event()], 0)))
    assert versions(answer) == [("order-1", 1)]
    answer = store.send(request(part("price-2", [], 0), key="unused"))
    assert (versions(answer), answer.first_position, answer.last_position) == ([], 0, 0)
    assert not store.append("order-1", [event()], key="unused").duplicate
    assert [s.stream for s in store.list_streams().streams] == ["order-1", "price-1"]


def test_a_conflict_on_a_long_non_ascii_name_is_readable(store):
    name = "€" * 85
    with refused("VERSION_CONFLICT") as failure:
        store.append(name, [event()], expect=7)
    assert failure.stream == name
    assert name in failure.message


def test_a_condition_fails_on_a_later_match_only(store):
    enrolled = query(types=["Enrolled"], tags=["course:1"])
    store.append("student-1", [event("Enrolled", tags=["course:1"])])
    store.append("student-2", [event("Enrolled", tags=["course:2"]), event(tags=["course:1"])])
    with refused("CONDITION_FAILED") as failure:
        store.append("student-3", [event()], condition=unless(enrolled))
    assert failure.position == 1
    assert store.append("student-3", [event()], condition=unless(enrolled, 1)).first_position == 4


def test_of_racing_appends_under_one_condition_one_is_stored(store):
    for seat in range(20):
        tags = [f"seat:{seat}"]
        claims = [
            request(part(f"guest-{n}", [event(tags=tags)]), condition=unless(query(tags=tags)))
            for n in range(10)
        ]
        outcomes = [outcome(call) for call in [store.begin(claim) for claim in claims]]
        assert sum(each == "CONDITION_FAILED" for each in outcomes) == 9
    assert len(store.read()) == 20


def test_each_append_of_a_batch_sees_those_before_it(store):
    claim = request(part("user-1", [event(tags=["name:ada"])], 0), key="claim")
    results = store.batch(
        [
            claim,
            request(part("user-1", [event()], 0)),
            request(part("user-2", [event()]), condition=unless(query(tags=["name:ada"]))),
            claim,
            request(part("user-3", [event()]), key="claim"),
            request(part("user-3", [event(data=b"{")])),
            request(part("user-1", [event()], 1)),
        ]
    )
    assert reasons(results) == [
        *("OK", "VERSION_CONFLICT", "CONDITION_FAILED"),
        *("OK", "KEY_REUSED", "INVALID", "OK"),
    ]
    assert results[3].response.duplicate
    assert results[5].failure.field.endswith("streams[0].events[0].data")
    assert [(e.stream, e.version) for e in store.read()] == [("user-1", 1), ("user-1", 2)]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [(part("log-1", [event()], 9), "VERSION_CONFLICT"), (part("", [event()]), "INVALID")],
)
def test_a_batch_can_stop_at_its_first_failure(store, bad, reason):
    good = request(part("log-1", [event()]))
    results = store.batch([good, request(bad), good, good], stop_at_failure=True)
    assert reasons(results) == ["OK", reason, "SKIPPED", "SKIPPED"]
    assert len(store.read()) == 1


def test_a_resent_append_gets_the_first_answer_even_after_a_restart(store, server):
    append = request(part("cart-7", [event(data=n) for n in range(3)], expect=0), key="k")
    store.send(append)
    store.append("cart-7", [event()] * 2)
    for _ in range(2):
        again = store.send(append)
        assert again.duplicate
        assert versions(again) == [("cart-7", 3)]
        assert (again.first_position, again.last_position) == (1, 3)
        server.restart()
    assert len(store.read()) == 5


@pytest.mark.parametrize(
    "other",
    [
        part("cart-7", [event(data=1), event(data=3)]),
        part("cart-7", [event(data=1), event("Other", data=2)]),
        part("cart-8", [event(data=1), event(data=2)]),
        part("cart-7", [event(data=1)]),
        part("cart-7", [event(data=1), event(data=2), event(data=3)]),
    ],
    ids=["data", "type", "stream", "fewer", "more"],
)
def test_a_key_used_for_other_events_is_refused(store, other):
    store.append("cart-7", [event(data=1), event(data=2)], key="k")
    with refused("KEY_REUSED") as failure:
        store.send(request(other, key="k"))
    assert versions(failure.first_answer) == [("cart-7", 2)]
    assert [e.data for e in store.read()] == [b"1", b"2"]


def test_a_retry_may_differ_in_what_is_not_compared(store):
    store.append("cart-7", [event(id="a", metadata={"try": "1"})], expect=0, key="k")
    retry = event(id="b", metadata={"try": "2"}, occurred_at={"seconds": 5})
    assert store.append("cart-7", [retry], expect=1, key="k").duplicate


@pytest.mark.parametrize("step", [1, 3, -1])
def test_repeats_in_one_batch_are_each_compared_with_their_own_first(store, step):
    def numbered(n, data):
        return request(part("cart-7", [event(data=[data] * 50)] * (n % 3 + 1)), key=f"k{n}")

    firsts = store.batch([numbered(n, n) for n in range(300)])
    numbers = range(300)[::step]
    results = store.batch([numbered(n, n + (n % 7 == 0)) for n in numbers])
    assert reasons(results) == ["OK" if n % 7 else "KEY_REUSED" for n in numbers]
    for n, result in zip(numbers, results, strict=True):
        answer = result.response if n % 7 else result.failure.first_answer
        assert answer.streams == firsts[n].response.streams


def test_a_refused_append_does_not_use_up_its_key(store):
    with refused("VERSION_CONFLICT"):
        store.append("cart-7", [event(data=1)], expect=1, key="k")
    assert not store.append("cart-7", [event(data=2)], expect=0, key="k").duplicate


def test_the_error_for_a_reused_key_stays_small(store):
    store.send(request(*(part(f"{n:€>85}", [event()]) for n in range(200)), key="k"))
    with refused("KEY_REUSED") as failure:
        store.append("cart-7", [event()], key="k")
    assert len(failure.first_answer.streams) == 4
    assert failure.first_answer.last_position == 200


def test_an_append_sent_twice_is_stored_once_though_the_server_is_killed(store, server):
    for number in range(3):
        append = request(part("pay-1", [event(data=number)]), key=f"payment-{number}")
        connections = [store.on_new_connection() for _ in range(2)]
        with ThreadPoolExecutor() as pool:
            next(as_completed(pool.submit(each.send, append) for each in connections)).result()
            server.kill()
        server.start()
        assert store.send(append).duplicate
    assert [e.data for e in store.read()] == [b"0", b"1", b"2"]


def test_order_and_reads_by_time_survive_a_clock_that_goes_back(faults):
    store = faults.store
    store.append("clock-1", [event()])
    with faults.on("clock-back"):
        store.append("clock-1", [event()])
        store.server.restart()
        store.append("clock-1", [event()])
        assert store.info().started_at.seconds < time.time() - 3000
    first, second, third = store.read()
    assert first.recorded_at == second.recorded_at == third.recorded_at
    assert positions(store.read(recorded_from=first.recorded_at)) == [1, 2, 3]
    assert positions(store.read(recorded_until=third.recorded_at)) == [1, 2, 3]


def test_imported_times_are_kept_and_never_go_backwards(store):
    times = [{"seconds": seconds, "nanos": 7} for seconds in (-5, 100, 50, 200)]
    assert store.append("old-1", [event(recorded_at=each) for each in times]).raised_times == 1
    stored = [(e.recorded_at.seconds, e.recorded_at.nanos) for e in store.read()]
    assert stored == [(-5, 7), (100, 7), (100, 7), (200, 7)]


def test_a_full_queue_pushes_back_and_recovers(faults):
    store = faults.store
    append = request(part("flood-1", [blob(MIB)] * 3))
    calls = []
    with faults.on("hold-sync"):
        while not any(call.done() for call in calls):
            assert len(calls) < 170, "500 MiB are queued"
            calls.append(store.begin(append))
            time.sleep(0.02)
        assert store.info().head == 0
    outcomes = [outcome(call) for call in calls]
    assert {each for each in outcomes if isinstance(each, str)} == {"OVERLOADED"}
    assert grpc.StatusCode.RESOURCE_EXHAUSTED in {call.code() for call in calls}
    stored = sum(each != "OVERLOADED" for each in outcomes)
    assert store.send(append).last_position == 3 * (stored + 1)


def test_a_writer_that_gives_up_leaves_no_call_behind(faults):
    store = faults.store
    with faults.on("hold-sync"):
        call = store.begin(request(part("cart-7", [event()]), key="k"))
        faults.wait_for_held_sync()
        call.cancel()
        time.sleep(0.2)
    wait_until(lambda: store.info().open_calls == 1)
    assert store.append("cart-7", [event()], key="k").duplicate
