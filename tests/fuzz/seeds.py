"""Writes a fuzzer's first inputs and its dictionary: seeds.py TARGET FOLDER DICTIONARY.

Each fuzzer says at its top what its input is."""

import base64
import json
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from google.protobuf import json_format
from google.protobuf.message import Message

from quipu.v1 import append_pb2, event_pb2, groups_pb2, privacy_pb2, schemas_pb2, snapshot_pb2
from quipu.v1 import event_store_pb2 as store_pb2

Seeds = Iterator[bytes]

PAYLOAD = (
    r'{"by":"ann", "email":"a@x", "price":"12.50", "n":-1.5e3, "ok":true, "none":null, "n":7,'
    r' "a/b~":"é\n\ud83d\ude00", "phones":[1,22], "lines":[{"q":1,"s":"4x3"},{"q":2,"s":"x"}]}'
)
STEPS: list[dict[str, object]] = [
    {"op": "add", "path": "/phones/-", "value": {"new": []}},
    {"op": "remove", "path": "/lines/0"},
    {"op": "replace", "path": "/n", "value": 0},
    {"op": "move", "from": "/lines/*/q", "path": "/lines/*/quantity"},
    {"op": "copy", "from": "/email", "path": "/lines/*/email"},
    {"op": "test", "path": "/lines/0", "value": {"s": "4x3", "q": 1.0}},
    {"op": "default", "path": "/currency", "value": "EUR"},
    {"op": "scale", "path": "/price", "digits": 2},
    {"op": "scale", "path": "/phones/*", "digits": -2, "optional": True},
    {"op": "convert", "path": "/price", "to": "number"},
    {"op": "convert", "path": "/lines/0/q", "to": "boolean"},
    {"op": "convert", "path": "/ok", "to": "string"},
    {"op": "map", "path": "/by", "values": {"ann": 1, "bob": 2}},
    {"op": "map", "path": "/n", "values": [[7, "seven"], [None, "none"]]},
    {"op": "join", "from": ["/by", "/email"], "separator": "-", "path": "/both"},
    {"op": "split", "from": "/email", "separator": "@", "path": "/email"},
    {"op": "split", "from": "/price", "separator": ".", "paths": ["/w", "/h"]},
]
POLICIES = [
    {"type": "Paid", "subject": "c-{/by}", "paths": ["/sum", "/to/*"], "metadata_keys": ["ip"]},
    {"type": "Paid", "subject": "{stream}", "paths": ["/agent"]},
    {"type": "Paid", "schema_version": 2, "subject": "{stream}"},
]
TIMES = [
    "2024-01-28T09:30:00Z",
    "2024-02-11T23:59:59-08:00",
    "2024-02-29 23:59:60.123456789 +0200 CEST",
    "20240131T093000,5+02",
    "2024/1/3 9:30 pm UTC",
    "Wed, 31 Jan 2024 09:30:00 GMT",
    "Wed Jan 31 2024 09:30:00 GMT+0100 (Central European Time)",
    "31-Jan-2024",
    "0001-01-01T00:00:00Z[UTC]",
]
MARK = {"subject": "ann", "paths": ["/email", "/lines/*/q"], "metadata_keys": ["ip", "user"]}
EVENT: dict[str, object] = {
    "type": "Noted",
    "id": "e-1",
    "tags": ["eu", "é"],
    "metadata": {"ip": "192.0.2.1", "trace": "t", "user": "u"},
    "occurred_at": TIMES[0],
}
QUERY = {"items": [{"category": "order", "types": ["Placed", "Paid"], "tags": ["eu"]}]}


def varints(*numbers: int) -> bytes:
    output = bytearray()
    for number in numbers:
        while number >= 0x80:
            output.append(number & 0x7F | 0x80)
            number >>= 7
        output.append(number)
    return bytes(output)


def sized(*parts: bytes) -> bytes:
    return b"".join(varints(len(part)) + part for part in parts)


