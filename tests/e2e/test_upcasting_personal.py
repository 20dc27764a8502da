"""Upcasting and forgetting together."""

import json
from random import Random

from harness import steps as reference
from harness.personal import EMAIL, every_read, mark, places_holding, policies, policy
from harness.store import event, refused
from harness.upcasters import chain, copy, move, step, upcast


def test_sealed_values_move_with_their_steps_and_stay_null_once_erased(store, server):
    data = {"email": EMAIL, "home": {"zip": "01234"}, "tels": ["7"], "total": "9.50"}
    steps = [
        step("add", "/to", value={}),
        move("/email", "/to/email"),
        move("/home/zip", "/zip"),
        step("convert", "/zip", to="number"),
        step("default", "/home/land", value="PE"),
        step("scale", "/tels/*", digits=1),
        step("split", None, "/to/email", separator="@", paths=["/user", "/host"]),
        step("test", "/zip", value=1234),
        step("map", "/zip", values=[[1234, "north"], [None, "none"]]),
        step("scale", "/total", digits=2),
    ]
    stream = upcast(store, data, steps, personal=[mark("p-1", "/email", "/home", "/tels/*")]).stream
    user, host = EMAIL.split("@")
    shown = {"home": {"land": "PE"}, "tels": [70], "total": 950, "to": {"email": EMAIL}}
    shown |= {"zip": "north", "user": user, "host": host}
    hidden = dict.fromkeys(shown) | {"tels": [None], "total": 950, "to": {"email": None}}
    marks = [mark("p-1", "/home", "/tels/0", "/to/email", "/zip", "/user", "/host")]

    for (read,) in every_read(store, stream, "p-1"):
        assert (json.loads(read.data), list(read.personal)) == (shown, marks)
    (read,) = store.read(stream, withhold_personal=True)
    assert (json.loads(read.data), list(read.withheld)) == (hidden, marks)
    assert places_holding(server, user.encode()) == []

    store.erase("p-1")
    for (read,) in every_read(store, stream, "p-1")[:-1]:
        assert (json.loads(read.data), list(read.erased), list(read.personal)) == (
            hidden,
            marks,
            [],
        )
    assert list(store.read(stream, raw=True)[0].erased[0].paths) == ["/email", "/home", "/tels/*"]


def test_what_is_made_from_two_peoples_values_is_shown_only_with_both(store):
    steps = [step("join", "/pair", ["/a", "/b"], separator="+")]
    marks = [mark("p-1", "/a"), mark("p-2", "/b")]
    read = upcast(store, {"a": "Ann", "b": "Bo"}, steps, personal=marks)
    assert json.loads(read.data)["pair"] == "Ann+Bo"
    assert list(read.personal) == [mark("p-1", "/a", "/pair"), mark("p-2", "/b", "/pair")]
    (exported,) = store.export_subject("p-1").events
    store.erase("p-2")
    for each in (exported, *store.read()):
        assert json.loads(each.data) == {"a": "Ann", "b": None, "pair": None}


def test_a_mark_goes_with_its_last_value_and_keeps_its_metadata_keys(store):
    marks = [mark("p-1", "/a"), mark("p-2", "/b", keys=["ip"])]
    steps = [step("remove", "/a"), step("remove", "/b")]
    read = upcast(store, {"a": 1, "b": 2}, steps, personal=marks, metadata={"ip": "::1"})
    assert (list(read.personal), read.metadata) == ([mark("p-2", keys=["ip"])], {"ip": "::1"})


def test_a_payload_sealed_whole_is_upcast_and_once_erased_is_empty(store):
    read = upcast(store, {"a": EMAIL}, [move("/a", "/b")], personal=[mark("p-1")])
    assert (json.loads(read.data), list(read.personal)) == ({"b": EMAIL}, [mark("p-1")])
    store.erase("p-1")
    (read,) = store.read()
    assert (read.data, read.schema_version, list(read.erased)) == (b"", 2, [mark("p-1")])


def test_too_many_paths_are_given_with_wildcards_or_as_the_whole_payload(store):
    rows = {"rows": [{"a": 1}] * 300}
    read = upcast(store, rows, [move("/rows/*/a", "/rows/*/b")], personal=[mark("p", "/rows/*/a")])
    assert list(read.personal) == [mark("p", "/rows/*/b")]
    copies = [copy("/a", f"/c{n}") for n in range(300)] + [copy("/b", "/d"), step("remove", "/b")]
    read = upcast(store, {"a": 1, "b": 2}, copies, personal=[mark("p", "/a"), mark("q", "/b")])
    assert list(read.personal) == [mark("p", ""), mark("q", "")]


