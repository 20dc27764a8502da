"""quipu import and export."""

import base64
import json
import re
import signal
import time

import pytest

from harness.command import line, numbered_lines, printed, running
from harness.server import PATIENCE_S, wait_until
from harness.store import Store, blob, event


@pytest.fixture
def load(quipu, tmp_path):
    """Imports `text` from a file."""

    def load_file(text, *options, path="events.jsonl"):
        file = tmp_path / path
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return quipu("import", file, *options)

    return load_file


def counts(result, status=0):
    (summary,) = printed(result, status)
    return summary["stored"], summary["already_there"]


def numbers_in(store):
    return [int(event.data) for event in store.read()]


def copy_by_export(quipu, copy):
    """Checks that `copy` then exports the same bytes."""
    exported = quipu("export", text=False).stdout
    to_copy = {"env": {"QUIPU_SERVER": copy.address}, "text": False}
    assert quipu("import", "-", input=exported, **to_copy).returncode == 0
    assert quipu("export", **to_copy).stdout == exported


def test_the_permits_are_stored_once_and_reach_a_subscriber(
    quipu, server, store, shared_data, tmp_path
):
    permits = shared_data / "permits.jsonl"
    followed = tmp_path / "followed"
    with followed.open("wb") as file, running(server, "subscribe", stdout=file):
        wait_until(lambda: store.info().subscriptions == 1)
        assert counts(quipu("import", permits)) == (8577, 0)
        assert counts(quipu("import", permits)) == (0, 8577)
        wait_until(lambda: followed.read_bytes().count(b"\n") >= 8577)

    everything = quipu("read")
    assert followed.read_text() == everything.stdout
    written = [json.loads(text) for text in permits.read_text().splitlines()]
    for sent, read in zip(written, printed(everything), strict=True):
        assert all(sent[name] == read[name] for name in ["stream", "type", "id", "tags", "data"])
    assert len(printed(quipu("streams"))) == 1434
    assert len(printed(quipu("read", "case-9289"))) == 25
    assert len(printed(quipu("read", "--tag", "group:Group 4"))) == 1048
    assert len(printed(quipu("read", "--occurred-until", "2011-01-01T00:00:00Z"))) == 1351


def test_the_json_test_suite_comes_back_byte_for_byte(quipu, store, start_server, shared_data):
    files = sorted((shared_data / "json-test-suite").glob("*.json"))
    documents = [file.read_bytes() for file in files]
    assert len(documents) == 95
    for file in files:
        printed(quipu("append", "docs", "Doc", "--data-file", file, "--expect", "any"))
    assert [row["data"] for row in printed(quipu("read"))] == list(map(json.loads, documents))
    copy = start_server()
    copy_by_export(quipu, copy)
    assert [event.data for event in Store(copy).read()] == documents


def test_an_export_rebuilds_every_field_and_a_read_is_importable(quipu, store, start_server):
    labelled = event(
        'Ty"pé\\',
        schema_version=7,
        tags=["b", "a"],
        metadata={"z": "\n\x1b😀", "a": ""},
        occurred_at={"seconds": -62135596800, "nanos": 1},
    )
    payloads = [b"null", b" 1", b"[\n]", b"[" * 256 + b"]" * 256, b"12345678901234567890123"]
    store.append("a", [labelled, blob(0), *(event(data=data) for data in payloads)])
    for _ in range(3):
        store.append("b", [blob((2 << 20) - 200)])
    copy, loose_copy = start_server(), start_server()
    copy_by_export(quipu, copy)
    assert Store(copy).read() == store.read()
    result = quipu("import", "-", "--server", loose_copy.address, input=quipu("read").stdout)
    assert counts(result) == (10, 0)


def test_a_file_as_editors_save_it_is_the_same_file(load, store):
    saved = "\ufeff\r\n" + numbered_lines(3).replace("\n", " \r\n\t\r\n").rstrip()
    assert counts(load(saved)) == (3, 0)
    assert counts(load(numbered_lines(3) + line(data=3, version=4.0))) == (1, 3)
    assert numbers_in(store) == [0, 1, 2, 3]


