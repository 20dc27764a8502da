"""Retries, timeouts and parking, and groups under strain."""

import time

import pytest

from harness.groups import AN_HOUR_MS, Groups, fill, lanes, versions
from harness.server import PLAIN_BUILD, wait_until
from harness.store import MIB, Store, blob, event, positions, refused


def park_all(member, count):
    """Parks the first event that it gets of each of `count` streams."""
    while count > 0:
        firsts = {each.stream: each.position for each in reversed(member.take())}
        member.send(parks=firsts.values())
        count -= len(firsts)
    member.confirm()


def test_a_failed_event_comes_again_after_a_doubling_wait_and_is_then_parked(store, groups):
    store.append("cart-7", [event("Odd")])
    member = groups.join(backoff_ms=100, max_attempts=4, heartbeat_ms=AN_HOUR_MS)
    member.take()
    for delivery, wait_s in [(2, 0.1), (3, 0.2), (4, 0.4)]:
        failed_at = time.monotonic()
        member.send(fails=[1])
        assert positions(member.take()) == [1]
        assert time.monotonic() - failed_at >= wait_s - 0.01
        assert member.deliveries == {1: delivery}
    member.send(fails=[1])
    assert member.drain() == []
    (parked,) = groups.describe().parked
    assert (parked.stream, parked.version, parked.position, parked.type) == ("cart-7", 1, 1, "Odd")
    assert (parked.attempts, parked.timed_out) == (4, False)
    assert abs(parked.parked_at.seconds - time.time()) < 100


def test_the_wait_stops_doubling(store, groups):
    fill(store, lanes(1))
    member = groups.join(backoff_ms=1, max_attempts=22)
    for _ in range(22):
        member.send(fails=positions(member.take()))
    member.confirm()
    assert groups.describe().parked[0].attempts == 22


def test_the_events_behind_a_failed_one_come_again_after_it(store, groups):
    fill(store, lanes(2, rounds=3))
    member = groups.join(backoff_ms=1)
    member.take(6)
    member.send(acks=[1, 2, 4, 6], fails=[3])
    assert positions(member.drain()) == [3, 5]
    assert member.deliveries == {3: 2, 5: 2}


def test_attempts_are_counted_across_a_restart(store, groups, server):
    fill(store, lanes(1))
    for _ in range(2):
        member = groups.join(backoff_ms=1, max_attempts=2)
        member.send(fails=positions(member.take()))
        member.leave()
        server.restart()
    assert groups.describe().parked_count == 1


def test_a_stream_in_back_off_holds_no_other_up(store, groups):
    fill(store, lanes(2))
    member = groups.join(backoff_ms=AN_HOUR_MS, window=2)
    member.take(2)
    member.send(fails=[1], acks=[2])
    fill(store, lanes(2, rounds=20))
    assert versions(member.work(20)) == {"lane-1": list(range(2, 22))}
    assert member.settle() == []
    assert not member.last.caught_up


def test_a_timeout_takes_events_back_and_parks_only_the_first(store, groups):
    fill(store, lanes(3))
    stuck = groups.join(ack_timeout_ms=300, max_attempts=1, window=3)
    stuck.take(3)
    other = groups.join()
    assert positions(other.work(2)) == [2, 3]
    assert other.deliveries == {2: 2, 3: 2}
    (parked,) = groups.describe().parked
    assert (parked.position, parked.timed_out) == (1, True)


def test_a_late_answer_is_no_error(store, groups):
    fill(store, lanes(2))
    late = groups.join(ack_timeout_ms=100, backoff_ms=1, window=2)
    events = late.take(2)
    assert len(groups.join().work(2)) == 2
    late.ack(events)
    fill(store, lanes(1))
    late.leave()


def test_a_member_that_keeps_answering_does_not_time_out(store, groups):
    fill(store, lanes(10))
    member = groups.join(ack_timeout_ms=2000)
    for each in member.take(10):
        time.sleep(0.25)
        member.ack([each])
    assert member.drain() == []


@pytest.mark.parametrize("skip", [False, True])
def test_a_parked_event_holds_back_its_50000_followers_and_no_others(store, groups, server, skip):
    for _ in range(50):
        store.append("stuck-1", [event()] * 1000)
        fill(store, lanes(10))
    store.append("stuck-1", [event()])
    member = groups.join(window=1000)
    first = member.take()
    member.send(parks=[1], acks=[each.position for each in first if each.stream != "stuck-1"])
    flowed = [each for each in first if each.stream != "stuck-1"] + member.drain()
    assert versions(flowed) == {key: list(range(1, 51)) for key in lanes(10)}

    server.kill()
    server.start()
    group = groups.describe()
    assert (group.parked_count, group.held_events, group.lag_events) == (1, 50_001, 50_001)
    assert group.lag_seconds == 0
    member = groups.join(window=1000)
    assert member.drain() == []
    assert groups.release("stuck-1", skip=skip) == 1
    store.append("stuck-1", [event()])
    assert versions(member.drain()) == {"stuck-1": list(range(1 + skip, 50_003))}
    group = groups.describe()
    assert (group.parked_count, group.held_events, group.lag_events) == (0, 0, 0)


