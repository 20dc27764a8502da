"""Each call of the API, through each client."""

import json

from driver import failing, parse

from harness.groups import fill, lanes
from harness.personal import EMAIL, signed_up
from harness.server import wait_until
from harness.store import MIB, blob, event, part, positions, query, request, unless
from quipu.v1.admin_pb2 import InfoResponse
from quipu.v1.append_pb2 import AppendResponse
from quipu.v1.event_pb2 import Event
from quipu.v1.event_store_pb2 import StreamInfo
from quipu.v1.privacy_pb2 import EraseResponse

RENAME = {"type": "Added", "from": 1, "steps": [{"op": "move", "from": "/a", "path": "/b"}]}


def test_an_event_keeps_every_field_both_ways(client, store):
    sent = event(
        "Añadido",
        b' {"big": 9007199254740993, "one": 1.0}',
        id="first",
        schema_version=3,
        tags=["z", "a"],
        metadata={"trace": "\N{SNOWMAN}\N{GRINNING FACE}"},
        occurred_at={"seconds": 1_700_000_000, "nanos": 123_456_000},
    )
    binary = event(data=bytes(range(256)), content_type="image/png")
    answer = client.append(request(part("cart-ü", [sent, binary], 0)))
    assert (answer.first_position, answer.last_position, answer.streams[0].version) == (1, 2, 2)
    stored = store.read("cart-ü")
    for field in ("type", "data", "id", "schema_version", "tags", "metadata", "occurred_at"):
        assert getattr(stored[0], field) == getattr(sent, field)
    assert stored[1].data == binary.data
    assert client.read(stream="cart-ü") == stored


def test_errors_are_typed(client, store):
    stream = "ü" * 127
    client.append(request(part(stream, [event(tags=["seat"])] * 2, 0), key="first"))
    with failing("VERSION_CONFLICT") as error:
        client.append(request(part(stream, [event()], 9007199254740993)))
    assert (error["actualVersion"], error["expectedVersion"]) == ("2", "9007199254740993")
    assert stream in error["message"]
    with failing("CONDITION_FAILED") as error:
        client.append(request(part("other", [event()]), condition=unless(query(tags=["seat"]), 1)))
    assert error["position"] == "2"
    with failing("KEY_REUSED"):
        client.append(request(part("other", [event()]), key="first"))
    with failing("INVALID") as error:
        client.append(request(part("other", [event(data=b"{")])))
    assert error["field"].endswith("events[0].data")
    with failing("INVALID"):
        client.append(request(part("a\0b", [event()])))
    with failing("BEYOND_HEAD") as error:
        client.read(afterPosition="9007199254740993")
    assert "9007199254740993" in error["message"]
    assert store.info().head == 2


def test_a_read_takes_every_bound(client, store):
    fill(store, lanes(3, rounds=400), lambda: blob(1000, tags=["t"]))
    assert client.read() == store.read()
    assert client.read(stream="lane-1", toVersion="0") == []
    assert positions(client.read(stream="lane-1", afterVersion="1", toVersion="3")) == [5, 8]
    selection = {"items": [{"category": "lane", "tags": ["t"]}]}
    assert positions(client.read(query=selection, backwards=True, limit="2")) == [1200, 1199]
    assert client.read(recordedUntil="2001-01-01T00:00:00Z") == []


def test_one_append_does_not_touch_those_sent_with_it(client, store):
    kinds = {
        "": [event()],
        "VERSION_CONFLICT": [event()],
        "INVALID": [event(data=b"not JSON")],
    }
    appends = [
        (reason, request(part(f"lane-{n}{reason}", events, 5 if "CONFLICT" in reason else 0)))
        for n in range(60)
        for reason, events in kinds.items()
    ]
    for n in range(4):
        appends.insert(n * 30, ("", request(part(f"large-{n}", [blob(3 * MIB // 2)], 0))))
    appends.insert(50, ("INVALID", request(part("too-large", [blob(3 * MIB // 2)] * 3, 0))))
    for reason, operation in [(r, client.start("append", append)) for r, append in appends]:
        if reason:
            with failing(reason):
                operation.result()
        else:
            assert operation.result(AppendResponse).streams[0].version == 1
    assert store.info().events == 64


def test_listing_goes_through_every_page(client, store):
    fill(store, [*lanes(2500), "other-1"])
    listed = client.collect("listStreams", StreamInfo, prefix="lane-")
    assert [each.stream for each in listed] == sorted(lanes(2500))


def test_a_subject_is_exported_and_erased(client, store):
    client.append(request(part("user-1", [signed_up("p-1")], 0)))
    (exported,) = client.collect("exportSubject", Event, subject="p-1")
    assert EMAIL.encode() in exported.data
    assert client.read(stream="user-1", withholdPersonal=True)[0].withheld[0].subject == "p-1"
    client.call("erase", {"subject": "p-1", "dryRun": True})
    assert store.info().erasures == 0
    assert parse(client.call("erase", {"subject": "p-1"}), EraseResponse).erasure.events == 1
    assert client.read(stream="user-1")[0].erased[0].subject == "p-1"
    with failing("SUBJECT_ERASED"):
        client.append(request(part("user-1", [signed_up("p-1")], 1)))


def test_a_schema_is_applied_and_listed(client, store):
    store.append("cart-1", [event("Added", {"a": 1})])
    document = json.dumps({"upcasters": [RENAME]})
    assert client.call("applySchema", {"document": document})["revision"] == "1"
    assert json.loads(client.call("listSchema")["document"])["upcasters"] == [RENAME]
    assert json.loads(client.read()[0].data) == {"b": 1}
    assert json.loads(client.read(raw=True)[0].data) == {"a": 1}
    assert json.loads(client.read(maxVersions={"Added": 1})[0].data) == {"a": 1}
    with failing("INVALID"):
        client.call("applySchema", {"document": "{"})
    assert parse(client.call("info"), InfoResponse).store_id == store.info().store_id


def test_a_cancelled_call_is_freed(client, store):
    store.append("cart-1", [event()])
    subscriptions = [client.start("subscribe", {"stream": "cart-1"}) for _ in range(20)]
    for subscription in subscriptions:
        subscription.take(1)
        subscription.cancel()
    wait_until(lambda: store.info().open_calls == 1, timeout_s=10)


def test_closing_ends_idle_subscriptions_and_members(client, store):
    store.append("cart-1", [event()])
    client.start("subscribe").take(1)
    client.start("consume", {"group": "mail"}).take(1)
    client.close()
    wait_until(lambda: store.info().open_calls == 1, timeout_s=10)