def test_null_means_absent_except_as_the_payload(load, store):
    optional = "id tags metadata occurred_at recorded_at version position schema_version"
    nulls = dict.fromkeys([*optional.split(), "content_type", "data_base64", "data"])
    binary = line(data=None, data_base64=base64.b64encode(b"\0").decode(), content_type="a/b")
    assert counts(load(line(**nulls) + binary)) == (2, 0)
    assert [(e.data, e.HasField("occurred_at")) for e in store.read()] == [
        (b"null", False),
        (b"\0", False),
    ]


def test_the_usual_spellings_of_a_time_are_understood(load, quipu):
    meanings = {
        "2010-10-02T07:20:39.266Z": [
            "2010-10-02T09:20:39.266+02:00",
            "2010-10-02 09:20:39.266+02",
            "2010-10-02t07:20:39.266z",
            "2010-10-02T09:20:39,266000+0200",
            "2010-10-02 07:20:39.266 UTC",
            "2010-10-02 01:50:39.266 -05:30",
            "2010-10-02 07:40:11.266+00:19:32",
            "2010-10-02 09:20:39.266 +0200 CEST",
            "2010-10-02T09:20:39.266+02:00[Europe/Amsterdam]",
            "2010-10-02T07:20:39.2660000009Z",
            "20101002T072039.266Z",
            " 2010/10/2 7:20:39.266 ",
        ],
        "2010-10-02T19:20:00Z": [
            "2010-10-02 19:20",
            "Sat, 02 Oct 2010 19:20:00 GMT",
            "Sat Oct 02 2010 21:20:00 GMT+0200 (Central European Summer Time)",
            "October 2, 2010 7:20 PM",
        ],
        "2017-01-01T00:00:00Z": ["2017-01-01", "2016-12-31T23:59:60Z", "1 Jan 2017 12:00 am"],
    }
    pairs = [(text, meaning) for meaning, texts in meanings.items() for text in texts]
    result = load("".join(line(data=text, occurred_at=text) for text, _ in pairs))
    assert "without a zone, read as UTC: 5" in result.stderr
    assert [(row["data"], row["occurred_at"]) for row in printed(quipu("read"))] == pairs


def test_a_bad_line_is_refused_with_its_cause(load, store):
    for text, cause in [
        (line(occurred_at="01/02/2024"), "ambiguous"),
        (line(occurred_at="2 Oct 10"), "not a time"),
        (line(occurred_at="2024-01-02 10:00 CST"), "names a zone"),
        (line(occurred_at="2023-02-29"), "does not exist"),
        (line(occurred_at="2024-01-02T25:00Z"), "time of day"),
        (line(occurred_at="2024-01-02T10:00+2:0"), "offset"),
        (line(occurred_at="0044-03-15 12:00:00+00 BC"), "not a time"),
        (line(occurred_at="0001-01-01T00:00+01"), "years 1 to 9999"),
        (line(occurred_at="1700000000"), "milliseconds"),
        (line(occurred_at=1700000000), "milliseconds"),
        (line(recorded_at="9000-01-01"), "recorded_at"),
        (line(ocurred_at=None), 'no field "ocurred_at"'),
        (line(stream=None), '"stream" is missing'),
        (line(stream="a\0b"), "NUL"),
        (line(stream="$own"), "stream"),
        (line(id="\ud800"), "surrogate"),
        (line(id=7), '"id" has a number where a string belongs'),
        (line(tags="a"), "an array"),
        (line(tags=[str(n) for n in range(65)]), "tags"),
        (line(metadata={"n": 1}), '"metadata" has a number'),
        (line(version=0), '"version" must be'),
        (line(version=1.5), '"version" must be'),
        (line(schema_version=2**32), '"schema_version" must be'),
        (line(data_base64="e30="), "both"),
        (line(data=None, data_base64="!"), "base64"),
        (line(data=None, data_base64="AAé", content_type="a/b"), "base64"),
        (line(data="hi", content_type="text/plain"), "data_base64"),
        (line(data="x" * (5 << 20)), "2 MiB"),
        ("x" * (17 << 20), "16 MiB"),
        ('{"stream":"s","type":"T"}', '"data" is missing'),
        ('{"stream":"s","type":"T","data":1,"data":2}', "twice"),
        ('{"stream":"s","type":"T","data":1,"metadata":{"k":"1","k":"2"}}', "metadata"),
        ('{"stream":"s",\n"type":"T","data":1}', "one whole object"),
        (f"[{line().strip()}]", "an array"),
        (line().encode("utf-16"), "UTF-8"),
    ]:
        result = load(text)
        assert counts(result, status=1) == (0, 0)
        assert re.match(f"quipu: line 1: .*{cause}", result.stderr), result.stderr
    assert store.read() == []


