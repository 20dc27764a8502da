"""quipu append, read, subscribe, streams and info, with their output in a pipe."""

import base64
import json
import signal
import time

import pytest

from harness.command import next_line, printed, running
from harness.server import PATIENCE_S
from harness.store import blob, event, part, request

COMMANDS = ["append", "read", "subscribe", "streams", "info", "import", "export"]


def positions_printed(result):
    return [event["position"] for event in printed(result)]


def test_every_option_of_append_comes_back_from_read(quipu):
    options = "--expect 0 --tag a --tag b --id e1 --schema-version 2 --metadata by=x=y"
    options = [*options.split(), "--occurred-at", "2010-10-02 09:20:39.266+02"]
    answer = printed(quipu("append", "cart-7", "Added", '{"n": 1.0}', *options))
    assert answer == [{"stream": "cart-7", "version": 1, "position": 1, "duplicate": False}]
    result = quipu("read", "cart-7")
    assert result.stdout.endswith('"data":{"n": 1.0}}\n')
    (read,) = printed(result)
    assert read.pop("recorded_at").endswith("Z")
    assert read == {
        "stream": "cart-7",
        "version": 1,
        "position": 1,
        "type": "Added",
        "schema_version": 2,
        "content_type": "application/json",
        "id": "e1",
        "occurred_at": "2010-10-02T07:20:39.266Z",
        "tags": ["a", "b"],
        "metadata": {"by": "x=y"},
        "data": {"n": 1.0},
    }


def test_a_conflict_exits_with_3_and_keeps_its_numbers_exact(quipu, store):
    store.append("cart-7", [event()])
    result = quipu("append", "cart-7", "Added", "{}", "--expect", 9007199254740993)
    assert (result.returncode, result.stdout) == (3, "")
    assert "9007199254740993" in result.stderr
    assert len(store.read()) == 1


def test_a_key_stores_an_event_once_and_refuses_another(quipu, store):
    command = ["append", "cart-7", "Added", "--expect", 0, "--key", "k"]
    assert [printed(quipu(*command, "1"))[0]["duplicate"] for _ in range(2)] == [False, True]
    assert quipu(*command, "2").returncode == 1
    assert [event.data for event in store.read()] == [b"1"]


def test_data_comes_from_standard_input_or_a_file(quipu, store, tmp_path):
    (tmp_path / "blob").write_bytes(bytes(range(256)))
    command = ["append", "s", "T", "--expect", "any"]
    printed(quipu(*command, "-", input='\ufeff{\r\n  "a": [1,\n 2]}\n'))
    printed(quipu(*command, "--data-file", tmp_path / "blob", "--content-type", "image/png"))
    printed(quipu(*command, "--", "-1"))
    assert [e.data for e in store.read()] == [b'{\r\n  "a": [1,\n 2]}\n', bytes(range(256)), b"-1"]
    broken, binary, _ = printed(quipu("read"))
    assert broken["data"] == {"a": [1, 2]}
    assert base64.b64decode(binary["data_base64"]) == bytes(range(256))


@pytest.mark.parametrize(
    ("data", "cause"), [("{nope}", "quipu: data: "), ("1" * (3 << 20), "2 MiB")], ids=["bad", "big"]
)
def test_bad_data_is_a_failure_that_names_the_cause(quipu, store, data, cause):
    result = quipu("append", "s", "T", "-", "--expect", "any", input=data)
    assert result.returncode == 1
    assert cause in result.stderr
    assert store.read() == []


def test_wrong_usage_exits_with_2_and_names_the_cause(quipu, store):
    for arguments, cause in [
        ([], "Usage"),
        (["raed"], "no command 'raed'"),
        (["append", "s", "T", "{}"], "missing --expect"),
        (["append", "s", "T", "--expect", "0"], "--data-file"),
        (["append", "s", "T", "{}", "--expect", "-1"], "neither a version nor 'any'"),
        (["append", "s", "T", "{", "}", "--expect", "0"], "too many"),
        (["read", ""], "STREAM '' is empty"),
        (["read", "--limit"], "--limit needs a value"),
        (["read", "--limit", "0"], "from 1"),
        (["read", "--after", "18446744073709551616"], "whole number"),
        (["read", "--backwards=no"], "takes no value"),
        (["read", "--category", "a", "--category", "b"], "twice"),
        (["read", "--colour"], "no option '--colour'"),
        (["read", "--to-version", "3"], "STREAM"),
        (["read", "--until", "01/02/2024"], "ambiguous"),
        (["subscribe", "--from-now", "--after", "1"], "only one"),
    ]:
        result = quipu(*arguments)
        assert (result.returncode, result.stdout) == (2, ""), arguments
        assert cause in result.stderr
    assert store.read() == []


def test_every_command_has_help_that_fits_a_terminal(quipu):
    overview = quipu("--help").stdout
    for command in [*COMMANDS, "erase", "subject", "schema apply", "schema list", "schema test"]:
        assert f"\n  {command} " in overview
        result = quipu(*command.split(), "--help")
        assert result.returncode == 0
        assert result.stdout.startswith(f"Usage: quipu {command} ")
        assert max(map(len, result.stdout.splitlines())) <= 80


