"""Each limit from both sides. A refusal names the field and stores nothing."""

import random
import time
from contextlib import contextmanager, suppress

import grpc
import pytest

from harness.store import MIB, Refused, blob, event, part, query, reasons, refused, request, unless
from quipu.v1.append_pb2 import StreamAppend
from quipu.v1.event_store_pb2 import AppendBatchRequest, ReadRequest

APPEND = "/quipu.v1.EventStore/Append"
EVENT = "streams[0].events[1]"
BAD_NAMES = ["x" * 256, "é" * 128, "a\0b", "a\nb", "\x1b[2J", "a\x7f", "a\x85"]
BAD_TIMES = [{"seconds": 253402300800}, {"seconds": -62135596801}, {"nanos": -1}, {"nanos": 10**9}]


@contextmanager
def invalid(store, field):
    head = store.info().head
    with refused("INVALID") as failure:
        yield failure
    assert failure.field == field
    assert field in failure.message
    assert store.info().head == head


def after_a_good_event(*arguments, **fields):
    return request(part("s-1", [event(), event(*arguments, **fields)]))


def with_condition(**item):
    return request(part("s-1", [event()]), condition=unless(query(**item)))


NAMED = {
    "streams[1].stream": lambda name: request(part("s-1", [event()]), part(name, [event()])),
    "idempotency_key": lambda name: request(part("s-1", [event()]), key=name),
    f"{EVENT}.type": lambda name: after_a_good_event(name),
    f"{EVENT}.id": lambda name: after_a_good_event(id=name),
    f"{EVENT}.content_type": lambda name: after_a_good_event(content_type=name),
    f"{EVENT}.tags[1]": lambda name: after_a_good_event(tags=["good", name]),
    f"{EVENT}.metadata[0].key": lambda name: after_a_good_event(metadata={name: "v"}),
    "condition.query.items[0].stream": lambda name: with_condition(stream=name),
    "condition.query.items[0].category": lambda name: with_condition(category=name),
    "condition.query.items[0].types[0]": lambda name: with_condition(types=[name]),
    "condition.query.items[0].tags[0]": lambda name: with_condition(tags=[name]),
}


@pytest.mark.parametrize("field", NAMED)
def test_a_name_is_up_to_255_bytes_of_utf8_without_control_characters(store, field):
    for name in BAD_NAMES:
        with invalid(store, field):
            store.send(NAMED[field](name))
    for not_utf8 in (b"ab\xff", b"\xed\xa0\x80", b"a\xe2\x82"):
        with invalid(store, field):
            store.call(APPEND, NAMED[field]("???").SerializeToString().replace(b"???", not_utf8))
    assert store.send(NAMED[field]("€" * 85)).first_position == 1


def test_a_required_name_may_not_be_empty(store):
    for field in NAMED:
        if field.endswith(("].key", ".type", "]", "[1].stream")):
            with invalid(store, field):
                store.send(NAMED[field](""))


def test_a_metadata_value_is_any_text_without_a_nul(store):
    with invalid(store, f"{EVENT}.metadata[0].value"):
        store.send(after_a_good_event(metadata={"note": "a\0b"}))
    metadata = {"note": "line\n" * 1000, "empty": ""}
    store.send(after_a_good_event(metadata=metadata))
    assert store.read()[1].metadata == metadata


def test_a_metadata_key_may_not_come_twice(store):
    append = after_a_good_event(metadata={"key-1": "a", "key-2": "b"}).SerializeToString()
    with invalid(store, f"{EVENT}.metadata"):
        store.call(APPEND, append.replace(b"key-2", b"key-1"))


def test_each_stream_is_a_users_named_once_with_an_expectation(store):
    cases = [
        ("streams", request()),
        ("streams[0].stream", request(part("$erasures", [event()]))),
        ("streams[2].stream", request(*(part(name, [event()]) for name in "aba"))),
        ("streams[0].expectation", request(StreamAppend(stream="a", events=[event()]))),
        ("streams[0].expectation", request(StreamAppend(stream="a", any_version=False))),
    ]
    for field, append in cases:
        with invalid(store, field):
            store.send(append)


@pytest.mark.parametrize("content_type", ["", "Application/JSON; v=1", "application/ld+json"])
def test_json_must_parse_and_nest_at_most_256_deep(store, content_type):
    too_deep = b"[" * 257 + b"]" * 257
    for data in (b"", b"{'secret': 1}", b'"secret\xff"', b"\xef\xbb\xbf{}", b"{}\0", too_deep):
        with invalid(store, f"{EVENT}.data") as failure:
            store.send(after_a_good_event(data=data, content_type=content_type))
        assert "secret" not in failure.message
    store.send(after_a_good_event(data=too_deep[1:-1], content_type=content_type))


