"""Marks, schemas and erasures on their way through export and import."""

import json

import pytest

from harness.command import (
    apply,
    counts,
    export,
    line,
    load,
    numbered_lines,
    on_server,
    place_order,
    policy,
    printed,
    running,
)
from harness.server import PATIENCE_S
from harness.store import blob

ORDERS = policy("OrderPlaced", "{/customerId}", "/email")


@pytest.fixture
def copy(quipu, start_server):
    return on_server(quipu, start_server())


def make_history(quipu):
    """Every kind of mark, for a subject who is then erased and for one who is not."""
    printed(load(quipu, line(type="OrderPlaced", data={"email": "in clear"}), "early"))
    apply(quipu, policy("OrderPlaced", "{/customerId}", "/name", "/email"), "--accept-clear")
    apply(quipu, policy("Noted", "{stream}"))
    for who in ["c-1", "c-2"]:
        place_order(quipu, who)
        own = ["--expect=any", f"--metadata=ip=ip of {who}", f"--personal-metadata={who}=ip"]
        order = json.dumps({"phone": 1, "customerId": who, "email": "e", "name": {"first": "n"}})
        printed(quipu("append", "s", "OrderPlaced", order, *own, f"--personal={who}=/phone,/email"))
        printed(quipu("append", who, "Noted", '{\n"a": 1}', "--expect=0"))
        printed(quipu("append", "s", "Scan", "x", "--content-type=a/b", *own, f"--personal={who}"))
    both = ["--personal=c-2=/1", "--personal=c-1=/0"]
    printed(quipu("append", "s", "Met", '["Al","Bo"]', "--expect=any", *both))
    printed(quipu("erase", "c-1"))
    printed(quipu("erase", "never-seen"))
    apply(quipu, ORDERS, "--replace", "--accept-clear")
    place_order(quipu, "c-3")


def test_an_export_rebuilds_marks_policies_and_erasures_once(quipu, copy):
    make_history(quipu)
    exported = export(quipu)
    assert [json.loads(text)["position"] for text in exported.splitlines()] == list(range(1, 17))
    assert counts(load(copy, exported)) == (16, 0)
    assert export(copy) == exported
    assert copy("schema", "list").stdout == quipu("schema", "list").stdout
    assert counts(load(copy, exported)) == (0, 16)

    assert printed(copy("erase", "c-2"))[0]["events"] == 5
    assert counts(load(copy, exported)) == (0, 16)
    assert "ip of" not in export(copy)
    assert "c-2@example.com" not in export(copy)


def test_personal_data_leaves_only_by_choice(quipu, copy):
    make_history(quipu)
    refused = quipu("export")
    assert (printed(refused, 1), "--personal redact" in refused.stderr) == ([], True)
    assert quipu("export", "--personal=all").returncode == 2
    redacted = export(quipu, "redact")
    assert not any(value in redacted for value in ["@example.com", "ip of", '"Bo"'])
    assert counts(load(copy, redacted)) == (16, 0)
    (order,) = printed(copy("read", "order-c-2"))
    assert order["erased"] == [{"subject": "c-2", "paths": ["/email"]}]
    assert order["data"] == {"customerId": "c-2", "email": None, "total": 5}

    for subject in ["c-2", "c-3"]:
        printed(quipu("erase", subject))
    assert len(printed(quipu("export"))) == 18


def test_an_export_from_before_an_erasure_does_not_undo_it(quipu):
    apply(quipu, ORDERS)
    place_order(quipu, "c-1")
    exported = export(quipu)
    printed(quipu("erase", "c-1"))
    result = load(quipu, exported)
    assert counts(result, 1) == (0, 1)
    assert 'line 2: personal[0]: the subject "c-1" is erased' in result.stderr
    assert "newer export" in result.stderr
    assert "@example.com" not in result.stderr + export(quipu)


def test_an_old_schema_line_does_not_undo_a_later_change(quipu):
    apply(quipu, policy("OrderPlaced", "{/customerId}", "/name"))
    apply(quipu, ORDERS, "--replace")
    exported = export(quipu)
    apply(quipu, policy("OrderPlaced", "{/customerId}", "/email", "/phone"))
    assert counts(load(quipu, exported)) == (0, 2)
    assert "/phone" in quipu("schema", "list").stdout


