"""Joining, delivery, acknowledgement and managing groups."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.groups import AN_HOUR_MS, Groups, fill, lanes, versions
from harness.server import wait_until
from harness.store import MIB, Refused, Store, blob, event, positions, query, refused
from harness.upcasters import chain, move
from harness.web import fetch
from quipu.v1.groups_pb2 import ConsumeRequest, Join


def test_a_group_delivers_the_events_that_a_read_gives(store, groups):
    store.append("cart-7", [event("A", {"n": 1}, tags=["x"], metadata={"k": "v"}), event("B")])
    store.append("order-1", [event("A")])
    assert groups.join().drain() == store.read()
    assert groups.join("a", query=query(types=["A"])).drain() == store.read(
        query=query(types=["A"])
    )
    assert groups.join("b", stream="cart-7").drain() == store.read("cart-7")


def test_a_new_event_wakes_an_idle_member(store, groups):
    member = groups.join(heartbeat_ms=AN_HOUR_MS)
    for position in (1, 2, 3):
        store.append("cart-7", [event()])
        assert positions(member.work(1)) == [position]


def test_the_first_member_chooses_the_start_and_later_ones_do_not(store, groups):
    fill(store, lanes(2))
    checkpoint = store.info().checkpoint
    fill(store, lanes(2))
    starts = {1: {}, 2: {"after_position": 1}, 3: {"after_checkpoint": checkpoint}}
    starts[5] = {"from_now": True}
    for first, start in starts.items():
        groups.join(f"from-{first}", start=start).leave()
    fill(store, lanes(1))
    for first in starts:
        later = groups.join(f"from-{first}", start={"from_now": True})
        assert sorted(positions(later.drain())) == list(range(first, 6))


def test_a_member_with_another_query_is_refused_but_not_one_in_another_order(groups):
    groups.join(query=query({"types": ["A", "B"], "tags": ["x", "y"]}, {"stream": "s"}))
    groups.join(query=query({"stream": "s"}, {"types": ["B", "A"], "tags": ["y", "x"]}))
    for other in (query(), query(stream="s"), query({"tags": list("ABxy")}, {"stream": "s"})):
        with refused("GROUP_DIFFERS"):
            groups.join(query=other)
    groups.join("one", stream="s")
    groups.join("one", query=query(stream="s"))


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_the_one_unacknowledged_event_of_ten_comes_again_after_a_restart(
    store, groups, server, how
):
    fill(store, lanes(10))
    member = groups.join()
    member.ack([each for each in member.take(10) if each.position != 3])
    member.confirm()
    getattr(server, how)()
    server.start()
    member = groups.join()
    assert positions(member.drain()) == [3]
    assert member.deliveries[3] >= 2


def test_a_gap_in_one_streams_acknowledgements_comes_again_after_a_restart(store, groups, server):
    store.append("cart-7", [event()] * 10)
    member = groups.join()
    member.ack([each for each in member.take(10) if each.position != 3])
    member.confirm()
    server.kill()
    server.start()
    assert positions(groups.join().drain()) == [3]


def test_whatever_was_delivered_before_a_kill_says_so_after_it(store, groups, server):
    fill(store, lanes(300))
    member = groups.join()
    member.work(100)
    held = member.take(100)
    server.kill()
    server.start()
    member = groups.join()
    assert len(member.drain()) == 200
    assert set(positions(held)) <= set(member.deliveries)
    fill(store, lanes(1))
    assert positions(member.take()) == [301]
    assert 301 not in member.deliveries


def test_an_acknowledgement_is_confirmed_only_once_it_is_synced(faults):
    fill(faults.store, lanes(1))
    member = Groups(faults.store).join()
    events = member.take()
    member.settle()
    before = member.sent
    with faults.on("hold-wal-sync"):
        member.ack(events)
        faults.wait_for_held_sync()
        confirming = ThreadPoolExecutor().submit(member.confirm)
        time.sleep(0.3)
        assert member.last.confirmed == before
    confirming.result()


def test_a_member_holds_no_more_than_its_window(store, groups):
    fill(store, lanes(500))
    member = groups.join(window=7)
    held = member.take(7) + member.settle()
    assert len(held) == 7
    assert not member.last.caught_up
    member.ack(held[:3])
    assert len(member.take(3) + member.settle()) == 3
    by_default = groups.join()
    assert len(by_default.take(100) + by_default.settle()) == 100
    assert [each.unanswered for each in groups.describe().members] == [7, 100]


def test_no_more_of_a_stream_comes_until_its_delivery_is_answered(store, groups):
    store.append("cart-7", [event()] * 2)
    first = groups.join()
    held = first.take(2)
    second = groups.join()
    store.append("cart-7", [event()])
    first.ack(held[:1])
    assert first.settle() + second.settle() == []
    first.ack(held[1:])
    assert positions(first.settle() + second.settle()) == [3]


def test_idle_members_share_new_streams(store, groups):
    members = [groups.join() for _ in range(3)]
    shares = [0] * 3
    for _ in range(3):
        fill(store, lanes(30))
        for number, member in enumerate(members):
            events = member.settle()
            shares[number] += len(events)
            member.ack(events)
            member.confirm()
    assert min(shares) >= 10


def test_50_streams_stay_in_order_and_at_one_member_when_one_of_three_dies(store, groups):
    fill(store, lanes(50, rounds=6))
    members = [groups.join(window=20) for _ in range(3)]
    done, rounds = [], 0
    while len(done) < 300:
        held = [member.settle() for member in members]
        streams = [stream for events in held for stream in versions(events)]
        assert len(streams) == len(set(streams))
        if (rounds := rounds + 1) == 2:
            assert all(held)
            members.pop().cancel()
            lost = held.pop()
        for member, events in zip(members, held, strict=True):
            member.ack(events)
            done += events
    assert versions(done) == {key: [1, 2, 3, 4, 5, 6] for key in lanes(50)}
    assert members[0].deliveries | members[1].deliveries == dict.fromkeys(positions(lost), 2)


def test_leaving_saves_the_answers_and_hands_over_the_rest_at_once(store, groups, server):
    fill(store, lanes(4))
    leaving = groups.join(backoff_ms=AN_HOUR_MS, max_attempts=1)
    events = leaving.take(4)
    staying = groups.join(heartbeat_ms=AN_HOUR_MS)
    leaving.ack(events[:2])
    leaving.leave()
    assert positions(staying.take(2)) == [3, 4]
    assert staying.deliveries == {3: 2, 4: 2}
    server.kill()
    server.start()
    assert positions(groups.join().drain()) == [3, 4]


def test_the_largest_events_reach_a_default_client(store, groups):
    for stream in lanes(3, rounds=2):
        store.append(stream, [blob(2 * MIB - 200)])
    assert sorted(positions(groups.join().drain())) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("shape", [{}, {"raw": True}, {"max_versions": {"Happened": 2}}], ids=str)
def test_a_group_upcasts_as_a_read_does_also_on_a_retry(store, groups, shape):
    store.append("cart-7", [event(data={"a": 1})])
    store.apply(chain(move("/a", "/b")))
    store.apply(chain(move("/b", "/c"), version=2))
    member = groups.join(backoff_ms=1, **shape)
    assert member.take() == store.read(**shape)
    member.send(fails=[1])
    assert member.take() == store.read(**shape)


def test_heartbeats_come_at_the_pace_asked_for(groups):
    member = groups.join(heartbeat_ms=200)
    member.settle()
    start = time.monotonic()
    assert all(next(member).caught_up for _ in range(5))
    assert 0.5 < time.monotonic() - start < 4


def test_stopping_the_server_ends_its_members_promptly(store, groups, server):
    fill(store, lanes(1))
    members = [groups.join(heartbeat_ms=AN_HOUR_MS) for _ in range(5)]
    server.stop()
    for member in members:
        with refused("UNAVAILABLE"):
            member.read_to_end()


def test_members_that_vanish_are_freed(store, groups):
    fill(store, lanes(100))
    client = store.on_new_connection()
    members = [Groups(client).join(window=1, heartbeat_ms=AN_HOUR_MS) for _ in range(100)]
    assert len(groups.describe().members) == len(members)
    client.channel.close()
    wait_until(lambda: store.info().open_calls == 1 and not groups.describe().members)
    assert len(groups.join().drain()) == 100


def test_the_list_shows_members_and_lag(store, groups, server):
    an_hour_ago = {"seconds": int(time.time()) - 3600}
    fill(store, lanes(10), lambda: event(recorded_at=an_hour_ago))
    fill(store, ["other-1"] * 5)
    member = groups.join(query=query(category="lane"), member="worker-1", window=4)
    groups.join("Z", start={"from_now": True}).leave()
    held = member.take(4)
    idle, mail = groups.list()
    assert (idle.group, idle.lag_events, idle.lag_seconds, len(idle.members)) == ("Z", 0, 0, 0)
    assert (mail.query, mail.lag_events, mail.lag_is_estimate) == (
        query(category="lane"),
        10,
        False,
    )
    assert 3600 <= mail.lag_seconds < 3700
    (listed,) = mail.members
    assert (listed.name, listed.window, listed.unanswered) == ("worker-1", 4, 4)
    assert abs(listed.joined_at.seconds - time.time()) < 100

    member.ack(held[1:])
    member.leave()
    server.restart()
    assert [(each.group, each.lag_events) for each in groups.list()] == [("Z", 0), ("mail", 7)]
    groups.join(query=query(category="lane")).drain()
    assert (groups.describe().lag_events, groups.describe().lag_seconds) == (0, 0)


def test_a_reset_ends_the_members_and_forgets_progress_and_parked_events(store, groups, server):
    fill(store, lanes(5))
    member = groups.join()
    member.take(5)
    member.send(acks=[1, 2, 3], parks=[4])
    member.confirm()
    assert groups.reset(after_position=2) == 2
    with refused("GROUP_RESET"):
        member.read_to_end()
    server.kill()
    server.start()
    assert groups.describe().parked_count == 0
    assert positions(groups.join().take(3)) == [3, 4, 5]
    assert groups.reset(from_now=True) == 5
    assert groups.join().drain() == []
    assert groups.reset() == 0
    assert len(groups.join().drain()) == 5


def test_a_join_that_must_find_its_group_creates_none(groups):
    with refused("NOT_FOUND"):
        groups.join(must_exist=True)
    assert groups.list() == []
    groups.join().leave()
    groups.join(must_exist=True).leave()


def test_a_deletion_ends_the_members_and_frees_the_name(store, groups, server):
    fill(store, lanes(3))
    member, neighbour = groups.join(), groups.join("mail2")
    for each in (member, neighbour):
        each.take(3)
        each.send(acks=[1], parks=[2])
        each.confirm()
    groups.delete()
    with refused("NOT_FOUND"):
        member.read_to_end()
    server.kill()
    server.start()
    assert [(each.group, each.parked_count) for each in groups.list()] == [("mail2", 1)]
    assert len(groups.join(query=query(category="lane")).drain()) == 3


def test_an_unknown_group_is_named_and_not_created(groups):
    for call in (groups.describe, groups.reset, groups.delete, lambda: groups.release(all=True)):
        with refused("NOT_FOUND") as failure:
            call()
        assert "mail" in failure.message
    assert groups.list() == []


@pytest.mark.parametrize(
    "answers",
    [
        {"acks": [1, 3]},
        {"acks": [1, 99]},
        {"acks": [1, 0]},
        {"acks": [1, 1]},
        {"acks": [1], "fails": [1]},
        {"acks": [1], "parks": [3]},
        {"acks": [1], "erasure_acks": [2]},
        {"acks": [1], "join": Join(group="mail")},
    ],
    ids=str,
)
def test_an_answer_to_what_was_not_delivered_ends_the_call_and_changes_nothing(
    store, groups, answers
):
    fill(store, lanes(3))
    member = groups.join(window=2)
    member.take(2)
    other = groups.join()
    assert positions(other.take()) == [3]
    member.send(**answers)
    with refused("INVALID") as failure:
        member.read_to_end()
    assert failure.field.startswith(list(answers)[-1])
    other.send(acks=[3])
    assert positions(other.drain()) == [1, 2]


@pytest.mark.parametrize(
    ("join", "field"),
    [
        ({"group": ""}, "group"),
        ({"group": "x" * 256}, "group"),
        ({"member": "a\nb"}, "member"),
        ({"stream": "s", "query": query(stream="s")}, ""),
        ({"query": query(types=[""])}, "query"),
        ({"start": {"after_position": 1, "from_now": True}}, "start"),
        ({"start": {"after_checkpoint": "nonsense"}}, "after_checkpoint"),
        ({"window": 10_001}, "window"),
        ({"ack_timeout_ms": 99}, "ack_timeout_ms"),
        ({"ack_timeout_ms": 86_400_001}, "ack_timeout_ms"),
        ({"max_attempts": 256}, "max_attempts"),
        ({"backoff_ms": AN_HOUR_MS + 1}, "backoff_ms"),
        ({"heartbeat_ms": 99}, "heartbeat_ms"),
        ({"max_versions": {"A": 0}}, "max_versions"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_join_names_its_field_and_creates_nothing(store, groups, join, field):
    fill(store, lanes(1))
    with refused("INVALID") as failure:
        groups.join(**join)
    assert field in failure.field
    assert groups.list() == []


def test_a_call_must_start_with_a_join_alone(store, groups):
    for first in (ConsumeRequest(), ConsumeRequest(join={"group": "mail"}, acks=[1])):
        with refused("INVALID") as failure:
            store.call("/quipu.v1.Groups/Consume", first.SerializeToString())
        assert (failure.field, groups.list()) == ("join", [])


def test_a_failed_sync_confirms_nothing(faults):
    fill(faults.store, lanes(1))
    member = Groups(faults.store).join()
    events = member.take()
    with faults.on("fail-wal-sync"):
        member.ack(events)
        with pytest.raises(Refused):
            member.confirm()
    with refused("UNAVAILABLE"):
        Groups(faults.store).join()
    assert fetch(faults.store.server, "/health").status == 503
    faults.store.server.kill()


def test_a_start_that_is_missing_or_not_in_this_history_is_refused(store, groups, start_server):
    fill(store, lanes(2))
    member = groups.join()
    member.work(2)
    foreign = Store(start_server()).info().checkpoint
    bad = {"BEYOND_HEAD": {"after_position": 3}, "HISTORY_CHANGED": {"after_checkpoint": foreign}}
    for reason, start in bad.items():
        with refused(reason):
            groups.join("new", start=start)
        with refused(reason):
            groups.reset(**start)
    with refused("INVALID"):
        groups.unary("ResetGroup", group="mail")
    assert (member.drain(), len(groups.list())) == ([], 1)