def test_an_event_has_at_most_64_tags(store):
    tags = [f"t{n}" for n in range(65)]
    with invalid(store, f"{EVENT}.tags"):
        store.send(after_a_good_event(tags=tags))
    store.send(after_a_good_event(tags=tags[:64]))
    assert store.read(query=query(tags=tags[:64]))[0].tags == tags[:64]


def test_times_must_be_real_and_recorded_at_not_in_the_future(store):
    for field in ("occurred_at", "recorded_at"):
        for bad in BAD_TIMES:
            with invalid(store, f"{EVENT}.{field}"):
                store.send(after_a_good_event(**{field: bad}))
    tomorrow = {"seconds": int(time.time()) + 86400}
    with invalid(store, f"{EVENT}.recorded_at"):
        store.send(after_a_good_event(recorded_at=tomorrow))
    store.send(after_a_good_event(occurred_at=tomorrow))


def test_the_largest_event_is_readable_and_one_byte_more_is_refused(store):
    size = 2 * MIB - (blob(2 * MIB - 100).ByteSize() - (2 * MIB - 100))
    assert blob(size).ByteSize() == 2 * MIB
    with invalid(store, "streams[0].events[0]"):
        store.append("big-1", [blob(size + 1)])
    for _ in range(3):
        store.append("big-1", [blob(size)])
    for events in (store.read(), store.read("big-1", backwards=True), store.subscribe().take(3)):
        assert [len(e.data) for e in events] == [size] * 3


def test_a_request_is_at_most_4_mib(store):
    def of_size(size):
        def with_last(last):
            return request(part("big-1", [blob(MIB)] * 3 + [blob(last)]))

        append = with_last(MIB + size - with_last(MIB).ByteSize())
        assert append.ByteSize() == size
        return append

    with invalid(store, "request") as failure:
        store.send(of_size(4 * MIB + 1))
    assert "4 MiB" in failure.message
    with pytest.raises(grpc.RpcError) as error:
        store.append("big-1", [blob(MIB)] * 9)
    assert error.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert store.send(of_size(4 * MIB)).last_position == 4
    assert len(store.read()) == 4


def test_an_append_has_at_most_4096_streams(store):
    parts = [part(f"{n:x>255}", [event()]) for n in range(4097)]
    with invalid(store, "streams"):
        store.send(request(*parts))
    assert len(store.send(request(*parts[:4096])).streams) == 4096


def test_an_append_has_at_most_100000_events(store):
    with invalid(store, "events"):
        store.append("x" * 255, [event()] * 100_001)
    assert store.append("x" * 255, [event()] * 100_000).last_position == 100_000
    assert len(store.read("x" * 255)) == 100_000


def test_a_batch_has_at_most_1000_appends_and_the_limits_of_one(store):
    small = request(part("s-1", [event()]))
    many_events = request(part("s-1", [event()] * 50_001))
    many_streams = request(*(part(f"s-{n}", []) for n in range(2049)))
    cases = {"appends": [small] * 1001, "events": [many_events] * 2, "streams": [many_streams] * 2}
    for field, appends in cases.items():
        with invalid(store, field):
            store.batch(appends)
    assert reasons(store.batch([small] * 1000)) == ["OK"] * 1000


def test_the_answer_to_the_worst_batch_fits_a_default_client(store):
    store.send(request(*(part(f"{n:€>85}", [event()]) for n in range(4)), key="€" * 85))
    results = store.batch([request(part("s-1", [event()]), key="€" * 85)] * 1000)
    assert reasons(results) == ["KEY_REUSED"] * 1000


def test_a_query_has_at_most_1024_items_and_4096_names(store):
    store.append("s-1", [event("t0")])
    items = [{"types": [f"t{4 * n + i}" for i in range(4)]} for n in range(1024)]
    assert len(store.read(query=query(*items))) == 1
    with invalid(store, "query.items"):
        store.read(query=query(*[{"stream": "s-1"}] * 1025))
    with invalid(store, "query.items"):
        store.read(query=query(*items[1:], {"types": list("abcde")}))


def test_a_condition_may_not_start_beyond_the_head(store):
    store.append("s-1", [event()])
    with refused("BEYOND_HEAD") as failure:
        store.append("s-1", [event()], condition=unless(query(tags=["t"]), after=2))
    assert failure.position == store.info().head == 1