def fields(*messages: bytes) -> bytes:
    return b"".join(b"\n" + sized(message) for message in messages)


def encode(kind: type[Message], /, **values: object) -> bytes:
    return json_format.ParseDict(values, kind()).SerializeToString(deterministic=True)


def in_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def damages(*offsets: int) -> Seeds:
    """None, and each kind of edit at each offset."""
    yield b""
    for offset in offsets:
        for kind in range(4):
            yield struct.pack(">BHH", kind, offset, 256 if kind else 1)


def document(*chain: list[dict[str, object]], of: str = "Paid") -> str:
    upcasters = [{"type": of, "from": i + 1, "steps": steps} for i, steps in enumerate(chain)]
    return json.dumps({"upcasters": upcasters}, separators=(",", ":"))


def json_texts() -> Seeds:
    yield PAYLOAD.encode()
    yield b'[1, 1.0, 10e-1, "a", "\\u0061", {"a":1,"b":[]}, {"b":[],"a":0,"a":1}, [0], [-0]]'
    yield b"[" * 256 + b"18446744073709551615" + b"]" * 256


def pointers() -> Seeds:
    yield f"{PAYLOAD}\n/n\n/a~1b~0\n/lines/*/q\n/lines/1\n/phones/*\n/none/x\n\n/by/0".encode()
    yield b'[[],[[1]],{"*":2,"":{"0":3}}]\n/*/*\n/2//0\n/01\n/1/0/0'


def steps() -> Seeds:
    for step in STEPS:
        source = step.get("from", step.get("path"))
        for personal in (source if isinstance(source, str) else "/email", "/lines"):
            yield f"{document([step])}\n{PAYLOAD}\n{personal}".encode()
    yield f"{document(STEPS[:4], [], STEPS[4:5], STEPS[6:9])}\n {PAYLOAD} \n/phones".encode()
    wide = json.dumps({f"k{i}": i for i in range(70)} | {"email": "", "lines": [{}, {}, {}]})
    yield f"{document(STEPS[4:5])}\n{wide}\n/email".encode()
    yield json.dumps({"personal": POLICIES}).encode()


def appends() -> Seeds:
    events: list[dict[str, object]] = [
        {},
        {"personal": [MARK, {"subject": "cleo", "paths": ["/n"]}]},
        {"personal": [{"subject": "ann"}], "content_type": "text/plain"},
        {"erased": [{"subject": "bob", "paths": ["/none"]}], "recorded_at": TIMES[0]},
        {"type": "Placed"},
        {"type": "Placed", "schema_version": 2},
        {"type": "Scanned"},
    ]
    for changes in events:
        event = EVENT | {"data": in_base64(PAYLOAD)} | changes
        streams = [
            {"stream": "order-1", "expected_version": 4, "events": [event]},
            {"stream": "order-3", "any_version": True},
        ]
        condition = {"query": QUERY, "after_position": 2}
        yield encode(
            append_pb2.AppendRequest, streams=streams, condition=condition, idempotency_key="k"
        )


