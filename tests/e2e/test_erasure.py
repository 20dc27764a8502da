"""Privacy.Erase and ExportSubject."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc

from harness.faults import copy_log
from harness.personal import EMAIL, every_read, mark, policies, policy, signed_up, subjects
from harness.server import wait_until
from harness.store import (
    Store,
    blob,
    event,
    outcome,
    part,
    positions,
    query,
    reasons,
    refused,
    request,
)


def test_an_order_replays_the_same_without_its_erased_customer(store):
    def replay(events):
        order = {"total": 0}
        for data in (json.loads(e.data) for e in events):
            order |= data | {"total": order["total"] + data["total"]}
        return order

    placed = f'{{ "customer":"c-7",\n "email" : "{EMAIL}", "total": 1250 }}'.encode()
    store.apply(policies(policy("OrderPlaced", "{/customer}")))
    store.append("order-1", [event("OrderPlaced", placed), event("TipAdded", {"total": 100})])
    before = store.read("order-1")
    assert before[0].data == placed

    store.erase("c-7")
    for events in every_read(store, "order-1", "c-7"):
        assert events[0].data == placed.replace(f'"{EMAIL}"'.encode(), b"null")
    after = store.subscribe().take(2)
    assert replay(before) == {"customer": "c-7", "email": EMAIL, "total": 1350}
    assert replay(after) == replay(before) | {"email": None}


def test_erasing_one_case_of_the_permits_changes_exactly_its_events(store, shared_data):
    lines = [json.loads(line) for line in (shared_data / "permits.jsonl").read_text().splitlines()]
    types = {line["type"] for line in lines}
    store.apply(policies(*(policy(each, "{stream}", ["/responsible"]) for each in types)))
    appends = [request(part(x["stream"], [event(x["type"], x["data"])])) for x in lines]
    for start in range(0, len(appends), 1000):
        assert set(reasons(store.batch(appends[start : start + 1000]))) == {"OK"}
    before = store.read()
    assert [json.loads(e.data) for e in before] == [line["data"] for line in lines]

    assert store.erase("case-9289").erasure.events == 25
    changed = [(old, new) for old, new in zip(before, store.read(), strict=True) if old != new]
    assert [new.stream for _, new in changed] == ["case-9289"] * 25
    for old, new in changed:
        assert json.loads(new.data) == json.loads(old.data) | {"responsible": None}


def test_a_dry_run_counts_and_the_receipt_is_given_again(store, server):
    store.append("user-1", [event(data=[1, 2], personal=[mark("p-1", "/*")]), signed_up("p-1")])
    store.append("user-2", [signed_up("p-2")])
    before = store.read()
    rehearsal = store.erase("p-1", dry_run=True)
    assert [(field.name, value) for field, value in rehearsal.erasure.ListFields()] == [
        ("subject", "p-1"),
        ("events", 2),
        ("values", 3),
    ]
    assert (store.read(), store.info().head) == (before, 3)

    receipt = store.erase("p-1")
    info = store.info()
    erasure = receipt.erasure
    assert (erasure.position, erasure.events, erasure.values) == (4, 2, 3)
    assert (receipt.store_id, receipt.checkpoint) == (info.store_id, info.checkpoint)
    assert (receipt.already_erased, info.subjects, info.erasures, info.events) == (False, 1, 1, 3)
    (record,) = store.read("$erasures")
    assert (record.type, record.recorded_at) == ("SubjectErased", erasure.erased_at)
    assert erasure.caller
    counts = {"events": 2, "values": 3}
    assert json.loads(record.data) == {"subject": "p-1", "caller": erasure.caller} | counts

    store.append("user-2", [event()])
    server.restart()
    receipt.already_erased = True
    assert store.erase("p-1") == store.erase("p-1", dry_run=True) == receipt
    assert store.read("$erasures") == [record]


def test_an_imported_erasure_keeps_its_origin(store):
    origin = {"id": "e-1", "recorded_at": {"seconds": 1000}, "caller": "dpo"}
    erasure = store.erase("p-1", origin=origin).erasure
    assert (erasure.caller, erasure.erased_at.seconds) == ("dpo", 1000)
    assert store.read("$erasures")[0].id == "e-1"


def test_an_erased_subject_can_have_no_new_data(store, server):
    store.append("user-1", [signed_up("known")])
    for subject in ("known", "never-seen"):
        store.erase(subject)
    server.restart()
    for subject in ("known", "never-seen"):
        with refused("SUBJECT_ERASED") as failure:
            store.append("user-1", [event(), signed_up(subject)])
        assert subject in failure.message
        assert EMAIL not in str(failure)
    store.append("user-1", [event(data={"email": None}, personal=[mark("known", "/email")])], 1)
    assert [subjects(e.erased) for e in store.read()] == [["known"]] * 2


def test_what_is_not_a_subject_is_refused(store):
    slips = ("", "p" * 129, "p\n", EMAIL, " p", "p ", "p\u00a0", "\ufeffp")
    for call, subject in itertools.product((store.erase, store.export_subject), slips):
        with refused("INVALID") as failure:
            call(subject)
        assert failure.field == "subject"
        assert EMAIL not in failure.message
    assert store.info().head == 0


def test_a_retry_after_the_erasure_gets_its_first_answer(store):
    def append(email=EMAIL, total=5):
        marks = [mark("p-1", "/email", "/tags/*")]
        order = event(data={"email": email, "tags": [1, [2]], "total": total}, personal=marks)
        return request(part("order-1", [order, blob(9, personal=[mark("p-1")])], 0), key="once")

    first = store.send(append())
    first.duplicate = True
    assert store.send(append()) == first
    with refused("KEY_REUSED"):
        store.send(append(email="another"))
    store.erase("p-1")
    assert store.send(append()) == first
    with refused("KEY_REUSED"):
        store.send(append(total=6))
    assert len(store.read()) == 2


def test_an_export_has_all_of_a_subjects_events_and_names_each_stream_once(store):
    assert store.export_subject("p-1").ByteSize() == 0
    for number in range(12):
        photos = [blob(100_000, personal=[mark(subject)]) for subject in ("p-1", "p-2")]
        store.append(f"album-{number % 5}", [*photos, event()])
    export = store.export_subject("p-1")
    assert list(export.events) == store.read()[::3]
    assert (export.streams, list(export.erasures)) == ([f"album-{n}" for n in range(5)], [])

    erasure = store.erase("p-1").erasure
    store.erase("p-2")
    export = store.export_subject("p-1")
    assert [e.data for e in export.events] == [b""] * 12
    assert (len(export.streams), list(export.erasures)) == (5, [erasure])


def test_erasures_reach_every_subscription_in_order(store):
    def heard(subscription):
        erasures, reached = [], 0
        while reached < 10:
            response = next(subscription)
            assert all(reached < e.position <= response.position for e in response.erasures)
            assert all(e.stream != "$erasures" for e in response.events)
            erasures += response.erasures
            reached = response.position
        return erasures

    selections = [{}, {"stream": "user-1"}, {"stream": "idle"}, {"query": query(tags=["none"])}]
    # An erasure that had to wait for a heartbeat would time the test out.
    live = [store.subscribe(heartbeat_ms=3_600_000, **each) for each in selections]
    wait_until(lambda: store.info().subscriptions == len(live))
    receipts = []
    for number in range(5):
        store.append(f"user-{number}", [signed_up(f"p-{number}")])
        receipts.append(store.erase(f"p-{number}"))
    erasures = [receipt.erasure for receipt in receipts]
    for subscription in live + [store.subscribe(**each) for each in selections]:
        assert heard(subscription) == erasures
    assert heard(store.subscribe("idle", after_checkpoint=receipts[1].checkpoint)) == erasures[2:]
    both = next(store.subscribe("$erasures"))
    assert positions(both.events) == positions(both.erasures) == positions(erasures)


def test_no_read_begun_after_the_answer_shows_the_data(store):
    count = 200
    store.batch([request(part(f"user-{n}", [signed_up(f"p-{n}")])) for n in range(count)])
    answered = 0

    def read_around_the_erasure():
        while (erased := answered) < count:
            for e in store.read(after_position=max(erased - 2, 0), limit=4):
                assert e.position > erased or EMAIL.encode() not in e.data

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read_around_the_erasure) for _ in range(3)]
        try:
            for number in range(count):
                store.erase(f"p-{number}")
                answered += 1
                assert subjects(store.read(f"user-{number}")[0].erased) == [f"p-{number}"]
        finally:
            answered = count
    assert [reader.result() for reader in readers] == [None] * 3


def test_an_append_that_races_an_erasure_is_counted_or_refused(store):
    with ThreadPoolExecutor() as pool:
        for subject in (f"p-{number}" for number in range(40)):
            append = request(part(subject, [signed_up(subject)]))
            calls = [store.begin(append) for _ in range(5)]
            erasing = pool.submit(store.erase, subject)
            calls += [store.begin(append) for _ in range(15)]
            stored = [answer for answer in map(outcome, calls) if answer != "SUBJECT_ERASED"]
            erasure = erasing.result().erasure
            assert all(answer.last_position < erasure.position for answer in stored)
            assert [e.data for e in store.read(subject)] == [b'{"email": null}'] * len(stored)
            assert erasure.events == len(stored)


def test_an_append_sealed_just_before_its_key_is_destroyed_is_refused(faults):
    store = faults.store
    store.append("user-1", [signed_up("p-1")])
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-sync"):
            erasing = pool.submit(store.erase, "p-1")
            faults.wait_for_held_sync()
            call = store.begin(request(part("user-1", [signed_up("p-1"), signed_up("p-2")])))
            wait_until(lambda: store.info().subjects == 2)
        assert erasing.result().erasure.events == 1
    assert outcome(call) == "SUBJECT_ERASED"


def test_a_kill_during_500_erasures_leaves_one_event_for_each(store, server):
    people = [f"p-{number}" for number in range(500)]
    store.append("user-1", [signed_up(person) for person in people])
    answered = []
    halfway = threading.Event()

    def erase_until_cut_off(person):
        with suppress(grpc.RpcError):
            answered.append(store.erase(person).erasure.subject)
        if len(answered) >= 200:
            halfway.set()

    with ThreadPoolExecutor(8) as pool:
        results = pool.map(erase_until_cut_off, people)
        halfway.wait(30)
        server.kill()
        list(results)
    server.start()
    unreadable = {subject for e in store.read() for subject in subjects(e.erased)}
    assert unreadable == {json.loads(e.data)["subject"] for e in store.read("$erasures")}
    assert set(answered) <= unreadable < set(people)

    with ThreadPoolExecutor(8) as pool:
        repeats = {r.erasure.subject for r in pool.map(store.erase, people) if r.already_erased}
    assert repeats == unreadable
    assert {e.data for e in store.read()} == {b'{"email": null}'}
    assert sorted(json.loads(e.data)["subject"] for e in store.read("$erasures")) == sorted(people)


def test_the_subject_index_is_rebuilt_from_the_log(store, server, start_server, tmp_path):
    people = [f"p-{number}" for number in range(4)]
    for number in range(60):
        photo = blob(number * 200, personal=[mark(people[number % 4])])
        store.append(f"user-{number % 7}", [photo, signed_up(people[number % 3])])
    store.erase("p-1")
    server.stop()
    folder = copy_log(server.data, tmp_path / "copy")
    for name in ("keys", "master.key"):
        (folder / name).write_bytes((server.data / name).read_bytes())
    copy = Store(start_server(data=folder))
    server.start()

    assert copy.read() == store.read()
    assert [copy.erase(p, dry_run=True).erasure.events for p in people] == [35, 35, 35, 15]
    for person in people:
        assert copy.export_subject(person) == store.export_subject(person)
        assert copy.erase(person, dry_run=True) == store.erase(person, dry_run=True)


def test_the_receipt_counts_over_many_commits_and_restarts(store, server):
    for life in range(2):
        for _ in range(200):
            store.append("user-1", [signed_up("p-1"), signed_up("p-2")])
        store.append("user-1", [blob(9000, personal=[mark("p-1")])] * 300)
        assert store.erase("p-1", dry_run=True).erasure.events == 500 * (life + 1)
        server.kill()
        server.start()
    assert [store.erase(subject).erasure.values for subject in ("p-1", "p-2")] == [1000, 400]


def test_a_stream_that_is_loaded_again_and_again_stays_right_and_is_forgotten(store):
    def loaded(**bounds):
        return [json.loads(each.data)["email"] for each in store.read("user-1", **bounds)]

    expected = []
    for number in range(90):
        expected.append(f"{number}@example.com")
        subject = "other" if number % 7 == 3 else "p-1"
        written = event(data={"email": expected[-1]}, personal=[mark(subject, "/email")])
        store.append("user-1", [written])
        if number % 20 == 19:
            assert loaded(limit=25) == expected[:25]
            assert loaded() == loaded() == expected
    assert loaded(withhold_personal=True) == [None] * 90
    store.erase("p-1")
    assert loaded() == [each if n % 7 == 3 else None for n, each in enumerate(expected)]