def test_a_released_event_has_fresh_attempts_and_the_release_is_durable(store, groups, server):
    fill(store, lanes(3))
    park_all(groups.join(), 3)
    assert groups.release("lane-0") == groups.release("lane-1", skip=True) == 1
    server.kill()
    server.start()
    member = groups.join(max_attempts=2, backoff_ms=1)
    assert positions(member.take()) == [1]
    assert member.deliveries[1] >= 2
    member.send(fails=[1])
    assert positions(member.drain()) == [1]
    assert [each.stream for each in groups.describe().parked] == ["lane-2"]


def test_a_release_after_a_restart_brings_no_acknowledged_event_back(store, groups, server):
    fill(store, ["stuck-1"])
    member = groups.join()
    park_all(member, 1)
    fill(store, ["stuck-1", "other-1"])
    assert positions(member.work(1)) == [3]
    server.kill()
    server.start()

    fill(store, ["other-1"])
    member = groups.join()
    assert positions(member.take()) == [4]
    groups.release("stuck-1", skip=True)
    assert positions(member.take()) == [2]
    member.leave()
    server.kill()
    server.start()
    assert positions(groups.join().drain()) == [2, 4]


def test_a_bad_release_changes_nothing(store, groups):
    fill(store, lanes(1))
    park_all(groups.join(), 1)
    with refused("NOT_FOUND") as failure:
        groups.release("lane-0", "lane-9")
    assert "lane-9" in failure.message
    for streams, everything in [([], False), (["lane-0"], True), (lanes(1001), False)]:
        with refused("INVALID"):
            groups.release(*streams, all=everything)
    with refused("INVALID"):
        groups.describe(parked_limit=1001)
    assert groups.describe().parked_count == 1
    assert groups.release("lane-0", "lane-0") == 1


def test_30000_parked_streams_are_listed_passed_and_released(store, groups, server):
    fill(store, lanes(30_000))
    member = groups.join(window=5000)
    park_all(member, 30_000)
    fill(store, [*lanes(30_000), "free-1"])
    assert versions(member.drain()) == {"free-1": [1]}
    server.restart()

    group = groups.describe()
    assert (group.parked_count, group.held_events, len(group.parked)) == (30_000, 60_000, 100)
    listed = [""]
    while page := groups.describe(parked_limit=1000, parked_after=listed[-1]).parked:
        listed += [each.stream for each in page]
    assert sorted(listed[1:]) == sorted(lanes(30_000))

    member = groups.join(window=5000)
    assert groups.release(all=True) == 30_000
    assert versions(member.drain()) == {key: [1, 2] for key in lanes(30000)}
    assert groups.describe().lag_events == 0


def test_a_slow_hot_stream_does_not_starve_the_others(store, groups):
    for _ in range(100):
        store.append("hot-1", [event()] * 1000)
    fill(store, lanes(100))
    slow = groups.join(window=10)
    held = slow.take(10)
    other = groups.join(window=5000)
    assert versions(other.work(100)) == {key: [1] for key in lanes(100)}
    slow.ack(held)
    slow.send()
    slow.leave()
    assert versions(other.drain()) == {"hot-1": list(range(11, 100_001))}


def test_many_long_streams_that_fail_do_not_starve_the_others(store, groups):
    for number in range(40):
        store.append(f"hot-{number}", [event()] * 5000)
    fill(store, ["free-1"])
    member = groups.join(backoff_ms=AN_HOUR_MS)
    while "free-1" not in versions(events := member.take()):
        member.send(fails=[each.position for each in events if each.version == 1])


def test_a_member_that_stops_reading_loses_its_events_to_the_others(store, groups):
    for stream in lanes(200):
        store.append(stream, [blob(100_000)])
    frozen = Groups(store.on_new_connection()).join(window=150, ack_timeout_ms=300, backoff_ms=1)
    wait_until(lambda: groups.describe().members[0].unanswered > 0 or frozen.last.events)
    assert sorted(positions(groups.join().drain())) == list(range(1, 201))
    assert groups.describe().parked_count == 0


def test_memory_is_level_whatever_the_lag_and_the_number_of_streams(start_server):
    store = Store(start_server(build=PLAIN_BUILD))
    fill(store, lanes(300_000))
    store.server.restart()
    for after in range(0, 300_000, 10_000):  # short reads fill the server's cache
        store.read(after_position=after, to_position=after + 10_000)
    groups = Groups(store)
    stalled = groups.join(window=1)
    stalled.take()
    member = groups.join(window=2000)
    done = len(member.work(50_000))
    before = store.server.memory_bytes()
    member.work(299_999 - done)
    assert store.server.memory_bytes() - before < 8 * MIB
    assert groups.describe().lag_events == 1


def test_a_long_lag_is_close_to_the_truth(store, groups):
    groups.join(query={"items": [{"types": ["A"]}]}).leave()
    for _ in range(30):
        store.append("lane-1", [event("A"), event("B")] * 10_000)
    group = groups.describe()
    assert group.lag_events == pytest.approx(300_000, rel=0.05 if group.lag_is_estimate else 0)
