"""What each step of an upcaster does, and what it refuses."""

import json
import re
from random import Random

import pytest

from harness import steps as reference
from harness.server import ROOT
from harness.store import MIB, event, refused
from harness.upcasters import chain, copy, move, refusal, step, upcast, upcaster, upcasters


def test_the_json_patch_test_suite(store, shared_data):
    files = sorted((shared_data / "json-patch-tests").glob("*tests.json"))
    cases = [c for file in files for c in json.loads(file.read_text()) if not c.get("disabled")]
    assert len(cases) == 108
    for case in cases:
        if "error" in case:
            assert "step " in refusal(store, case["doc"], case["patch"])
        else:
            read = upcast(store, case["doc"], case["patch"])
            expected = reference.parse(json.dumps(case["expected"]))
            assert reference.same(reference.parse(read.data), expected), case


def test_random_steps_agree_with_a_plain_reference(store, seed):
    random = Random(seed)
    for _ in range(60):
        layout = {"indent": random.choice([None, 1]), "ensure_ascii": random.random() < 0.5}
        text = json.dumps(reference.random_value(random, 4), **layout).encode()
        steps, failing = reference.random_steps(random, text, 8)
        read = upcast(store, text, steps)
        assert reference.same(reference.parse(read.data), reference.run(text, steps)), (text, steps)
        for bad in failing[-3:]:
            assert f"from version 1, step {len(bad)} " in refusal(store, text, bad), (text, bad)


def test_what_no_step_names_keeps_its_text(store):
    kept = rb'"n" : 12345678901234567890123,"f":1.0 , "k\u0000x":"\u00e9\/" ,"d":1,"d":[ 2E+0 ],'
    read = upcast(store, b" {" + kept + b'\r\n"x":"1.5"}\n', [step("scale", "/x", digits=1)])
    assert read.data == b" {" + kept + b'\r\n"x":15}\n'
    assert (
        upcast(store, b'{"a":{ "b" : 1.10 }}', [move("/a", "/c")]).data == b'{"c":{ "b" : 1.10 }}'
    )


def test_of_a_repeated_key_the_last_counts_and_the_others_do_not_show_again(store):
    data = rb'{"a":1,"b":0,"\u0061":2}'
    assert upcast(store, data, [move("/a", "/c")]).data == b'{"b":0,"c":2}'
    assert upcast(store, data, [step("scale", "/a", digits=1)]).data == rb'{"b":0,"\u0061":20}'


def test_decimals_are_shifted_exactly(store):
    cases = [
        ('"12.50"', 2, "1250"),
        ("0.29", 2, "29"),
        ('"-0.070"', 2, "-7"),
        ('"+007"', 0, "7"),
        ('"-0.00"', 2, "0"),
        ("1.5e3", 2, "150000"),
        ("125E-2", 2, "125"),
        ("90071992547409931.01", 2, "9007199254740993101"),
        ("1250", -2, "12.50"),
        ("-5", -3, "-0.005"),
        ("null", 2, "null"),
    ]
    for before, digits, after in cases:
        read = upcast(store, before.encode(), [step("scale", "", digits=digits)])
        assert read.data.decode() == after


def test_a_step_that_a_value_does_not_fit_names_the_cause(store):
    scale = step("scale", "/v", digits=2)
    cases = [
        ("12.505", scale, "inexact"),
        (b'{"v":1e-999999999}', scale, "inexact"),
        (b'{"v":1e999999999}', scale, "exponent is too large"),
        *((text, scale, "not a decimal") for text in ("12,50", " 1", "1.", "", "NaN", "1\0", True)),
        ("yes", step("convert", "/v", to="boolean"), "not true, false"),
        ([1], step("convert", "/v", to="string"), "an array or an object"),
        (1, step("join", "/j", ["/v"]), "not a string"),
        (1, step("split", "/j", "/v", separator=","), "not a string"),
        ({}, step("remove", "/v/*"), "needs an array"),
        ({}, move("/v", "/v/w"), "into itself"),
        (1, move("/w", "/x"), "absent"),
        (1, move("/v", "/w/x", optional=True), "no object or array"),
    ]
    for value, bad, cause in cases:
        data = value if isinstance(value, bytes) else {"v": value}
        message = refusal(store, data, [step("default", "/ok", value=1), bad])
        assert f"from version 1, step 2 ({bad['op']} /v" in message or cause == "absent"
        assert cause in message


