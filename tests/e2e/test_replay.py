"""A read of the whole log passes most events on by a shortcut. These put the exceptions
right behind such an event, in the same record."""

import json

from harness.faults import edit_db
from harness.personal import EMAIL, signed_up
from harness.store import event, part, positions, query, refused, request
from harness.upcasters import move


def test_a_replay_keeps_to_its_bounds_within_an_append(store):
    store.append("cart-1", [event(occurred_at={"seconds": 1 + i % 2}) for i in range(6)])
    assert positions(store.read(after_position=1, to_position=4)) == [2, 3, 4]
    assert positions(store.read(after_position=1, limit=3)) == [2, 3, 4]
    assert positions(store.read(occurred_until={"seconds": 1})) == [1, 3, 5]
    assert positions(store.read(after_position=3, backwards=True)) == [6, 5, 4]


def test_a_query_takes_only_its_own_events_from_an_append(store):
    store.append("cart-1", [event("Wanted"), event("Other"), event("Wanted")])
    assert positions(store.read(query=query(types=["Wanted"]))) == [1, 3]


def test_a_limited_token_gets_only_its_part_of_an_append(guarded):
    guarded.root.send(request(part("cart-1", [event()]), part("payroll-1", [event()])))
    assert positions(guarded.caller("read", "cart").read()) == [1]


def test_a_sealed_event_among_plain_ones_is_opened(store):
    store.append("user-1", [event(), signed_up("ann"), event()])
    assert [json.loads(each.data) for each in store.read()] == [{}, {"email": EMAIL}, {}]


def test_an_old_event_among_others_is_upcast_unless_the_read_is_raw(store):
    store.append("cart-1", [event(), event("Priced", {"a": 1}), event()])
    store.apply({"upcasters": [{"type": "Priced", "from": 1, "steps": [move("/a", "/b")]}]})
    assert [json.loads(each.data) for each in store.read()] == [{}, {"b": 1}, {}]
    assert [json.loads(each.data) for each in store.read(raw=True)] == [{}, {"a": 1}, {}]


def test_a_malformed_event_among_others_is_an_error(store, server):
    store.append("cart-1", [event(), event("Other"), event()])
    server.stop()
    key, record = list(edit_db(server.data, "log").items())[-1]
    edit_db(server.data, "log", key, record.replace(b"\x2a\x05Other", b"\x7a\x05Other"))
    server.start()
    with refused("DAMAGED"):
        store.read()
