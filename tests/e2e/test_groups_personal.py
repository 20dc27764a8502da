"""Groups and personal data."""

from harness.groups import AN_HOUR_MS, fill, lanes
from harness.personal import EMAIL, places_holding, signed_up, subjects
from harness.server import wait_until
from harness.store import event, positions, query


def passed(groups):
    group = groups.describe()
    return group.erasures_passed_position, group.erasures_pending


def carry_out(member, count=1):
    erasures = member.take_erasures(count)
    member.send(erasure_acks=positions(erasures))
    member.confirm()
    return subjects(erasures)


def test_every_member_is_told_of_an_erasure_whatever_its_query_and_window(store, groups):
    fill(store, lanes(10))
    join = {"query": query(category="lane"), "window": 1, "heartbeat_ms": AN_HOUR_MS}
    members = [groups.join(**join) for _ in range(3)]
    erasure = store.erase("c-1").erasure
    for member in members:
        assert passed(groups)[1] == 1
        assert passed(groups)[0] < erasure.position
        assert member.take_erasures() == [erasure]
        member.send(erasure_acks=[erasure.position])
        member.confirm()
    assert passed(groups)[0] >= erasure.position
    assert passed(groups)[1] == 0


def test_an_erasure_waits_for_a_group_with_no_members_and_outlasts_a_reset(store, groups, server):
    groups.join().leave()
    store.erase("c-1")
    groups.reset(from_now=True)
    server.restart()
    assert passed(groups) == (0, 1)
    assert carry_out(groups.join()) == ["c-1"]
    server.kill()
    server.start()
    member = groups.join()
    member.settle()
    assert (member.erasures, passed(groups)) == ([], (1, 0))


def test_an_erasure_that_a_member_died_with_goes_to_the_next(store, groups):
    dying = groups.join()
    store.erase("c-1")
    dying.take_erasures()
    dying.cancel()
    wait_until(lambda: not groups.describe().members)
    assert passed(groups) == (0, 1)
    assert carry_out(groups.join()) == ["c-1"]
    assert passed(groups) == (1, 0)


def test_the_others_get_an_erasure_again_if_a_member_dies_owing_it(store, groups):
    dying, living = groups.join(), groups.join(heartbeat_ms=AN_HOUR_MS)
    store.erase("c-1")
    dying.take_erasures()
    carry_out(living)
    dying.cancel()
    assert subjects(living.take_erasures()) == ["c-1"]
    assert passed(groups) == (0, 1)
    living.send(erasure_acks=[1])
    living.confirm()
    assert passed(groups) == (1, 0)


def test_a_member_holds_at_most_1000_erasures(store, groups):
    member = groups.join()
    for number in range(1010):
        store.erase(f"c-{number}")
    first = member.take_erasures(1000)
    member.settle()
    assert (len(first), member.erasures) == (1000, [])
    member.send(erasure_acks=positions(first[1:]))
    assert carry_out(member, 10) == [f"c-{number}" for number in range(1000, 1010)]
    assert passed(groups) == (0, 1010)
    member.send(erasure_acks=[1])
    member.confirm()
    assert passed(groups) == (1010, 0)


def test_nothing_delivered_after_an_erasure_holds_the_data(store, groups):
    for stream in lanes(3):
        store.append(stream, [signed_up("c-1")])
    member = groups.join(window=2, backoff_ms=1)
    assert all(EMAIL.encode() in each.data for each in member.take(2))
    store.erase("c-1")
    member.send(fails=[1], parks=[2])
    member.confirm()
    groups.release(all=True)
    carry_out(member)
    assert [subjects(each.erased) for each in member.drain()] == [["c-1"]] * 3


def test_withholding_is_each_members_own_choice(store, groups):
    store.append("user-1", [signed_up("c-1")])
    withholding = groups.join(withhold_personal=True)
    assert withholding.take() == store.read(withhold_personal=True)
    withholding.leave()
    assert groups.join().take() == store.read()


def test_a_group_stores_no_payload(store, groups, server):
    store.append("user-1", [signed_up("c-1")] * 2)
    store.append("user-2", [signed_up("c-2"), event(data="in-clear-q8z3j")])
    server.restart()
    holding_clear = places_holding(server, b"in-clear-q8z3j")
    member = groups.join("group-w5k9x", backoff_ms=AN_HOUR_MS)
    member.take(4)
    member.send(parks=[1], acks=[3], fails=[4])
    member.confirm()
    server.kill()
    assert places_holding(server, b"group-w5k9x")
    assert places_holding(server, EMAIL.encode()) == []
    assert places_holding(server, b"in-clear-q8z3j") == holding_clear
