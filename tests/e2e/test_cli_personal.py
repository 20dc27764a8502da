"""Personal data through the command: marks, erase, subject, schema, and subscriptions."""

import json
import re
import signal
import time

import pytest

from harness.command import (
    Terminal,
    line,
    next_line,
    on_terminal,
    place_order,
    policy,
    printed,
    running,
)
from harness.server import PATIENCE_S, wait_until

SECRET = "ada@example.com"


def test_marks_seal_fields_metadata_and_whole_payloads(quipu):
    data = {"a,b": 1, "to": [{"name": "Bo"}, {"name": "Cy"}], "by": "Di", "total": 5}
    marks = ["--personal", "c=1=/a,b,/to/*/name", "--personal", "c-2=/by"]
    marks += ["--metadata=ip=10.1", "--metadata=ua=x", "--personal-metadata", "c-2=ip,ua"]
    printed(quipu("append", "s", "T", json.dumps(data), "--expect=0", *marks))
    printed(quipu("append", "s", "T", "hi", "--expect=1", "--content-type=a/b", "--personal=c-2"))
    first = {"subject": "c=1", "paths": ["/a,b", "/to/*/name"]}
    second = {"subject": "c-2", "paths": ["/by"], "metadata_keys": ["ip", "ua"]}
    fields, whole = printed(quipu("read"))
    assert (fields["data"], fields["personal"]) == (data, [first, second])
    assert (whole["data_base64"], whole["personal"]) == ("aGk=", [{"subject": "c-2"}])
    assert not {"erased", "withheld"} & fields.keys()

    printed(quipu("erase", "c-2"))
    fields, whole = printed(quipu("read", "--withhold"))
    assert (fields["withheld"], fields["erased"]) == ([first], [second])
    assert fields["data"] == {"a,b": None, "to": [{"name": None}] * 2, "by": None, "total": 5}
    assert (fields["metadata"], whole["data_base64"]) == ({"ip": "", "ua": ""}, "")


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--personal", SECRET], 1, "e-mail"),
        (["--personal", f"c-1={SECRET}"], 2, "a path starts with /"),
        (["--personal", "c-1="], 2, "a path starts with /"),
        (["--personal", f"c-1=/{SECRET}"], 1, "finds nothing"),
        (["--personal", ""], 1, "subject"),
        (["--personal-metadata", SECRET], 2, "SUBJECT=KEY"),
        (["--personal-metadata", f"c-1={SECRET}"], 1, "finds nothing"),
        (["--metadata", SECRET], 2, "KEY=VALUE"),
        ([f"--metdata=email={SECRET}"], 2, "no option '--metdata'"),
        ([SECRET], 2, "too many"),
    ],
)
def test_a_slip_is_refused_without_quoting_the_value(quipu, store, options, status, cause):
    result = quipu("append", "s", "T", json.dumps({"email": SECRET}), "--expect=0", *options)
    assert (result.returncode, store.read()) == (status, [])
    assert cause in result.stderr
    assert SECRET not in result.stderr


def test_an_erasure_has_a_dry_run_and_one_receipt(quipu):
    place_order(quipu, "c-1")
    place_order(quipu, "c-2")
    (info,) = printed(quipu("info"))
    counts = {"subject": "c-1", "events": 1, "values": 1, "store_id": info["store_id"]}
    dry = counts | {"dry_run": True, "already_erased": False}
    assert printed(quipu("erase", "c-1", "--dry-run")) == [dry]
    assert "c-1@example.com" in quipu("read").stdout

    (receipt,) = printed(quipu("erase", "c-1"))
    (info,) = printed(quipu("info"))
    assert counts.items() < receipt.items()
    assert (receipt["position"], receipt["checkpoint"]) == (3, info["checkpoint"])
    assert (info["subjects"], info["erasures"], info["schema_revision"]) == (1, 1, 0)
    assert printed(quipu("erase", "c-1")) == [receipt | {"already_erased": True}]
    assert [row["data"]["email"] for row in printed(quipu("read"))] == [None, "c-2@example.com"]
    assert "check its spelling" in quipu("erase", "c-9", "--dry-run").stderr
    for command in ["erase", "subject"]:
        result = quipu(command, SECRET)
        assert (result.returncode, SECRET in result.stderr) == (1, False)


def test_an_access_request_shows_one_subject_alone(quipu):
    marks = ["--personal=c-1=/from", "--personal=c-2=/to"]
    printed(quipu("append", "gift-1", "Sent", '{"from":"Al","to":"Bo"}', "--expect=0", *marks))
    place_order(quipu, "c-2")
    place_order(quipu, "c-1")
    gift, order = printed(quipu("subject", "c-1"))
    assert (gift["data"], order["position"]) == ({"from": "Al", "to": None}, 3)
    assert gift["withheld"] == [{"subject": "c-2", "paths": ["/to"]}]
    streams = printed(quipu("subject", "c-1", "--streams"))
    assert streams == [{"stream": "gift-1"}, {"stream": "order-c-1"}]
    printed(quipu("erase", "c-1"))
    assert [row["stream"] for row in printed(quipu("subject", "c-1"))][2:] == ["$erasures"]
    nobody = quipu("subject", "c-9")
    assert (printed(nobody), "no event" in nobody.stderr) == ([], True)


