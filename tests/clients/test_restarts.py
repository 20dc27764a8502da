import json
import time

from harness.groups import versions
from harness.server import wait_until
from harness.store import event, part, positions, request
from quipu.v1.append_pb2 import AppendResponse

LIVES = 3
APPENDS_PER_LIFE = 600


def test_kills_under_load_lose_repeat_and_reorder_nothing(client, store, server):
    subscription = client.start("subscribe", {"heartbeatMs": 500})
    member = client.start("consume", {"group": "mail", "heartbeatMs": 500})
    appends = []
    for _ in range(LIVES):
        head = len(appends)
        for number in range(head, head + APPENDS_PER_LIFE):
            append = request(part(f"lane-{number % 8}", [event(data=number)]))
            appends.append(client.start("append", append))
            if number == head + APPENDS_PER_LIFE // 2:
                wait_until(lambda head=head: store.info().head > head)
        server.kill()
        time.sleep(0.1)
        server.start()

    answers = [each.result(AppendResponse) for each in appends]
    events = store.read()
    assert [json.loads(events[a.first_position - 1].data) for a in answers] == list(
        range(len(events))
    )
    assert len(events) == LIVES * APPENDS_PER_LIFE
    assert subscription.take_delivered(len(events)) == events

    first_deliveries = {}
    while len(first_deliveries) < len(events):
        (each,) = member.take_delivered()
        first_deliveries.setdefault(each.position, each)
    assert versions(first_deliveries.values()) == versions(events)


def test_an_append_whose_outcome_is_unknown_is_stored_once(open_client, name, faults):
    store = faults.store
    client = open_client(name, store.server.address)
    client.append(request(part("cart-1", [event()], 0)))
    with faults.on("hold-sync"):
        doubtful = client.start("append", request(part("cart-1", [event()], 1)))
        faults.wait_for_held_sync()
        store.server.kill()
    store.server.start()
    assert doubtful.result(AppendResponse).streams[0].version == 2
    assert positions(store.read()) == [1, 2]


def test_a_command_without_an_id_is_no_duplicate_of_its_own_retry(open_client, name, faults):
    store = faults.store
    client = open_client(name, store.server.address)
    client.call("execute", stream="stock-1", amount=1)
    with faults.on("hold-sync"):
        doubtful = client.start("execute", stream="stock-1", amount=1)
        faults.wait_for_held_sync()
        store.server.kill()
    store.server.start()
    done = doubtful.result()
    assert (done["version"], done.get("duplicate", False)) == ("2", False)
    assert positions(store.read()) == [1, 2]