def test_a_step_that_is_badly_written_is_refused_with_its_place(store):
    cases = [
        (step("rename", "/a"), "op", "unknown operation"),
        (step("é" * 99, "/a"), "op", "unknown operation"),
        ({"path": "/a"}, "op", "is missing"),
        (step("add", "/a"), "value", "is missing"),
        (step("remove", "a"), "path", "not a JSON Pointer"),
        (step("remove", "/a", optional="yes"), "optional", "must be a boolean"),
        (step("add", "/a/*", value=1), "path", "cannot end in *"),
        (move("/a/*/x", "/b/*/x"), "from", "same arrays"),
        (copy("/a/*/x", "/b"), "from", "same arrays"),
        (step("scale", "/a", digits=1.5), "digits", "whole number"),
        (step("scale", "/a", digits=10**9), "digits", "-30 to 30"),
        (step("scale", "/a", digits=1, to="string"), "to", "not a field"),
        (step("convert", "/a", to="integer"), "to", '"number"'),
        (step("map", "/a", values=[[1]]), "values", "pairs"),
        (step("map", "/a", values={}), "values", "is empty"),
        (step("map", "/a", values=[[1, "x"], [1.0, "y"]]), "values", "twice"),
        (step("map", "/a", values=[[{}, "x"]]), "values", "an array or an object"),
        (step("join", "/a", ["/b"] * 65), "from", "1 to 64"),
        (step("split", "/a", "/b", separator=""), "separator", "is empty"),
        (step("split", None, "/b", separator=" "), "path", "is missing"),
        (step("split", "/a", "/b", separator=" ", paths=["/c"]), "paths", "together"),
    ]
    for bad, field, cause in cases:
        with refused("INVALID") as failure:
            store.apply(upcasters(upcaster(), upcaster(move("/a", "/b"), bad, version=2)))
        assert failure.field == f"upcasters[1].steps[1].{field}"
        assert cause in failure.message
        assert '("Happened" from version 2, step 2)' in failure.message
    with refused("INVALID") as failure:
        store.apply(json.dumps(chain(move("/a", "/b", at=1))).replace('"at": 1', '"path": "/c"'))
    assert "is given twice" in failure.message
    assert store.info().head == 0


def wide(count):
    return {f"k{n}": 0 for n in range(count)}


def nest_deeper():
    return [step("add", "/t", value={}), move("/a", "/t/a"), move("/t", "/a")]


RUNAWAYS = {
    "doubling": lambda: ({"a": 1}, [copy("", f"/c{n}") for n in range(60)], "outgrow"),
    "squaring": lambda: ({"a": [{}] * 100_000}, [copy("/a", "/a/*/b")], "outgrow"),
    "exponents": lambda: (
        b"[" + b"1e999," * 300_000 + b"1]",
        [step("scale", "/*", digits=0)],
        "outgrow",
    ),
    "joining": lambda: ({"a": "x" * MIB}, [step("join", "/b", ["/a"] * 64)], "outgrow"),
    "splitting": lambda: ({"a": "," * MIB}, [step("split", "/a", "/a", separator=",")], "outgrow"),
    "nesting": lambda: ({"a": 1}, nest_deeper() * 5000, "256 deep"),
    "wildcards": lambda: ([0] * 500_000, [step("scale", "/*", digits=0)] * 5000, "too long"),
    "comparing": lambda: (
        b'{"a":0' + b',"a":0' * 300_000 + b"}",
        [step("test", "", value={"a": 0})] * 5000,
        "too long",
    ),
    "opening": lambda: (
        {"a": [0] * 300_000},
        [copy("/a", "/b"), step("remove", "/b/0")] * 5000,
        "too much memory",
    ),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_steps_that_run_away_are_stopped(store, name):
    data, steps, cause = RUNAWAYS[name]()
    message = refusal(store, data, steps)
    assert cause in message
    assert "from version 1, step " in message


def test_long_arrays_wide_objects_and_large_tables_are_within_the_limits(store):
    count = 30_000
    codes = {f"c{n}": n for n in range(count)}
    data = {"items": [{"code": code} for code in codes], "unit": "g"} | wide(count)
    data["wide"] = wide(count)
    steps = [
        step("test", "/wide", value=dict(reversed(wide(count).items()))),
        step("map", "/items/*/code", values=codes),
        move("/items/*/code", "/items/*/n"),
        copy("/unit", "/items/*/unit"),
    ]
    items = [{"n": n, "unit": "g"} for n in range(count)]
    assert json.loads(upcast(store, data, steps).data) == data | {"items": items}


def test_a_payload_may_nest_as_deep_after_the_steps_as_a_written_one(store):
    store.apply(chain(*nest_deeper() * 255))
    store.append("s", [event(data={"a": 1})])
    assert store.read()[0].data == b'{"a":' * 256 + b"1" + b"}" * 256
    with refused("UPCAST_FAILED"):
        store.append("s", [event(data={"a": []})])


def test_the_examples_in_the_docs_are_true(store):
    rows = re.findall(
        r"^\| `(\{.*)` \| `(.*)` \| `(.*)` \|$", (ROOT / "docs/schemas.md").read_text(), re.M
    )
    assert len(rows) == 13
    for text, before, after in rows:
        assert upcast(store, before.encode(), [json.loads(text)]).data.decode() == after
