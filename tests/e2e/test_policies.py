"""Schemas.Apply and List, and what policies do to appends."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness.personal import EMAIL, mark, places_holding, policies, policy, subjects
from harness.server import wait_until
from harness.store import Refused, blob, event, outcome, part, reason_of, refused, request


def user(type="SignedUp", **data):
    return event(type, {"id": "p-1", "email": EMAIL} | data)


def test_a_policy_seals_what_the_writer_did_not_mark(store, server):
    store.apply(
        policies(
            policy(subject="user-{/id}", paths=["/email", "/phones/*", "/absent"]),
            policy(subject="{/agent/0}:{stream}", paths=[], metadata_keys=["ip", "absent"]),
            {"type": "Scanned", "subject": "{stream}"},
        )
    )
    server.restart()
    data = {"id": 7, "agent": ["é"], "email": EMAIL, "phones": [1, 2]}
    scan = event("Scanned", EMAIL.encode(), content_type="text/plain")
    store.append("desk-1", [event("SignedUp", data, metadata={"ip": EMAIL}), scan, event()])
    assert [list(e.personal) for e in store.read()] == [
        [mark("user-7", "/email", "/phones/*"), mark("é:desk-1", keys=["ip"])],
        [mark("desk-1")],
        [],
    ]
    assert places_holding(server, EMAIL.encode()) == []
    store.erase("user-7")
    first = store.read()[0]
    assert json.loads(first.data) == data | {"email": None, "phones": [None, None]}
    assert first.metadata == {"ip": EMAIL}


def test_a_writers_marks_add_to_the_policy_and_may_repeat_it(store):
    store.apply(policies(policy()))
    data = {"id": "p-1", "email": EMAIL, "friend": "Zebedee"}
    marks = [mark("p-1", "/email"), mark("p-2", "/friend")]
    store.append("user-1", [event("SignedUp", data, personal=own) for own in (marks, marks[1:])])
    assert [sorted(subjects(e.personal)) for e in store.read()] == [["p-1", "p-2"]] * 2


def test_policies_fail_closed(store):
    store.apply(policies(policy(paths=["/email", "/phones/*"])))
    data = {"id": "p-1", "email": EMAIL}
    cases = [
        (event("SignedUp", data, schema_version=2), "none covers its version 2"),
        (event("SignedUp", {"email": EMAIL}), "no subject"),
        *((user(id=value), "no subject") for value in (None, "", True, [EMAIL])),
        *((user(id=value), "plain digits") for value in (7.0, 1e21)),
        (user(id="p-1 "), "starts or ends with a space"),
        (user(id=EMAIL), "e-mail address"),
        (user(id="p\n"), "control character"),
        (user(id="Zebedee", email="Zebedee"), "holds a subject"),
        (user(phones=EMAIL), "shape"),
        (event("SignedUp", [data]), "shape"),
        (event("SignedUp", b'{"id":"p-1","id":"p-2","email":1}'), "two different values"),
        (event("SignedUp", data, content_type="text/plain"), "must be JSON"),
        (event("SignedUp", data, personal=[mark("p-2", "/email")]), "overlaps"),
    ]
    for bad, cause in cases:
        with refused("POLICY_UNMET") as failure:
            store.append("user-1", [bad])
        assert cause in failure.message
        assert failure.field.startswith("streams[0].events[0]")
        assert EMAIL not in str(failure)
        assert "Zebedee" not in str(failure)
    store.erase("p-1")
    with refused("SUBJECT_ERASED"):
        store.append("user-1", [user()])
    assert store.read() == []


def test_an_erased_event_is_imported_although_its_subject_field_went_with_it(store):
    store.apply(
        policies(
            policy(subject="{/user/id}", paths=["/user"]),
            policy("Wrote", paths=[""], metadata_keys=["ip"]),
        )
    )
    erased = [mark("p-1", "/user")]
    imported = [
        event("SignedUp", {"user": None}, erased=erased),
        event("Wrote", b"", metadata={"ip": ""}, erased=[mark("p-1", "", keys=["ip"])]),
    ]
    store.append("user-1", imported)
    assert [(e.data, e.erased) for e in store.read()] == [(e.data, e.erased) for e in imported]
    with refused("POLICY_UNMET"):
        store.append("user-1", [event("Wrote", b"", metadata={"ip": "1"}, erased=[mark("p-1")])])


def test_the_same_rules_again_change_nothing(store, server):
    rules = [policy(paths=["/email", "/name"]), policy("Moved", "{stream}", schema_version=3)]
    assert (store.schemas().revision, json.loads(store.schemas().document)["personal"]) == (0, [])
    first = store.apply(policies(*rules))
    listed = store.schemas()
    assert (listed.revision, first.revision, first.changes) == (1, 1, listed.document)
    assert json.loads(listed.document)["personal"] == [rules[1], rules[0] | {"schema_version": 1}]

    server.restart()
    as_saved = "\ufeff" + json.dumps(policies(*rules), indent=2).replace("\n", "\r\n")
    reordered = policies(policy(paths=["/name"]), policy(paths=["/email"]))
    for document in (policies(*rules), as_saved, listed.document, reordered, {}):
        again = store.apply(document)
        assert (again.changes, again.revision) == ("", 1)
    assert store.schemas() == listed
    assert [e.type for e in store.read("$schema")] == ["SchemaApplied"]


def test_only_sealing_less_needs_replace(store, server):
    for paths in (["/home/zip"], ["/home/zip", "/email"], ["/home", "/email"]):
        assert store.apply(policies(policy(paths=paths))).changes
    store.apply(policies(policy("Moved")))
    for less in (policy(), policy(paths=["/ho", "/email"]), policy(subject="{stream}", paths=[""])):
        with refused("REPLACE_NEEDED") as failure:
            store.apply(policies(policy("Other"), less))
        assert "SignedUp" in failure.message
    assert store.apply(policies(policy()), replace=True).revision == 5

    server.restart()
    store.append("user-1", [user(type, home=1) for type in ("SignedUp", "Moved", "Other")])
    assert [list(e.personal) for e in store.read()] == [[mark("p-1", "/email")]] * 2 + [[]]
    assert store.info().schema_revision == 5


def test_a_policy_over_events_in_clear_is_refused_with_their_count(store):
    in_clear = [user(), blob(9, type="SignedUp"), event("SignedUp", metadata={"ip": "::1"})]
    sealed = event("SignedUp", {"email": EMAIL}, personal=[mark("p-1", "/email")])
    others = [sealed, user(email=None), user("Other"), event("SignedUp", metadata={"ip": ""})]
    store.append("user-1", in_clear + others)
    document = policies(policy(metadata_keys=["ip"]))

    rehearsal = store.apply(document, dry_run=True)
    assert (rehearsal.clear_events, reason_of(rehearsal.refusal)) == (3, "STORED_IN_CLEAR")
    assert not store.apply(document, dry_run=True, accept_clear=True).HasField("refusal")
    with refused("STORED_IN_CLEAR") as failure:
        store.apply(document)
    assert (failure.count, store.schemas().revision, store.info().head) == (3, 0, 7)

    result = store.apply(document, accept_clear=True)
    assert (result.clear_events, result.changes, result.revision) == (3, rehearsal.changes, 1)
    assert store.apply(document).changes == ""
    store.append("user-2", [user()])
    assert store.erase("p-1").erasure.events == 2
    assert EMAIL.encode() in store.read()[0].data


def test_a_bad_document_is_refused_with_the_place_and_the_cause(store):
    cases = [
        ("", "document", "not valid JSON"),
        ('{\n"personal": [],\n}', "document", "line 3"),
        (" " * 2**20 + "{}", "document", "1 MiB"),
        ([], "document", "must be an object"),
        ({"policies": []}, "document", "unknown field"),
        ({"personal": {}}, "personal", "must be an array"),
        (policies(policy(), policy(path=["/a"])), "personal[1]", "unknown field"),
        (policies({"type": "SignedUp"}), "personal[0].subject", "is missing"),
        (policies(policy(schema_version=0)), "personal[0].schema_version", "from 1"),
        (policies(policy(paths=["email"])), "personal[0].paths[0]", "not a JSON Pointer"),
        (policies(policy(subject="/id")), "personal[0].subject", "everyone under one key"),
        (policies(policy(subject="{id}")), "personal[0].subject", "{/customerId}"),
        (policies(policy(paths=["/a/*", "/a/0/b"])), "personal", "overlaps"),
        (policies(policy(subject="{/email}")), "personal", "itself sealed"),
    ]
    for document, field, cause in cases:
        with refused("INVALID") as failure:
            store.apply(document)
        assert failure.field == field
        assert cause in failure.message
    assert store.info().head == 0


def test_an_append_that_races_a_policy_is_counted_or_sealed(store):
    def write(type):
        append = request(part(type, [user(type)]))
        return [outcome(call) for call in [store.begin(append) for _ in range(30)]]

    with ThreadPoolExecutor() as pool:
        for number in range(20):
            type = f"Type{number}"
            writing = pool.submit(write, type)
            try:
                result = store.apply(policies(policy(type)), accept_clear=number % 2 == 0)
            except Refused as error:
                assert error.reason == "STORED_IN_CLEAR"
                result = store.apply(policies(policy(type)), accept_clear=True)
            writing.result()
            applied_at = store.read("$schema")[-1].position
            events = store.read(type)
            assert len(events) == 30
            assert all(bool(e.personal) == (e.position > applied_at) for e in events)
            assert result.clear_events == sum(not e.personal for e in events)


def test_an_append_checked_just_before_a_policy_is_sealed_by_it(faults):
    store = faults.store
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-sync"):
            applying = pool.submit(store.apply, policies(policy()))
            faults.wait_for_held_sync()
            call = store.begin(request(part("user-1", [user(), blob(1, personal=[mark("p-2")])])))
            wait_until(lambda: store.info().subjects == 1)
        assert applying.result().clear_events == 0
    assert outcome(call).first_position == 2
    assert subjects(store.read()[0].personal) == ["p-1"]


def test_changes_made_at_once_are_all_kept(store):
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: store.apply(policies(policy(f"Type{n}"))), range(16))
        assert sorted(result.revision for result in results) == list(range(1, 17))
    assert len(json.loads(store.schemas().document)["personal"]) == 16


def test_a_change_whose_sync_failed_is_not_taken_for_done_when_it_is_repeated(faults):
    store = faults.store
    change = {"document": policies(policy()), "origin": {"idempotency_key": "import:1"}}
    with faults.on("fail-sync"), refused("OUTCOME_UNKNOWN"):
        store.apply(**change)
    with refused("UNAVAILABLE"):
        store.apply(**change)