def requests() -> Seeds:
    yield from (b"\0" + fields(append) for append in appends())
    read, caps, past = store_pb2.ReadRequest, {"Placed": 1}, "1970-01-01T00:16:50Z"
    either = {"items": [*QUERY["items"], {"stream": "note-1"}, {"tags": ["eu", "order-2"]}]}
    plain = [
        (1, encode(read, stream="order-1", snapshot_kind="k", to_version=3)),
        (1, encode(read, stream="order-2", after_version=1, limit=2, max_versions=caps)),
        (1, encode(read, query=either, backwards=True, to_position=8, withhold_personal=True)),
        (1, encode(read, recorded_from=past, occurred_until=TIMES[0], raw=True)),
        (1, encode(read, recorded_until=past, after_checkpoint="2-0123456789abcdef")),
        (2, encode(store_pb2.SubscribeRequest, query=QUERY, after_position=1, heartbeat_ms=100)),
        (2, encode(store_pb2.SubscribeRequest, stream="order-1", from_now=True)),
        (3, encode(store_pb2.ListStreamsRequest, prefix="order", after="note-1", limit=1)),
        (4, encode(privacy_pb2.ExportSubjectRequest, subject="ann", max_versions=caps)),
        (5, encode(privacy_pb2.EraseRequest, subject="bob", origin={"id": "i", "caller": "c"})),
        (6, encode(schemas_pb2.ApplyRequest, document=document(STEPS[6:7]))),
        (6, encode(schemas_pb2.ApplyRequest, document=document(STEPS, of="Placed"), replace=True)),
        (6, encode(schemas_pb2.ApplyRequest, document=json.dumps({"personal": POLICIES}))),
        (7, encode(snapshot_pb2.SaveSnapshotRequest, stream="order-1", kind="k", version=2)),
        (8, encode(snapshot_pb2.DropSnapshotsRequest, kind="k", stream="order-1")),
    ]
    yield from (bytes([method]) + fields(request) for method, request in plain)

    consume = groups_pb2.ConsumeRequest
    member = fields(
        encode(consume, join={"group": "g", "query": QUERY, "member": "m", "max_attempts": 2}),
        encode(consume, acks=[3], parks=[2], erasure_acks=[10]),
        encode(consume, fails=[4]),
    )
    after_member = [
        (9, encode(groups_pb2.ListGroupsRequest, group="g", parked_limit=1)),
        (10, encode(groups_pb2.ResetGroupRequest, group="g", start={"after_position": 3})),
        (11, encode(groups_pb2.ReleaseParkedRequest, group="g", streams=["order-1"])),
        (11, encode(groups_pb2.ReleaseParkedRequest, group="g", all=True, skip=True)),
    ]
    yield from (bytes([method]) + fields(request) + member for method, request in after_member)


def entry(position: int, left: int, data: str = "[null,null]", tail: bytes = b"") -> bytes:
    event = encode(
        event_pb2.Event,
        **EVENT,
        stream="order-1",
        version=position,
        position=position,
        recorded_at=TIMES[0],
        schema_version=1,
        content_type="application/json",
        data=in_base64(data),
    )
    marks = encode(event_pb2.Personal, **MARK)
    erased = varints(2, 2) + sized(marks, varints(1 << 2 | 1, 2), b"")
    boxed = varints(1, 1) + sized(marks, varints(6 << 2 | 1), bytes(72))
    return varints(3, left, 1) + sized(event + tail, b"key", erased + boxed)


def records() -> Seeds:
    yield b"\0" + entry(1, 1) + entry(2, 0)
    yield b"\0" + entry(1, 0, data="", tail=b"\x62\x7f")  # its payload is cut short
    for position in (2, 3, 8):
        yield from (bytes([1, position - 1]) + edits for edits in damages(8, 200))
    yield from (b"\2" + edits for edits in damages(4, 900, 2000))
    segment = b""
    for position, left in ((1, 0), (2, 1), (3, 0)):
        record = bytes(32) + struct.pack(">7Q", position, position, 9, 0, 1, 1, 0)
        record += entry(position, left)
        segment += struct.pack(">Q", len(record)) + record
    yield b"\3" + segment


def key_slots() -> Seeds:
    yield from (b"\0\4" + edits for edits in damages(0, 130, 256, 512, 700, 1024))
    key = bytes(range(64, 96))
    yield from (b"\1" + text for text in (key, key.hex().encode() + b"\r\n", base64.b64encode(key)))
    yield (
        f"\2\5# tokens\nweb {'1f' * 32} read=order,cart append=* unseal # a comment\r\n"
        f"\nops {'e0' * 32} erase admin read=*\n"
    ).encode()