def test_a_schema_line_neither_narrows_a_policy_nor_is_lost_to_a_used_name(quipu, copy):
    apply(quipu, ORDERS)
    printed(load(copy, line(), "taken"))
    result = load(copy, export(quipu), "taken")
    assert (counts(result, 1), "--name" in result.stderr) == ((0, 0), True)
    apply(copy, policy("OrderPlaced", "{/customerId}", "/email", "/phone"))
    result = load(copy, export(quipu))
    assert (counts(result, 1), "--replace" in result.stderr) == ((0, 0), True)


def erasure(**fields):
    return line(
        **{"stream": "$erasures", "type": "SubjectErased", "data": {"subject": "c-1"}} | fields
    )


def test_an_erasure_waits_for_the_lines_before_it(quipu):
    sealed = numbered_lines(2500, personal=[{"subject": "c-1"}])
    assert counts(load(quipu, sealed + line(version=1) + erasure()), 3) == (2500, 0)
    assert printed(quipu("info"))[0]["erasures"] == 0
    assert counts(load(quipu, sealed + line() + erasure() + line())) == (3, 2500)
    (recorded,) = printed(quipu("read", "$erasures"))
    assert (recorded["position"], recorded["data"]["events"]) == (2502, 2500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line(personal={"subject": "c-1"}), '"personal" has an object'),
        (line(personal=[{"subject": "c-1", "path": "/a"}]), 'in "personal", there is no field'),
        (line(personal=[{"subject": "c-1", "paths": "/a"}]), '"paths" has a string'),
        (line(data={"a": "secret"}, erased=[{"subject": "c-1", "paths": ["/a"]}]), "must be null"),
        (erasure(data={}), "data.subject: is missing"),
        (erasure(data={"subject": "c-1\0x"}), "NUL"),
        (erasure(type="SubjectKept"), "must be SubjectErased"),
        (erasure(tags=["t"]), "never gives"),
        (line(stream="$schema", type="SchemaApplied"), '"id" is required'),
        (line(stream="$schema", type="SchemaApplied", id="i", data={"x": 1}), "unknown field"),
    ],
)
def test_a_bad_mark_or_own_line_stops_the_import(quipu, store, text, cause):
    result = load(quipu, line() + text + line())
    assert (counts(result, 1), store.info().head) == ((1, 0), 1)
    assert "line 2: " in result.stderr
    assert cause in result.stderr
    assert "secret" not in result.stderr


def test_an_erasure_during_an_export_travels_with_it(quipu, server, store, copy):
    place_order(quipu, "c-1")
    store.append("s", [blob(1 << 20)])
    with running(server, "export", "--personal=include") as process:
        start = process.stdout.read(1)
        printed(quipu("erase", "c-1"))
        exported = (start + process.stdout.read()).decode()
        assert process.wait(PATIENCE_S) == 0
        assert b"erased meanwhile" in process.stderr.read()
    assert counts(load(copy, exported)) == (3, 0)
    assert printed(copy("read", "order-c-1"))[0]["data"]["email"] is None


def test_the_largest_sealed_event_survives_the_trip(quipu, copy):
    paths = [f"/{number:0200}" for number in range(100)]
    apply(quipu, policy("Big", "{stream}", *paths))
    data = {path[1:]: 1 for path in paths} | {"rest": ""}
    data["rest"] = "x" * ((2 << 20) - len(json.dumps(data)) - 20)
    printed(quipu("append", "s", "Big", "-", "--expect=0", input=json.dumps(data)))
    assert counts(load(copy, export(quipu))) == (2, 0)
    assert export(copy) == export(quipu)


@pytest.mark.parametrize("choice", ["include", "redact"])
@pytest.mark.parametrize("paths", [[], ["/person"]], ids=["whole", "part"])
def test_an_event_imports_though_its_subject_field_is_sealed_away(quipu, copy, choice, paths):
    apply(quipu, policy("Happened", "c-{/person/id}", *paths))
    printed(load(quipu, line(data={"person": {"id": 1}}) + line(data={"person": {"id": 2}})))
    printed(quipu("erase", "c-1"))
    assert counts(load(copy, export(quipu, choice))) == (4, 0)
    assert export(copy, choice) == export(quipu, choice).replace('"withheld"', '"erased"')
