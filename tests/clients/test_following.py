"""Subscriptions and groups."""

from driver import failing

from harness.faults import Proxy
from harness.groups import fill, lanes, versions
from harness.personal import signed_up
from harness.server import wait_until
from harness.store import event, positions
from quipu.v1.event_pb2 import Erasure
from quipu.v1.groups_pb2 import ListGroupsResponse

QUICK = {"group": "mail", "backoffMs": 10, "maxAttempts": 2, "heartbeatMs": 500}


def test_a_subscription_hands_over_erasures_in_order(client, store):
    store.append("user-1", [signed_up("p-1")])
    store.erase("p-1")
    store.append("user-1", [event()])
    subscription = client.start("subscribe", {"stream": "user-1"})
    first, erasure, last = subscription.take_delivered(3)
    assert [first, last] == store.read("user-1")
    assert erasure == store.erase("p-1").erasure
    store.erase("p-2")
    assert subscription.take_delivered()[0].subject == "p-2"


def test_a_subscription_from_now_misses_nothing_across_a_restart(client, store, server):
    store.append("cart-1", [event()])
    subscription = client.start("subscribe", {"fromNow": True, "heartbeatMs": 500})
    wait_until(lambda: store.info().subscriptions == 1)
    store.append("cart-1", [event()])
    assert positions(subscription.take_delivered()) == [2]
    server.restart()
    store.append("cart-1", [event()])
    assert positions(subscription.take_delivered()) == [3]


def test_a_subscription_does_not_resume_into_another_history(client, store, server, tmp_path):
    store.append("cart-1", [event()])
    subscription = client.start("subscribe")
    subscription.take(1)
    server.stop()
    server.data = tmp_path / "another"
    server.start()
    with failing("HISTORY_CHANGED"):
        subscription.result()


def test_a_silent_connection_is_noticed_and_replaced(open_client, name, store, server):
    proxy = Proxy(server.address)
    client = open_client(name, proxy.address)
    store.append("cart-1", [event()])
    subscription = client.start("subscribe", {"heartbeatMs": 500})
    member = client.start("consume", QUICK | {"ackTimeoutMs": 2000, "maxAttempts": 100})
    assert positions(subscription.take_delivered()) == positions(member.take_delivered()) == [1]
    proxy.freeze()
    store.append("cart-2", [event()])
    assert positions(subscription.take_delivered()) == [2]
    while positions(member.take_delivered()) != [2]:
        pass


def test_a_group_repeats_nothing_after_a_clean_leave(client, store, groups):
    fill(store, lanes(5, rounds=100))
    member = client.start("consume", QUICK)
    assert versions(member.take_delivered(500)) == {s: list(range(1, 101)) for s in lanes(5)}
    member.cancel()
    assert groups.describe().lag_events == 0
    store.append("lane-0", [event()])
    assert positions(client.start("consume", QUICK).take_delivered()) == [501]


def test_a_failing_event_is_retried_and_parked_and_holds_back_its_stream_only(
    client, store, groups
):
    store.append("lane-0", [event("Poison"), event()])
    store.append("lane-1", [event()])
    member = client.start("consume", QUICK, fail="Poison")
    items = member.take(3)
    seen = sorted((item["event"]["position"], item.get("redelivered", False)) for item in items)
    assert seen == [("1", False), ("1", True), ("3", False)]
    wait_until(lambda: groups.describe().parked_count == 1)
    (listed,) = client.collect("listGroups", ListGroupsResponse)
    assert positions(listed.parked) == [1]
    released = client.call("releaseParked", {"group": "mail", "all": True, "skip": True})
    assert released["released"] == "1"
    assert positions(member.take_delivered()) == [2]


def test_a_member_carries_out_erasures(client, store, groups):
    store.append("user-1", [signed_up("p-1")])
    member = client.start("consume", QUICK)
    member.take(1)
    store.erase("p-1")
    (erasure,) = member.take_delivered()
    assert isinstance(erasure, Erasure)
    wait_until(lambda: groups.describe().erasures_pending == 0)


def test_a_member_joins_again_after_a_reset_but_not_after_a_deletion(client, store, groups):
    store.append("cart-1", [event()])
    member = client.start("consume", QUICK)
    member.take(1)
    client.call("resetGroup", {"group": "mail", "start": {}})
    assert positions(member.take_delivered()) == [1]
    with failing("GROUP_DIFFERS"):
        client.call("consume", QUICK | {"stream": "cart-1"})
    client.call("deleteGroup", {"group": "mail"})
    with failing("NOT_FOUND"):
        member.result()
    assert groups.list() == []


def test_a_member_that_was_cut_off_does_not_bring_a_deleted_group_back(
    open_client, name, store, server, groups
):
    proxy = Proxy(server.address)
    store.append("cart-1", [event()])
    member = open_client(name, proxy.address).start("consume", QUICK)
    member.take(1)
    proxy.freeze()
    groups.delete()
    with failing("NOT_FOUND"):
        member.take(1)
    assert groups.list() == []
