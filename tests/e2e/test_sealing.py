"""What an event's own marks seal, and which marks are refused."""

import json
import os
import random

from harness.personal import EMAIL, every_read, mark, places_holding, signed_up, subjects
from harness.store import MIB, blob, event, refused

PLACES = [
    (b' { "a" : "x" , "b" : 1.50 }\r\n', ["/a"], b' { "a" : null , "b" : 1.50 }\r\n'),
    (b'{"a":{"b":[1, {}]},"c":true,"d":0}', ["/d", "/a", "/c"], b'{"a":null,"c":null,"d":null}'),
    (b'{"a":["x", "y"]}', ["/a/1"], b'{"a":["x", null]}'),
    (b'[{"n":1},{"m":2},null,{"n":3}]', ["/*/n"], b'[{"n":null},{"m":2},null,{"n":null}]'),
    (b"[[1,2],[],[3]]", ["/*/*"], b"[[null,null],[],[null]]"),
    (b'{"a":"x","b":2,"a":"y"}', ["/a"], b'{"a":null,"b":2,"a":null}'),
    (b'{"a":{"b":1},"a":{"b":2}}', ["/a/b"], b'{"a":{"b":null},"a":{"b":null}}'),
    (b'{"e\\u006dail":1,"email":2}', ["/email"], b'{"e\\u006dail":null,"email":null}'),
    (b'{"a\\/b":1,"~":2,"":3}', ["/a~1b", "/~0", "/"], b'{"a\\/b":null,"~":null,"":null}'),
    (b'{"\\ud83d\\ude00":1,"0":2}', ["/😀", "/0"], b'{"\\ud83d\\ude00":null,"0":null}'),
    (b'{"a":null}', ["/a"], b'{"a":null}'),
    (b"[" * 127 + b"1" + b"]" * 127, ["/0" * 127], b"[" * 127 + b"null" + b"]" * 127),
]


def test_marked_values_come_back_exactly_and_then_as_null(store):
    marks = [mark("person-1", *paths) for _, paths, _ in PLACES]
    sent = [event(data=row[0], personal=[each]) for row, each in zip(PLACES, marks, strict=True)]
    store.append("form-1", sent)
    for events in every_read(store, "form-1", "person-1"):
        assert [e.data for e in events] == [before for before, _, _ in PLACES]
        assert [(*e.personal, *e.erased, *e.withheld) for e in events] == [(m,) for m in marks]
    store.erase("person-1")
    for events in every_read(store, "form-1", "person-1"):
        assert [e.data for e in events] == [after for _, _, after in PLACES]
        assert [(list(e.personal), list(e.erased)) for e in events] == [([], [m]) for m in marks]


def test_a_whole_payload_of_any_type_is_sealed(store, server):
    payloads = [
        ("image/png", os.urandom(70_000)),
        ("text/plain", EMAIL.encode()),
        ("text/plain", b""),
        ("application/json", f' ["{EMAIL}"] '.encode()),
    ]
    for whole in (mark("person-1"), mark("person-1", "")):
        store.append(
            "file-1", [event(data=d, content_type=t, personal=[whole]) for t, d in payloads]
        )
    assert [(e.content_type, e.data) for e in store.read()] == payloads * 2
    assert places_holding(server, EMAIL.encode()) == []
    store.erase("person-1")
    assert [(e.data, list(e.erased)) for e in store.read()] == [(b"", [mark("person-1")])] * 8


def test_metadata_is_sealed_with_or_without_the_payload(store, server):
    metadata = {"a": "kept", "from": EMAIL, "none": "", "to": EMAIL * 20, "z": "kept"}
    keys = ["to", "from", "none"]
    only_keys = [mark("person-1", keys=keys)]
    sent = [
        event(metadata=metadata, personal=only_keys),
        blob(0, metadata=metadata, personal=only_keys),
        event(metadata=metadata, personal=[mark("person-1", "", keys=keys)]),
    ]
    store.append("mail-1", sent)
    assert [(e.data, e.metadata, e.personal) for e in store.read()] == [
        (e.data, metadata, e.personal) for e in sent
    ]
    assert places_holding(server, EMAIL.encode()) == []
    store.erase("person-1")
    left = metadata | {"from": "", "to": ""}
    assert [(e.data, e.metadata) for e in store.read()] == [(b"{}", left), (b"", left), (b"", left)]