def checkpoints() -> Seeds:
    yield b"\0" + b"18446744073709551615-0123456789abcdef"
    yield b"\0" + b"s0123abcd3-0123456789abcdef"
    for is_token in (0, 1):
        yield from (bytes([1, 0, is_token, 6]) + edits for edits in damages(0, 9))
    for slots in (b"", b"\1", b"\1\3", b"\2"):
        yield b"\2" + varints(0) + sized(slots) + b"state" * 9
    tracked = varints(9, 0, 2, 3, 1, 1) + varints(3, 0, 1, 0) + varints(5, 0, 2, 1)
    parked = sized(b"order-1") + varints(2, 1000, 1) + varints(2, 0, 3, 3)
    behind = sized(b"order-2") + varints(4, 0, 0) + varints(4, 0, 1, 0)
    yield b"\3" + sized(b"", tracked, parked, behind)
    yield b"\3" + sized(fields(b"\x2a\2eu"), varints(0) * 6)  # a query with an unknown field
    beyond_frontier = sized(b"order-2") + varints(99, 0, 0)
    yield b"\3" + sized(b"", tracked, parked, beyond_frontier)
    yield b"\3" + sized(encode(event_pb2.Query, **QUERY), varints(4, 0, 3, 0, 0, 0, 2, 2, 1, 0))


def import_lines() -> Seeds:
    lines: list[dict[str, object]] = [
        EVENT | {"data": json.loads(PAYLOAD), "version": 1.0, "position": 7, "personal": [MARK]},
        {"data_base64": in_base64("text"), "content_type": "text/plain", "withheld": [MARK]},
        {"data_base64": "AAé"},
        {"data": None, "schema_version": 2, "stored_schema_version": 1, "upcast_error": "😀"},
        *({"data": 1, "recorded_at": time} for time in TIMES),
    ]
    yield from (json.dumps({"stream": "s", "type": "T"} | line).encode() for line in lines)
    yield from (time.encode() for time in TIMES)


JSON_WORDS = r"""null true false {} [] "" ,"": \u0000 \ud800 \udc00 \" \\ é 1e400 -0 0.5 1E-2
    4294967296 9223372036854775808 18446744073709551616"""
PATH_WORDS = "/* /- /0 /1 / ~0 ~1 /email /lines /phones"
SCHEMA_WORDS = """upcasters personal steps from path paths value values digits separator to
    "optional":true, schema_version metadata_keys subject {stream} {/by} string number boolean"""
STEP_WORDS = " ".join(json.dumps(step, separators=(",", ":")) + "," for step in STEPS)
STORE_WORDS = "order-1 order-2 note-1 order $erasures $schema Placed Paid Scanned ann bob eu ip"
LINE_WORDS = """stream type data data_base64 id tags metadata occurred_at recorded_at version
    delivery content_type personal erased withheld subject paths metadata_keys application/json
    +json \ufeff Z UTC GMT am pm Feb Sunday :60 +23:59 9999-12-31 0000-01-01"""

TARGETS: dict[str, tuple[Callable[[], Seeds], list[str]]] = {
    "json": (json_texts, [JSON_WORDS]),
    "pointers": (pointers, [JSON_WORDS, PATH_WORDS]),
    "steps": (steps, [JSON_WORDS, PATH_WORDS, SCHEMA_WORDS, STEP_WORDS]),
    "requests": (requests, [JSON_WORDS, PATH_WORDS, SCHEMA_WORDS, STORE_WORDS]),
    "records": (records, ["null", STORE_WORDS]),
    "key_slots": (key_slots, ["read= append= unseal erase admin * , # \ufeff"]),
    "checkpoints": (checkpoints, ["0 - 18446744073709551616", STORE_WORDS]),
    "import_lines": (import_lines, [JSON_WORDS, LINE_WORDS]),
}


def main(target: str, folder: str, dictionary: str) -> None:
    seeds, word_lists = TARGETS[target]
    for number, seed in enumerate(seeds()):
        Path(folder, f"seed-{number}").write_bytes(seed)
    words = " ".join(word_lists).split()
    spelled = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    Path(dictionary).write_text("".join(f'"{word}"\n' for word in spelled if len(word) <= 4 * 64))


if __name__ == "__main__":
    main(*sys.argv[1:])