@pytest.mark.parametrize(
    ("bad", "status"), [("{oops\n", 1), (line(type="x" * 256), 1), (line(version=1), 3)]
)
def test_an_import_stops_at_a_bad_line_and_goes_on_once_it_is_fixed(load, store, bad, status):
    before, after = "\n" + numbered_lines(1500), numbered_lines(2000, start=1500)
    result = load(before + bad + after + "{later\n")
    assert counts(result, status) == (1500, 0)
    assert "line 1502: " in result.stderr
    assert "run the same import again" in result.stderr
    assert numbers_in(store) == list(range(1500))
    assert counts(load(before + after)) == (2000, 1500)
    assert numbers_in(store) == list(range(3500))


@pytest.mark.parametrize("shared_lines", [0, 2])
def test_another_file_of_the_same_name_is_not_mistaken_for_the_first(load, store, shared_lines):
    start = numbered_lines(shared_lines)
    fields = {"id": "a", "tags": ["a"], "metadata": {"k": "a"}, "occurred_at": "2024-01-01T00:00Z"}
    assert counts(load(start + line(**fields), path="a/events.jsonl")) == (shared_lines + 1, 0)
    for change in [
        {"data": "other"},
        {"id": "b"},
        {"tags": ["b"]},
        {"metadata": {"k": "b"}},
        {"schema_version": 2},
        {"occurred_at": "2024-02-01T00:00Z"},
    ]:
        other = start + line(**fields | change) + numbered_lines(5)
        result = load(other, path="b/events.jsonl")
        assert counts(result, status=1) == (0, shared_lines), change
        assert f"line {shared_lines + 1}: an earlier import named 'events.jsonl'" in result.stderr
        assert "--name" in result.stderr
    assert len(store.read()) == shared_lines + 1
    assert counts(load(other, "--name", "b")) == (shared_lines + 6, 0)


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_pipe_gets_a_new_name_that_resumes_it(quipu, path):
    first = quipu("import", path, input=line())
    name = re.search(r"--name (\S+)", first.stderr)[1]
    assert counts(first) == counts(quipu("import", path, input=line())) == (1, 0)
    assert counts(quipu("import", path, "--name", name, input=line() * 2)) == (1, 1)


def test_a_time_that_would_go_backwards_is_raised_and_counted(load, quipu):
    text = "".join(line(recorded_at=f"{year}-01-01T00:00Z") for year in (2020, 2019, 2021))
    assert printed(load(text))[0]["times_raised"] == 1
    assert [row["recorded_at"][:4] for row in printed(quipu("read"))] == ["2020", "2020", "2021"]
    assert counts(load(text)) == (0, 3)


def test_a_path_that_is_no_file_is_a_failure(quipu, tmp_path):
    for path, cause in [(tmp_path, "not a file"), (tmp_path / "absent", "No such file")]:
        result = quipu("import", path)
        assert printed(result, status=1) == []
        assert cause in result.stderr


def test_a_slow_pipe_is_not_held_back(server, store):
    with running(server, "import", "-") as process:
        process.stdin.write(numbered_lines(3).encode() + b'{"stream":')
        wait_until(lambda: numbers_in(store) == [0, 1, 2], timeout_s=10)


def test_an_import_outlives_a_crash_of_the_server(server, store):
    with running(server, "import", "-") as process:
        process.stdin.write(numbered_lines(1).encode())
        wait_until(store.read)
        server.process.send_signal(signal.SIGSTOP)
        process.stdin.write(numbered_lines(10, start=1).encode())
        time.sleep(0.3)
        server.kill()
        server.start()
        process.stdin.close()
        assert process.wait(PATIENCE_S) == 0, process.stderr.read()
    assert numbers_in(store) == list(range(11))