def test_each_subject_of_an_event_is_shown_withheld_or_erased_apart(store):
    def seen(events):
        (e,) = events
        return json.loads(e.data), subjects(e.personal), subjects(e.withheld), subjects(e.erased)

    marks = [mark("b", "/1"), mark("a", "/0"), mark("c", "/2"), mark("a", "/3")]
    store.append("call-1", [event(data=["A", "B", "C", "A2", 5], personal=marks)])
    assert seen(store.read()) == (["A", "B", "C", "A2", 5], ["b", "a", "c"], [], [])
    store.erase("c")
    assert seen(store.read()) == (["A", "B", None, "A2", 5], ["b", "a"], [], ["c"])
    assert seen(store.export_subject("b").events) == (
        [None, "B", None, None, 5],
        ["b"],
        ["a"],
        ["c"],
    )
    withheld = ([None] * 4 + [5], [], ["b", "a"], ["c"])
    assert seen(store.read(withhold_personal=True)) == withheld
    assert seen(store.subscribe(withhold_personal=True).take(1)) == withheld


def test_a_path_that_stops_at_null_or_an_empty_array_seals_nothing(store):
    marks = [mark("person-1", "/address/street", "/phones/*")]
    store.append("user-1", [event(data=b'{"address":null,"phones":[ ]}', personal=marks)])
    assert not store.read()[0].personal
    assert store.info().subjects == 0


def test_a_small_number_may_equal_its_subject_by_chance(store):
    marks = [mark("42", "/age", "/house")]
    store.append("user-42", [event(data={"age": 42, "house": "42"}, personal=marks)])
    assert store.erase("42").erasure.values == 2


def test_values_that_were_erased_elsewhere_read_as_erased(store):
    imported = [
        event(data={"email": None}, erased=[mark("person-1", "/email")]),
        event(data=b"", metadata={"ip": ""}, erased=[mark("person-1", "", keys=["ip"])]),
    ]
    store.append("user-1", imported)
    assert [(e.data, e.erased) for e in store.read()] == [(e.data, e.erased) for e in imported]


def test_bad_marks_are_refused_with_the_reason_and_no_value(store, server):
    def marked(*marks, field="personal"):
        data = {"email": EMAIL, "name": "Zebedee", "tel": 31612345678, "home": {"zip": [1]}}
        return event(data=data, metadata={"ip": EMAIL}, **{field: marks})

    many = [f"/{n}" for n in range(257)]
    cases = [
        (marked(mark("p", "email")), "personal[0].paths[0]", "not a JSON Pointer"),
        (marked(mark("p", EMAIL)), "personal[0].paths[0]", "not a JSON Pointer"),
        (marked(mark("p", "/email", "/a~2")), "personal[0].paths[1]", "not a JSON Pointer"),
        (marked(mark("p", "/" + "a" * 255)), "personal[0].paths[0]", "255 bytes"),
        (marked(mark("p", "/" + EMAIL)), "personal[0].paths[0]", "finds nothing"),
        (marked(mark("p", keys=[EMAIL])), "personal[0].metadata_keys", "finds nothing"),
        (marked(mark("p", "/email/*")), "personal[0].paths[0]", "shape"),
        (marked(mark("p", "/home/*")), "personal[0].paths[0]", "shape"),
        (marked(mark("p", "/email", "/email")), "personal[0].paths[1]", "overlaps"),
        (marked(mark("p", "/home/zip/0"), mark("q", "/home")), "personal[0].paths[0]", "overlaps"),
        (marked(mark("p", "/email"), mark("q")), "personal[0].paths[0]", "overlaps"),
        (marked(mark("p", keys=["ip"]), mark("q", keys=["ip"])), "metadata_keys", "overlaps"),
        (marked(mark("", "/email")), "personal[0].subject", "empty"),
        (marked(mark("p" * 129, "/email")), "personal[0].subject", "128 bytes"),
        (marked(mark(EMAIL, "/name")), "personal[0].subject", "e-mail address"),
        (marked(mark("Zebedee", "/name")), "personal[0].paths[0]", "holds a subject"),
        (marked(mark("31612345678", "/tel")), "personal[0].paths[0]", "holds a subject"),
        (marked(mark("p", "/email"), field="erased"), "erased[0].paths[0]", "must be null"),
        (blob(9, personal=[mark("p", "/email")]), "personal[0].paths[0]", "needs a JSON payload"),
        (event(data=f'{{"a":{EMAIL}}}'.encode(), personal=[mark("p")]), "data", "not valid JSON"),
        (event(data=[0] * 257, personal=[mark("p", *many)]), "personal", "256"),
        (event(data=[0] * 65537, personal=[mark("p", "/*")]), "paths[0]", "65536"),
    ]
    for bad, field, cause in cases:
        with refused("INVALID") as failure:
            store.append("user-1", [signed_up("person-1"), bad])
        assert failure.field.startswith("streams[0].events[1]."), failure
        assert failure.field.endswith(field), failure
        assert cause in failure.message
        assert not any(value in str(failure) for value in (EMAIL, "Zebedee", "31612345678"))
    assert store.info().head == 0
    assert places_holding(server, EMAIL.encode()) == []


