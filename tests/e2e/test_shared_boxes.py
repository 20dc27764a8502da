"""The events of one append may share a box. No reader can tell."""

import json
import random

import pytest

from harness.faults import edit_db
from harness.personal import every_read, mark, places_holding, policies, policy
from harness.store import event, part, query, refused, request

PEOPLE = ["person-1", "person-2"]


def visit(number, subject="person-1", type="Visited", **fields):
    data = {"n": number, "ip": f"zq7wk{number:04}"}
    return event(type, data, personal=[mark(subject, "/ip")], **fields)


def random_events(rng, count):
    """Runs for one subject, broken by other subjects, marks and sizes, tags and plain events."""
    subject = PEOPLE[0]
    for number in range(count):
        subject = rng.choices([subject, rng.choice(PEOPLE)], [49, 1])[0]
        data = {"pad": "x" * rng.randrange(600), "a": "y" * rng.choices([9, 5000], [99, 1])[0]}
        data |= {"b": [number] * rng.randrange(4)}
        marks = rng.choices(
            [
                [mark(subject, "/a", "/b/*")],
                [mark(subject, "/a", keys=["ip"])],
                [mark("person-3", "/pad"), mark(subject, "/a", "/b/*")],
                [],
            ],
            [90, 2, 3, 5],
        )[0]
        yield event(
            rng.choices(["Common", "Rare"], [29, 1])[0],
            data,
            personal=marks,
            metadata={"ip": str(number)},
            tags=rng.choices([[], ["tagged"]], [49, 1])[0],
        )


def contents(events):
    return [(each.data, dict(each.metadata)) for each in events]


def test_any_event_of_a_long_append_reads_back_alone_and_in_any_order(store, groups, server, seed):
    rng = random.Random(seed)
    sent = list(random_events(rng, 900))
    store.send(request(part("long-1", sent[:600]), part("long-2", sent[600:]), key="k"))
    for _ in range(2):
        assert contents(store.read()) == contents(sent)
        assert contents(store.read("long-2")) == contents(sent[600:])
        assert contents(store.read(backwards=True)) == contents(reversed(sent))
        for selection, wanted in [
            (query(types=["Rare"]), [each for each in sent if each.type == "Rare"]),
            (query(tags=["tagged"]), [each for each in sent if each.tags]),
        ]:
            assert contents(store.read(query=selection)) == contents(wanted)
            assert contents(store.read(query=selection, backwards=True)) == contents(wanted[::-1])
        for after in rng.sample(range(900), 40):
            assert contents(store.read(after_position=after, limit=1)) == contents([sent[after]])
        server.restart()

    handled = sorted(groups.join(window=7).drain(), key=lambda each: each.position)
    assert contents(handled) == contents(sent)
    again = request(part("long-1", sent[:600]), part("long-2", sent[600:]), key="k")
    assert store.send(again).duplicate
    assert store.verify().keys == 3


def test_an_erasure_reaches_every_event_of_a_shared_box(store, server):
    sent = [visit(number) for number in range(300)]
    store.append("user-1", sent)
    for events in every_read(store, "user-1", "person-1"):
        assert contents(events) == contents(sent)
    assert places_holding(server, b"zq7wk") == []

    receipt = store.erase("person-1").erasure
    assert (receipt.events, receipt.values) == (300, 300)
    for events in every_read(store, "user-1", "person-1"):
        assert [json.loads(each.data) for each in events] == [
            {"n": number, "ip": None} for number in range(300)
        ]
        assert all(list(each.erased) == [mark("person-1", "/ip")] for each in events)


def test_a_load_finds_a_guest_that_the_last_one_stopped_short_of(store):
    """The server remembers the boxes that a load has opened."""
    sent = [visit(number) for number in range(24)]
    for first in range(0, len(sent), 2):
        store.append("user-1", sent[first : first + 2])
    for count in (19, 19, 19, 24, 24):
        assert contents(store.read("user-1", limit=count)) == contents(sent[:count])


def test_an_erased_subject_fails_only_its_own_append_of_a_batch(store):
    store.apply(policies(policy("Seen", "{/id}", ["/ip"])))
    store.erase("gone")
    seen = [event("Seen", {"id": subject, "ip": "x"}) for subject in ("here", "here", "gone")]
    results = store.batch([request(part("user-1", seen)), request(part("user-2", seen[:2]))])
    assert results[0].failure.field == "streams[0].events[2]"
    assert contents(store.read()) == contents(seen[:2])


def test_sharing_saves_a_box_for_each_event_but_not_for_one_with_tags(store, server):
    store.append("user-1", [visit(number) for number in range(20)])
    store.append("user-2", [visit(number, tags=["t"]) for number in range(20)])
    server.stop()
    _, shared, apart = edit_db(server.data, "log").values()
    assert len(apart) - len(shared) > 19 * 40


def test_no_event_is_the_guest_of_a_large_one(store, server):
    large = event(data={"ip": "x", "scan": "y" * 100_000}, personal=[mark("person-1", "/ip")])
    store.append("user-1", [large, visit(1)])
    server.stop()
    _, host, _ = edit_db(server.data, "log")
    edit_db(server.data, "log", host)
    server.start()
    assert contents(store.read(after_position=1)) == contents([visit(1)])


# A guest's part ends with its path, its holes, and the distance to its host.
@pytest.mark.parametrize(
    "old, new",
    [
        (b"/ip\x01\x3d\x01\x02", b"/iq\x01\x3d\x01\x02"),
        (b"/ip\x01\x3d\x01\x02", b"/ip\x01\x15\x01\x02"),
        (b"/ip\x01\x3d\x01\x02", b"/ip\x01\x3d\x01\x01"),
        (b"/ip\x01\x3d\x01\x02", b"/ip\x01\x3d\x01\x00"),
        (b"/ip\x01\x3d\x01\x02", b"/ip\x01\x3d\x01\xff"),
        (b"user-1\x10\x03", b"user-2\x10\x03"),
    ],
    ids=["path", "hole", "other host", "itself", "before the log", "stream"],
)
def test_a_guest_is_bound_to_its_stream_its_path_and_its_place(store, server, old, new):
    data = b'{"n":null,"ip":"x"}'
    store.append("user-1", [event(data=data, personal=[mark("person-1", "/ip")])] * 3)
    server.stop()
    key, record = list(edit_db(server.data, "log").items())[-1]
    assert record.count(old) == 1
    edit_db(server.data, "log", key, record.replace(old, new))
    server.start()
    assert [each.data for each in store.read(limit=2)] == [data] * 2
    for selection in ({}, {"after_position": 2}):
        with refused("DAMAGED"):
            store.read(**selection)