def test_a_subscriber_gets_each_erasure_in_its_place(quipu, server):
    for subject in ["c-1", "c-2"]:
        place_order(quipu, subject)
        printed(quipu("erase", subject))
    recorded = printed(quipu("read", "$erasures"))
    assert printed(quipu("subscribe", "$erasures", "--limit=2")) == recorded
    for event in recorded:
        del event["id"], event["version"]
    first, order = printed(quipu("subscribe", "order-c-2", "--limit=1"))
    assert (first, order["position"]) == (recorded[0], 3)
    *_, last, checkpoint = printed(quipu("subscribe", "--limit=2", "--checkpoints"))
    assert (last, checkpoint["position"]) == (recorded[1], 4)
    with running(server, "subscribe", "elsewhere", "--after=4") as process:
        printed(quipu("erase", "c-3"))
        assert json.loads(next_line(process.stdout))["data"]["subject"] == "c-3"


def test_a_resumed_subscription_still_withholds(quipu, server):
    place_order(quipu, "c-1")
    with running(server, "subscribe", "--withhold") as process:
        assert json.loads(next_line(process.stdout))["data"]["email"] is None
        server.restart()
        place_order(quipu, "c-2")
        assert json.loads(next_line(process.stdout))["data"]["email"] is None


def test_a_schema_is_applied_once_and_only_with_the_consent_it_needs(quipu):
    def apply(text, *options):
        return quipu("schema", "apply", "-", *options, input=text)

    printed(quipu("import", "-", input=line(data={"email": SECRET})))
    wide = policy("Happened", "{stream}", "/email", "/name")
    dry, real = apply(wide, "--dry-run"), apply(wide)
    assert (printed(dry, 1)[0]["clear_events"], printed(real, 1)) == (1, [])
    assert dry.stderr == real.stderr
    assert "--accept-clear" in real.stderr
    assert SECRET not in dry.stdout + dry.stderr
    assert printed(apply(wide, "--dry-run", "--accept-clear"))[0]["revision"] == 0

    (result,) = printed(apply(wide, "--accept-clear"))
    listed = quipu("schema", "list").stdout
    assert (result["revision"], result["changes"]) == (1, json.loads(listed))
    assert result["changes"]["personal"][0]["paths"] == ["/email", "/name"]
    saved = "\ufeff" + listed.replace("\n", "\r\n")
    assert printed(apply(saved))[0]["has_changes"] is False

    narrow = policy("Happened", "{stream}", "/name")
    for refused in [apply(narrow), apply(narrow, "--dry-run")]:
        assert (refused.returncode, "--replace" in refused.stderr) == (1, True)
    assert printed(apply(narrow, "--replace"))[0]["revision"] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{}\0{}", "NUL"), ('{\n"personal":[,]}', "line 2"), ("{}" + " " * (1 << 20), "1 MiB")],
    ids=["nul", "syntax", "large"],
)
def test_a_bad_schema_file_is_refused_with_its_cause(quipu, text, cause):
    result = quipu("schema", "apply", "-", input=text)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


def test_schema_needs_its_second_word(quipu):
    assert [quipu("schema", *words).returncode for words in ([], ["drop"], ["--help"])] == [2, 2, 0]


def test_a_slow_schema_change_shows_its_progress(quipu, server, store):
    printed(quipu("import", "-", input=line()))
    terminal = Terminal()
    with running(server, "schema", "apply", "-", stderr=terminal.device) as process:
        server.process.send_signal(signal.SIGSTOP)
        try:
            process.stdin.write(policy("Happened", "{stream}", "/email").encode())
            process.stdin.close()
            time.sleep(1)
        finally:
            server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: store.info().schema_revision == 1)
        assert process.wait(PATIENCE_S) == 0
        assert re.search(r"█ 100%  1 events .*\r\x1b\[K$", terminal.read())


def test_a_terminal_shows_receipts_and_what_is_erased(quipu, server):
    place_order(quipu, "c-1")
    assert re.search(r"^EVENTS +1$", on_terminal(server, "erase", "c-1"), re.MULTILINE)
    _, order, erasure = on_terminal(server, "subject", "c-1", columns=200).splitlines()
    assert '[erased] {"customerId"' in order
    assert re.search(r'2  \$erasures +\S+Z  SubjectErased  \{"subject":"c-1"', erasure)


def test_erasing_one_permit_case_changes_its_25_events(quipu, shared_data):
    permits = shared_data / "permits.jsonl"
    written = [json.loads(text) for text in permits.read_text().splitlines()]
    rules = [
        {"type": name, "subject": "{stream}", "paths": ["/responsible"]}
        for name in {event["type"] for event in written}
    ]
    printed(quipu("schema", "apply", "-", input=json.dumps({"personal": rules})))
    printed(quipu("import", permits))
    before = printed(quipu("read"))
    assert [event["data"] for event in before] == [event["data"] for event in written]
    assert printed(quipu("erase", "case-9289"))[0]["events"] == 25
    changed = [
        pair for pair in zip(before, printed(quipu("read")), strict=True) if pair[0] != pair[1]
    ]
    assert len(changed) == 25
    for old, new in changed:
        marks = old.pop("personal")
        assert marks == [{"subject": "case-9289", "paths": ["/responsible"]}]
        assert new == old | {"erased": marks, "data": old["data"] | {"responsible": None}}
