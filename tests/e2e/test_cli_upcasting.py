"""Upcasting through the command: reads, schema apply, export and import."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest

from harness.command import (
    apply,
    counts,
    export,
    line,
    load,
    next_line,
    on_server,
    on_terminal,
    printed,
    running,
)
from quipu.v1 import event_store_pb2, event_store_pb2_grpc

TO_MINOR = [
    {"op": "move", "from": "/price", "path": "/priceMinor"},
    {"op": "scale", "path": "/priceMinor", "digits": 2},
]
TO_CURRENCY = [{"op": "default", "path": "/currency", "value": "EUR"}]
V1, V2, V3 = {"price": "12.50"}, {"priceMinor": 1250}, {"priceMinor": 1250, "currency": "EUR"}


def chain(*upcasters):
    rules = [
        {"type": "ItemAdded", "from": version, "steps": steps}
        for version, steps in enumerate(upcasters, 1)
    ]
    return json.dumps({"upcasters": rules})


def add_item(quipu, *options, price="12.50"):
    data = f'{{"price":"{price}"}}'
    printed(quipu("append", "cart-7", "ItemAdded", data, "--expect=any", *options))


def shape(event):
    return event["schema_version"], event.get("stored_schema_version"), event["data"]


def test_an_old_event_reads_as_each_new_version_and_is_kept_as_it_was(quipu, server, start_server):
    def check(command):
        assert shape(*printed(command("read"))) == (3, 1, V3)
        assert shape(*printed(command("read", "--max-version=ItemAdded=2"))) == (2, 1, V2)
        raw = command("read", "--raw")
        assert shape(*printed(raw)) == (1, None, V1)
        assert raw.stdout.endswith('"data":{"price":"12.50"}}\n')

    add_item(quipu)
    apply(quipu, chain(TO_MINOR))
    assert shape(*printed(quipu("read"))) == (2, 1, V2)
    assert '"data":{"priceMinor":1250}' in quipu("read").stdout
    apply(quipu, chain(TO_MINOR, TO_CURRENCY))
    check(quipu)
    server.restart()
    check(quipu)

    copy = on_server(quipu, start_server())
    exported = export(quipu)
    assert counts(load(copy, exported)) == (3, 0)
    check(copy)
    assert export(copy) == exported
    assert counts(load(copy, exported)) == (0, 3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], (3, 1, V3)),
        (["--raw"], (1, None, V1)),
        (["--max-version=a=b=1", "--max-version=ItemAdded=2"], (2, 1, V2)),
    ],
)
def test_every_reader_chooses_its_version_and_keeps_it_on_resuming(
    quipu, server, options, expected
):
    apply(quipu, chain(TO_MINOR, TO_CURRENCY))
    add_item(quipu, "--personal=c-1=/price")
    assert shape(*printed(quipu("subject", "c-1", *options))) == expected
    with running(server, "subscribe", "--after=1", *options) as process:
        assert shape(json.loads(next_line(process.stdout))) == expected
        server.restart()
        add_item(quipu)
        assert shape(json.loads(next_line(process.stdout))) == expected


@pytest.mark.parametrize("caps", [["T"], ["=1"], ["T=0"], ["T=v2"], ["T=1", "T=2"]])
def test_a_bad_version_limit_is_wrong_usage(quipu, caps):
    result = quipu("read", *(f"--max-version={cap}" for cap in caps))
    assert (result.returncode, caps[-1] in result.stderr) == (2, True)


def test_an_upcast_line_imports_only_without_personal_marks(quipu, start_server):
    apply(quipu, chain(TO_MINOR))
    add_item(quipu)
    add_item(quipu, "--personal=c-1=/price")
    copy = on_server(quipu, start_server())
    result = load(copy, quipu("read").stdout)
    assert counts(result, 1) == (1, 0)
    assert re.search("line 2: the event was upcast .* --raw", result.stderr)
    assert shape(*printed(copy("read"))) == (2, None, V2)
    assert counts(load(copy, quipu("read", "--withhold").stdout), 1) == (0, 1)
    assert counts(load(copy, quipu("read", "--raw", "--after=2").stdout, "raw")) == (1, 0)


def test_a_dry_run_shows_samples_and_failures_and_changes_nothing(quipu, server, tmp_path):
    add_item(quipu)
    add_item(quipu, "--personal=c-1=/price", price="77.77")
    for _ in range(2):
        add_item(quipu, price="0.125")
    file = tmp_path / "schema.json"
    file.write_text(chain(TO_MINOR))

    (result,) = printed(quipu("schema", "apply", file, "--dry-run"), 1)
    sample = {"type": "ItemAdded", "from": 1, "to": 2}
    assert result["samples"] == [
        sample | {"position": 1, "before": V1, "after": V2},
        sample | {"position": 2, "before": {"price": None}, "after": {"priceMinor": None}},
    ]
    failures = [(row["position"], row["stream"], row["version"]) for row in result["failures"]]
    assert (result["failed_events"], failures) == (2, [(3, "cart-7", 3), (4, "cart-7", 4)])
    assert "step 2 (scale /priceMinor)" in result["failures"][0]["message"]

    shown = on_terminal(server, "schema", "apply", file, "--dry-run")
    assert 'version 1 to 2\n  before  {"price":"12.50"}\n  after   {"priceMinor":1250}\n' in shown
    assert re.search("Position 4, event 4 of cart-7\n  fails .*step 2", shown)

    real = quipu("schema", "apply", file)
    assert (printed(real, 1), "--dry-run" in real.stderr) == ([], True)
    assert printed(quipu("info"))[0]["schema_revision"] == 0


def test_an_upcaster_changes_only_with_replace_and_the_change_travels(quipu, start_server):
    add_item(quipu)
    apply(quipu, chain(TO_CURRENCY))
    refused = quipu("schema", "apply", "-", input=chain(TO_MINOR))
    assert (refused.returncode, "--replace" in refused.stderr) == (1, True)
    assert printed(quipu("read"))[0]["data"] == V1 | {"currency": "EUR"}
    apply(quipu, chain(TO_MINOR), "--replace")
    copy = on_server(quipu, start_server())
    assert counts(load(copy, export(quipu))) == (3, 0)
    assert shape(*printed(copy("read"))) == (2, 1, V2)


def test_an_import_names_the_line_that_the_chain_cannot_take(quipu):
    apply(quipu, chain(TO_MINOR))
    result = load(quipu, line(type="ItemAdded", data=V1) + line(type="ItemAdded"))
    assert counts(result, 1) == (1, 0)
    assert re.search(r"line 2: .*step 1.*\n.*Fix or remove", result.stderr)


def test_an_event_that_could_not_be_upcast_says_so(quipu):
    """A real server proves its chains first, so a stand-in sends this event."""
    event = {"stream": "s", "version": 1, "position": 1, "type": "T", "schema_version": 1}
    event |= {"content_type": "application/json", "upcast_error": 'no "step"'}

    class Reads(event_store_pb2_grpc.EventStoreServicer):
        def Read(self, request, context):
            yield event_store_pb2.ReadResponse(events=[event | {"data": b"{}"}])

    stand_in = grpc.server(ThreadPoolExecutor(1))
    event_store_pb2_grpc.add_EventStoreServicer_to_server(Reads(), stand_in)
    port = stand_in.add_insecure_port("127.0.0.1:0")
    failing = on_server(quipu, SimpleNamespace(address=f"127.0.0.1:{port}"))
    stand_in.start()
    try:
        lines, table = failing("read"), failing("read", "--format=table")
    finally:
        stand_in.stop(None).wait()
    assert printed(lines) == [event | {"data": {}}]
    assert "[upcast failed] {}" in table.stdout
    assert counts(load(quipu, lines.stdout)) == (1, 0)