def test_an_erased_value_is_proven_and_imported_as_one(store):
    store.append("s", [event(data={"a": {"b": 1}}, personal=[mark("p-1", "/a")])])
    store.erase("p-1")
    store.apply(chain(move("/a/b", "/b")))
    store.append("s", [event(data={"a": None}, erased=[mark("p-1", "/a")])])
    assert [e.data for e in store.read()] == [b'{"a": null,"b":null}'] * 2
    with refused("UPCAST_FAILED"):
        store.append("s", [event(data={"a": None})])


def test_an_optional_step_that_was_skipped_does_not_fail_after_an_erasure(store):
    steps = [move("/home/lat", "/geo/lat", optional=True)]
    upcast(store, {"home": {}}, steps, personal=[mark("p-1", "/home")])
    store.erase("p-1")
    assert [(e.data, e.upcast_error) for e in store.read()] == [(b'{"home": null}', "")]


def test_random_steps_keep_track_of_a_sealed_value(store, seed):
    random = Random(seed)
    for number in range(40):
        subject = f"p-{number}"
        data = reference.random_value(random, 3, [EMAIL, EMAIL, "a b", 1, None])
        data = {"a": data, "b": [{"a": EMAIL}] * 2}
        paths = [pointer for pointer, value in reference.places(data) if value == EMAIL]
        paths = [p for p in paths if not p.startswith("/b")] + [random.choice(["/b", "/b/*/a"])]
        steps, _ = reference.random_steps(random, json.dumps(data), 8)
        read = upcast(store, data, steps, personal=[mark(subject, *paths)])
        marked = [path for each in read.personal for path in each.paths]
        for pointer, value in reference.places(json.loads(read.data)):
            if isinstance(value, str) and EMAIL in value:
                assert any(f"{pointer}/".startswith(f"{path}/") for path in marked), (data, steps)
        store.erase(subject)
        (read,) = store.read(read.stream)
        assert (EMAIL.encode() in read.data, read.upcast_error) == (False, ""), (data, steps)
        erased = dict(reference.places(json.loads(read.data)))
        assert all(erased[path] is None for each in read.erased for path in each.paths)


def test_a_failure_on_a_sealed_value_shows_it_nowhere(store, server):
    def signed_up(type):
        return event(type, {"email": EMAIL}, personal=[mark("p-1", "/email")])

    failing = [
        step("scale", "/email", digits=2),
        step("convert", "/email", to="boolean"),
        step("test", "/email", value=1),
        step("remove", "/email/*"),
    ]
    store.append("s", [signed_up("Stored")])
    said = [store.apply(chain(copy("/email", "/to"), type="Stored"), dry_run=True)]
    assert json.loads(said[0].samples[0].after) == {"email": None, "to": None}
    for number, bad in enumerate(failing):
        said.append(store.apply(chain(bad, type="Stored"), dry_run=True))
        with refused("UPCAST_FAILED") as unproven:
            store.apply(chain(bad, type="Stored"))
        store.apply(chain(bad, type=f"New{number}"))
        with refused("UPCAST_FAILED") as unwritten:
            store.append("s", [signed_up(f"New{number}")])
        said += [unproven, unwritten]
    server.restart()
    assert EMAIL[:8] not in str(said)
    assert places_holding(server, EMAIL[:8].encode()) == []


def test_an_event_that_fails_on_read_comes_as_stored_and_stalls_nobody(store, server):
    """Each digit becomes a longer null, and so the copies outgrow what a response can hold."""
    data = json.dumps({"a": [1] * 60_000, "b": EMAIL}, separators=(",", ":")).encode()
    marks = [mark("p-1", "/a/*"), mark("p-2", "/b")]
    store.append("s", [event(data=data, personal=marks), event(data={"a": 1})])
    store.apply(chain(*(copy("/a", f"/c{n}") for n in range(14))))
    store.erase("p-1")
    failed, following = store.read()
    assert json.loads(failed.data) == {"a": [None] * 60_000, "b": EMAIL}
    assert (failed.schema_version, failed.stored_schema_version) == (1, 0)
    assert failed.upcast_error.startswith('"Happened" from version 1, step 10 (copy /a)')
    assert (following.schema_version, following.upcast_error) == (2, "")
    assert EMAIL not in failed.upcast_error
    assert places_holding(server, EMAIL.encode()) == []


def test_a_policy_counts_older_events_that_are_upcast_to_its_version_in_clear(store):
    store.append("user-1", [event("SignedUp", {"id": "p-1", "mail": m}) for m in (EMAIL, None)])
    document = chain(move("/mail", "/email"), type="SignedUp") | policies(policy(schema_version=2))
    with refused("STORED_IN_CLEAR") as failure:
        store.apply(document)
    assert failure.count == 1
    assert store.apply(document, accept_clear=True).revision == 1