def test_the_largest_event_can_be_sealed_and_read_by_a_default_client(store):
    def of_size(size):
        marks = [mark(f"{n:p>128}", f"/{n}/*") for n in range(256)]

        def padded(padding):
            data = json.dumps([[0] * 256] * 256 + ["x" * padding], separators=(",", ":"))
            return event(data=data.encode(), personal=marks)

        built = padded(MIB + size - padded(MIB).ByteSize())
        assert built.ByteSize() == size
        return built

    largest = of_size(2 * MIB)
    store.append("bulk-1", [largest])
    with refused("INVALID") as failure:
        store.append("bulk-1", [of_size(2 * MIB + 1)])
    assert "too large" in failure.message
    assert [e.data for e in store.read()] == [largest.data]
    assert store.read(withhold_personal=True)[0].data.count(b"null") == 65536
    assert len(store.export_subject("p" * 127 + "7").events[0].withheld) == 255


PEOPLE = [f"person-{n}" for n in range(6)]
KEYS = ["a", "é", "a/b", "~0", "", "0", '"', "😀"]
SCALARS = ["null", "true", "-1.50e3", "7", '""', '"null"', '"x\\"]}"', '"' + "y" * 200 + '"']


def random_pieces(rng, path, owner_of):
    """A JSON value as a list of (text, subject or None). Fills `owner_of`, by path."""
    if path and owner_of is not None and rng.random() < 0.3:
        owner_of[path] = rng.choice(PEOPLE)
        return [("".join(text for text, _ in random_pieces(rng, path, None)), owner_of[path])]
    if rng.random() < path.count("/") / 4:
        return [(rng.choice(SCALARS), None)]
    is_object = rng.random() < 0.5
    pieces = [("{" if is_object else "[", None)]
    for index, key in enumerate(rng.sample(KEYS, rng.randrange(5))):
        space = rng.choice(["", " ", "\n\t"])
        name = json.dumps(key, ensure_ascii=rng.random() < 0.5) + ":" if is_object else ""
        token = key.replace("~", "~0").replace("/", "~1") if is_object else index
        pieces.append(("," * (index > 0) + name + space, None))
        pieces += [*random_pieces(rng, f"{path}/{token}", owner_of), (space, None)]
    return [*pieces, ("}" if is_object else "]", None)]


def test_sealing_and_erasing_agree_with_a_plain_reference(store, seed):
    def shown(pieces, hidden):
        return "".join("null" if owner in hidden else text for text, owner in pieces).encode()

    rng = random.Random(seed)
    documents = []
    for _ in range(30):
        events = []
        for _ in range(5):
            owner_of = {}
            documents.append(random_pieces(rng, "", owner_of))
            marks = [mark(owner, path) for path, owner in owner_of.items()]
            rng.shuffle(marks)
            events.append(event(data=shown(documents[-1], []), personal=marks))
        store.append(f"doc-{rng.randrange(9)}", events)

    erased = set()
    for person in rng.sample(PEOPLE, len(PEOPLE)):
        assert [e.data for e in store.read()] == [shown(d, erased) for d in documents]
        counts = [sum(owner == person for _, owner in pieces) for pieces in documents]
        theirs = [pieces for pieces, count in zip(documents, counts, strict=True) if count]
        exported = store.export_subject(person).events
        assert [e.data for e in exported] == [shown(d, set(PEOPLE) - {person}) for d in theirs]
        erasure = store.erase(person).erasure
        assert (erasure.events, erasure.values) == (len(theirs), sum(counts))
        erased.add(person)
    assert [e.data for e in store.read()] == [shown(d, PEOPLE) for d in documents]