def test_a_bad_selection_or_start_is_refused_by_read_and_subscribe_alike(store):
    store.append("s-1", [event()])
    checkpoint = store.info().checkpoint
    cases = [("stream", {"stream": name}) for name in BAD_NAMES] + [
        ("query", {"stream": "s-1", "query": query(tags=["t"])}),
        ("query.items[1].tags[0]", {"query": query({"stream": "s-1"}, {"tags": [""]})}),
        ("after_version", {"after_version": 1}),
        ("after_version", {"after_version": 1, "query": query(category="s")}),
        ("after_checkpoint", {"after_checkpoint": checkpoint, "after_position": 1}),
        ("after_checkpoint", {"after_checkpoint": "yesterday"}),
        ("after_checkpoint", {"after_checkpoint": checkpoint[:-1]}),
        ("after_checkpoint", {"after_checkpoint": checkpoint * 1000}),
    ]
    for begin in (store.read_responses, store.subscribe):
        for field, fields in cases:
            with invalid(store, field):
                next(begin(**fields))
        with refused("BEYOND_HEAD") as failure:
            next(begin(after_position=2))
        assert failure.position == 1
        with refused("BEYOND_HEAD"):
            next(begin("s-1", after_version=2))


def test_bad_bounds_of_a_read_are_refused(store):
    with invalid(store, "to_version"):
        store.read(to_version=0)
    for field in ("recorded_from", "recorded_until", "occurred_from", "occurred_until"):
        for bad in BAD_TIMES:
            with invalid(store, field):
                store.read(**{field: bad})


def test_a_subscription_has_one_start_and_a_sensible_heartbeat(store):
    store.append("s-1", [event()])
    for start in ({"after_position": 1}, {"after_version": 1}):
        with refused("INVALID") as failure:
            next(store.subscribe("s-1", from_now=True, **start))
        assert failure.field in {"from_now", *start}
    for refused_ms, accepted_ms in ((99, 100), (3_600_001, 3_600_000)):
        with invalid(store, "heartbeat_ms"):
            next(store.subscribe(heartbeat_ms=refused_ms))
        assert next(store.subscribe(heartbeat_ms=accepted_ms)).caught_up


def test_a_bad_page_of_streams_is_refused(store):
    for field, value in (("limit", 10_001), ("prefix", "a\0"), ("after", "a\0")):
        with invalid(store, field):
            store.list_streams(**{field: value})
    assert not store.list_streams(limit=10_000).streams


def test_bytes_that_are_not_protobuf_are_refused(store):
    methods = ["Append", "AppendBatch", "Read", "Subscribe", "ListStreams"]
    for method in [f"EventStore/{name}" for name in methods] + ["Admin/Info"]:
        for garbage in (b"\xff\xff\xff", b"\x0a\x7fshort", b"\0"):
            with invalid(store, "request"):
                store.call(f"/quipu.v1.{method}", garbage)


def test_two_million_empty_messages_are_refused(store):
    with refused("INVALID"):
        store.call(APPEND, b"\x0a\x00" * (2 * MIB))
    assert store.info().head == 0


def test_mangled_requests_get_an_answer_and_leave_a_readable_store(store, seed):
    rng = random.Random(seed)
    rich = event(data={"a": [1]}, tags=["t"], metadata={"k": "v"}, occurred_at={"seconds": 9})
    matching = query(category="s", types=["Other"], tags=["t"])
    append = request(part("s-1", [rich] * 2), part("s-2", [], 0), condition=unless(matching))
    messages = {
        "Append": append,
        "AppendBatch": AppendBatchRequest(appends=[append] * 2),
        "Read": ReadRequest(query=matching, to_position=9, limit=3, recorded_from={"seconds": 9}),
    }
    for method in list(messages) * 200:
        mangled = bytearray(messages[method].SerializeToString())
        for _ in range(rng.randint(1, 3)):
            mangled[rng.randrange(len(mangled))] ^= 1 << rng.randrange(8)
        with suppress(Refused):
            store.call(f"/quipu.v1.EventStore/{method}", bytes(mangled))
    assert len(store.read()) == store.info().events > 0


def test_a_bad_string_fails_only_its_own_append_of_a_batch(store):
    good = request(part("s-1", [event()]))
    results = store.batch([good, request(part("a\0b", [event()])), good])
    assert reasons(results) == ["OK", "INVALID", "OK"]
    assert results[1].failure.field == "streams[0].stream"


def test_a_field_from_a_newer_client_is_refused(store):
    newer = event()
    newer.occurred_at.MergeFromString(b"\x08\x01\x78\x01")
    with invalid(store, "streams[0].events[0].occurred_at"):
        store.append("s-1", [newer])


def test_a_batch_with_a_field_that_the_server_lacks_is_refused(store):
    append = request(part("cart-1", [event()])).SerializeToString()
    with refused("INVALID"):
        store.call("/quipu.v1.EventStore/AppendBatch", b"\x0a%c%s\x18\x01" % (len(append), append))
    assert store.info().head == 0