def test_each_selector_and_bound_narrows_a_read(quipu, store):
    def happened(kind, tags, day):
        times = {"occurred_at": {"seconds": day * 86400}, "recorded_at": {"seconds": day * 864000}}
        return event(kind, tags=tags, **times)

    store.append("a-1", [happened("X", ["p"], 0), happened("Y", ["p", "q"], 1)])
    checkpoint = store.info().checkpoint
    store.append("b-1", [happened("Z", ["q"], 2)])
    store.append("a-2", [happened("X", [], 3)])
    for options, expected in {
        "": [1, 2, 3, 4],
        "a-1": [1, 2],
        "none": [],
        "--category a --type X": [1, 4],
        "--type Y --type Z": [2, 3],
        "--tag p --tag q": [2],
        "--after 1 --to-position 3": [2, 3],
        "--to-position 0": [],
        f"--after-checkpoint {checkpoint}": [3, 4],
        "a-1 --after-version 1": [2],
        "a-1 --to-version 1": [1],
        "--since 1970-01-11 --until 1970-01-21": [2, 3],
        "--occurred-since 1970-01-02 --occurred-until 1970-01-03": [2, 3],
        "--backwards --limit 3": [4, 3, 2],
    }.items():
        assert positions_printed(quipu("read", *options.split())) == expected, options


def test_streams_lists_every_page_and_info_counts_them(quipu, store):
    names = [f"s-{n:05}" for n in range(6000)]
    for half in (names[:3000], names[3000:]):
        store.send(request(*(part(name, [event()]) for name in half)))
    assert [row["stream"] for row in printed(quipu("streams"))] == names
    some = printed(quipu("streams", "s-001", "--after", "s-00149", "--limit", 2))
    assert [(row["stream"], row["position"]) for row in some] == [
        ("s-00150", 151),
        ("s-00151", 152),
    ]
    (info,) = printed(quipu("info"))
    assert (info["store_id"], info["head"], info["streams"]) == (store.info().store_id, 6000, 6000)


def test_the_server_option_wins_and_no_proxy_is_used(quipu, server, start_server):
    gone = start_server()
    gone.stop()
    env = {"QUIPU_SERVER": gone.address, "http_proxy": f"http://{gone.address}", "no_proxy": ""}
    assert printed(quipu("--server", server.address, "info", env=env))
    assert printed(quipu("info", "--server", server.address, env=env))


def test_without_a_server_a_command_fails_soon_and_says_where_it_looked(quipu, server):
    server.stop()
    for command in ["info", "read", "subscribe", "append s T 1 --expect 0 --key k"]:
        started = time.monotonic()
        result = quipu(*command.split())
        assert time.monotonic() - started < 4
        assert result.returncode == 1
        assert f"cannot reach a server at {server.address}" in result.stderr


@pytest.mark.parametrize("command", ["read", "export", "subscribe", "streams", "info", "--help"])
def test_a_full_disk_under_the_output_is_a_failure(server, store, command):
    store.append("s", [event()])
    with open("/dev/full", "wb") as full, running(server, command, stdout=full) as process:
        assert process.wait(PATIENCE_S) == 1
        assert b"No space left" in process.stderr.read()


def test_a_reader_that_leaves_ends_the_command_quietly(server, store):
    store.append("s", [blob(1 << 20)])
    with running(server, "read") as process:
        process.stdout.close()
        assert process.wait(PATIENCE_S) == -signal.SIGPIPE
        assert process.stderr.read() == b""


def test_subscribe_has_its_starts_and_a_limit(quipu, store):
    store.append("a", [event()])
    checkpoint = store.info().checkpoint
    store.append("b", [event(), event(), event()])
    for options, expected in {
        "": [1, 2],
        "--after 2": [3, 4],
        "b --after-version 1": [3, 4],
        f"--after-checkpoint {checkpoint}": [2, 3],
    }.items():
        assert positions_printed(quipu("subscribe", "--limit", 2, *options.split())) == expected


def test_subscribe_resumes_after_a_restart_without_a_gap_or_a_repeat(server, store):
    store.append("a", [event()])
    with running(server, "subscribe", "a", "--from-now", "--checkpoints") as process:

        def next_position():
            while "checkpoint" in (row := json.loads(next_line(process.stdout))):
                pass
            return row["position"]

        assert json.loads(next_line(process.stdout))["caught_up"]
        for end in (server.stop, server.kill):
            end()
            assert "waiting to resume" in next_line(process.stderr)
            server.start()
            store.append("other", [event()])
            position = store.append("a", [event()]).last_position
            assert next_position() == position
            assert "resumed" in next_line(process.stderr)


def test_subscribe_refuses_to_resume_on_another_store(server, store, tmp_path):
    store.append("a", [event()])
    with running(server, "subscribe") as process:
        next_line(process.stdout)
        server.stop()
        server.data = tmp_path / "other"
        server.start()
        assert process.wait(PATIENCE_S) == 1
        assert b"checkpoint" in process.stderr.read()
