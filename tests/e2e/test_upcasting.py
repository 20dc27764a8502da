"""Chains of upcasters: reading through them, and proving them."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness.personal import every_read, mark
from harness.server import wait_until
from harness.store import MIB, Refused, blob, event, outcome, part, reason_of, refused, request
from harness.upcasters import chain, move, step, upcaster, upcasters

TO_MINOR = upcaster(
    move("/price", "/priceMinor"), step("scale", "/priceMinor", digits=2), type="ItemAdded"
)
WITH_CURRENCY = upcaster(step("default", "/currency", value="EUR"), type="ItemAdded", version=2)
V1 = b'{"price":"12.50"}'
V2 = b'{"priceMinor":1250}'
V3 = b'{"priceMinor":1250,"currency":"EUR"}'


def item(data=V1, **fields):
    return event("ItemAdded", data, **fields)


def shapes(events):
    assert not any(e.upcast_error for e in events)
    return [(e.stored_schema_version, e.schema_version, e.data) for e in events]


def test_an_event_reads_as_each_new_version_and_stays_stored_as_it_was(store, server):
    store.append("cart-1", [item(), event("Other", V1)])
    other = (0, 1, V1)
    store.apply(upcasters(TO_MINOR))
    assert shapes(store.read()) == [(1, 2, V2), other]
    store.apply(upcasters(WITH_CURRENCY))
    for _ in range(2):
        assert shapes(store.read()) == [(1, 3, V3), other]
        assert shapes(store.read(raw=True)) == [(0, 1, V1), other]
        server.restart()


def test_upcasting_changes_only_the_payload_and_its_version(store):
    fields = {"id": "e1", "tags": ["t"], "metadata": {"k": "v"}, "occurred_at": {"seconds": 9}}
    store.append("cart-1", [item(content_type="application/x+json", **fields)])
    (expected,) = store.read()
    store.apply(upcasters(TO_MINOR))
    expected.data, expected.schema_version, expected.stored_schema_version = V2, 2, 1
    assert store.read() == [expected]


def test_every_way_out_gives_the_shape_that_the_reader_asked_for(store):
    def append_each_version():
        theirs = {"metadata": {"ip": "::1"}, "personal": [mark("p-1", keys=["ip"])]}
        versions = enumerate((V1, V2, V3), 1)
        store.append("cart-1", [item(data, schema_version=n, **theirs) for n, data in versions])

    stored = [(0, 1, V1), (0, 2, V2), (0, 3, V3)]
    latest = [(1, 3, V3), (2, 3, V3), (0, 3, V3)]
    cases = [
        ({}, latest),
        ({"raw": True}, stored),
        ({"max_versions": {"ItemAdded": 1}}, stored),
        ({"max_versions": {"Z": 1, "ItemAdded": 2, "A": 1}}, [(1, 2, V2), *stored[1:]]),
        ({"max_versions": {"ItemAdded": 9, "Other": 1}}, latest),
    ]
    append_each_version()
    live = [store.subscribe(from_now=True, **shape) for shape, _ in cases]
    assert all(next(each).caught_up for each in live)
    store.apply(upcasters(WITH_CURRENCY, TO_MINOR))
    append_each_version()
    for (shape, expected), following in zip(cases, live, strict=True):
        assert shapes(following.take(3)) == expected
        for events in every_read(store, "cart-1", "p-1", **shape):
            assert shapes(events) == expected * 2


def test_a_bad_cap_is_refused(store):
    for caps in ({"ItemAdded": 0}, {"": 1}):
        with refused("INVALID") as failure:
            store.read(max_versions=caps)
        assert failure.field.startswith("max_versions")


def test_a_chain_may_be_long(store):
    store.append("s", [event(data={"v1": 0})])
    links = [upcaster(move(f"/v{n}", f"/v{n + 1}"), version=n) for n in range(1, 1000)]
    store.apply(upcasters(*links))
    assert shapes(store.read()) == [(1, 1000, b'{"v1000":0}')]


def test_a_chain_that_fails_on_stored_events_is_refused_with_their_positions(store):
    bad = item({"price": "0.125"})
    store.append("cart-1", [item(), bad, item(V2, schema_version=2), *[bad] * 24])
    document = upcasters(upcaster(), TO_MINOR) | {
        "personal": [{"type": "P", "subject": "{stream}"}]
    }
    with refused("UPCAST_FAILED") as failure:
        store.apply(document)
    assert (failure.count, failure.position) == (25, 2)
    assert "positions: 2, 4, 5," in failure.message
    assert '"ItemAdded" from version 1, step 2 (scale /priceMinor)' in failure.message
    assert json.loads(store.schemas().document) == {"upcasters": [], "personal": []}
    assert (store.info().head, shapes(store.read(limit=1))) == (27, [(0, 1, V1)])


def test_a_new_link_is_proven_on_events_of_every_earlier_version(store):
    store.apply(upcasters(TO_MINOR))
    store.append("cart-1", [item(), item({"sku": 1}, schema_version=2), item(schema_version=3)])
    with refused("UPCAST_FAILED") as failure:
        store.apply(chain(step("remove", "/sku"), type="ItemAdded", version=2))
    assert (failure.count, failure.position) == (1, 2)


def test_a_dry_run_shows_samples_and_failures_and_changes_nothing(store):
    store.append("cart-1", [item()] * 5 + [item(V2, schema_version=2)])
    document = upcasters(TO_MINOR, WITH_CURRENCY)
    result = store.apply(document, dry_run=True)
    assert not result.HasField("refusal")
    assert [
        (s.position, s.from_version, s.to_version, s.before.encode(), s.after.encode())
        for s in result.samples
    ] == [(1, 1, 3, V1, V3), (2, 1, 3, V1, V3), (3, 1, 3, V1, V3), (6, 2, 3, V2, V3)]

    store.append("cart-2", [item({})] * 30)
    result = store.apply(document, dry_run=True)
    assert (reason_of(result.refusal), result.failed_events) == ("UPCAST_FAILED", 30)
    assert [(f.position, f.stream, f.version) for f in result.failures] == [
        (6 + n, "cart-2", n) for n in range(1, 21)
    ]
    assert result.failures[0].message.endswith("step 1 (move /price): the value is absent")
    assert (store.schemas().revision, store.info().head) == (0, 36)


def test_a_gap_in_a_chain_is_refused(store):
    store.apply(chain())
    with refused("INVALID") as failure:
        store.apply(chain(version=3))
    assert '"Happened" has a gap: there is no upcaster from version 2' in failure.message
    with refused("INVALID") as failure:
        store.apply(upcasters(upcaster(version=2), upcaster(version=2)))
    assert 'two for "Happened" from version 2' in failure.message

    store.append("cart-1", [item()])
    with refused("UPCAST_FAILED") as failure:
        store.apply(upcasters(WITH_CURRENCY))
    assert '"ItemAdded" from version 1: there is no upcaster' in failure.message
    assert store.schemas().revision == 1


def test_changing_an_upcaster_needs_replace_and_is_proven_again(store, server):
    def scaling(digits):
        return upcasters(TO_MINOR | {"steps": [first, second | {"digits": digits}]})

    first, second = TO_MINOR["steps"]
    store.append("cart-1", [item()])
    store.apply(upcasters(TO_MINOR))
    as_saved = "\ufeff" + json.dumps(scaling(2), indent=2, sort_keys=True).replace("\n", "\r\n")
    assert [store.apply(same).changes for same in (as_saved, store.schemas().document)] == ["", ""]

    with refused("REPLACE_NEEDED") as failure:
        store.apply(scaling(3))
    assert '"ItemAdded" version 1 has an upcaster that differs at step 2' in failure.message
    with refused("UPCAST_FAILED"):
        store.apply(scaling(0), replace=True)
    assert shapes(store.read()) == [(1, 2, V2)]
    assert store.apply(scaling(3), replace=True).revision == 2
    server.restart()
    assert shapes(store.read()) == [(1, 2, b'{"priceMinor":12500}')]


def test_an_old_append_that_the_chain_cannot_take_is_refused(store):
    store.apply(upcasters(TO_MINOR, upcaster(version=2)))
    cases = [
        (item({"price": "0.125"}), '"ItemAdded" from version 1, step 2'),
        (blob(3, type="ItemAdded"), "not JSON"),
        (event(), "gap"),
    ]
    for bad, cause in cases:
        with refused("UPCAST_FAILED") as failure:
            store.append("cart-1", [item(), bad])
        assert failure.field == "streams[0].events[1].data"
        assert cause in failure.message
    store.append("cart-1", [item(), item(b"7", schema_version=2), blob(1, schema_version=2)], 0)
    assert shapes(store.read()) == [(1, 2, V2), (0, 2, b"7"), (2, 3, b"\0")]


def test_a_retry_is_compared_with_what_was_stored(store):
    store.append("cart-1", [item()], key="k")
    store.apply(upcasters(TO_MINOR))
    assert store.append("cart-1", [item()], key="k").duplicate


def test_the_largest_event_can_be_read_sealed_and_upcast(store):
    def holding(count):
        return event(data=b'{"a":"%s"}' % (b"x" * count), personal=[mark("p-1", "/a")])

    def padded(size):
        return holding(MIB + size - holding(MIB).ByteSize())

    added = b',"c":1'
    stream = "s" * 255
    largest = padded(2 * MIB - len(added))
    store.append(stream, [largest])
    store.apply(chain(move("/a", "/b"), step("add", "/c", value=1)))
    store.append(stream, [largest])
    with refused("UPCAST_FAILED") as failure:
        store.append(stream, [padded(largest.ByteSize() + 1)])
    assert "step 2 (add /c): the event would outgrow its limit of 2 MiB" in failure.message
    for events in every_read(store, stream, "p-1"):
        assert [json.loads(e.data) for e in events] == [
            {"b": json.loads(largest.data)["a"], "c": 1}
        ] * 2
    with refused("UPCAST_FAILED") as failure:
        store.apply(chain(step("add", "/d", value="x" * 1000), version=2))
    assert (failure.count, "outgrow" in failure.message) == (2, True)


def test_an_append_that_races_the_proof_is_refused_or_refuses_the_chain(store):
    with ThreadPoolExecutor() as pool:
        for number in range(20):
            type = f"Type{number}"
            store.append(type, [event(type, {"a": 1})] * 5000)
            applying = pool.submit(store.apply, chain(move("/a", "/b"), type=type))
            for _ in range(number % 10):
                store.append(type, [event(type, {"a": 1})])
            was_refused = (
                outcome(store.begin(request(part(type, [event(type)])))) == "UPCAST_FAILED"
            )
            assert isinstance(applying.exception(), Refused) != was_refused
            assert not any(e.upcast_error for e in store.read(type, after_version=5000))


def test_an_append_that_is_syncing_as_the_proof_ends_is_proven_too(faults):
    store = faults.store
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-sync"):
            call = store.begin(request(part("cart-1", [item({})])))
            faults.wait_for_held_sync()
            applying = pool.submit(store.apply, upcasters(TO_MINOR))
            assert store.apply(upcasters(TO_MINOR), dry_run=True).failed_events == 0
        with refused("UPCAST_FAILED"):
            applying.result()
    assert outcome(call).first_position == 1


def test_an_append_checked_just_before_a_chain_is_checked_again(faults):
    store = faults.store
    with ThreadPoolExecutor() as pool, faults.on("hold-sync"):
        applying = pool.submit(store.apply, upcasters(TO_MINOR))
        faults.wait_for_held_sync()
        call = store.begin(request(part("cart-1", [blob(1, personal=[mark("p-1")]), item({})])))
        wait_until(lambda: store.info().subjects == 1)
    assert (applying.result().revision, outcome(call)) == (1, "UPCAST_FAILED")
