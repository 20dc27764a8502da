"""`quipu schema test`, with no server."""

import json
import re

import pytest

from harness.command import printed
from harness.server import ROOT, run

STEPS = [
    {"op": "move", "from": "/price", "path": "/priceMinor"},
    {"op": "scale", "path": "/priceMinor", "digits": 2},
]
FIRST = {"type": "ItemAdded", "from": 1, "steps": STEPS}
SECOND = FIRST | {"from": 2, "steps": [{"op": "default", "path": "/currency", "value": "EUR"}]}
GOOD = {"type": "ItemAdded", "from": 1, "before": {"price": "1"}, "after": {"priceMinor": 100}}


@pytest.fixture
def check(tmp_path):
    """Takes fixtures as a list, which is written one a line from line 2, or as bytes."""

    def run_test(fixtures, *upcasters):
        if isinstance(fixtures, list):
            fixtures = ("[\n" + ",\n".join(map(json.dumps, fixtures)) + "\n]").encode()
        (tmp_path / "fixtures.json").write_bytes(fixtures)
        schema = json.dumps({"upcasters": upcasters or [FIRST]})
        return run("quipu", "schema", "test", "-", tmp_path / "fixtures.json", input=schema)

    return run_test


def outcome(result, status):
    (summary,) = printed(result, status)
    return summary["passed"], summary["failed"], summary["untested_versions"]


def test_the_fixtures_of_the_manual_pass_however_they_are_saved(check):
    text = re.search(r"```json\n(\[.*?)```", (ROOT / "docs/cli.md").read_text(), re.DOTALL)[1]
    for saved in [text, "\ufeff" + text.replace("\n", "\r\n\r\n")]:
        assert outcome(check(saved.encode(), FIRST, SECOND), 0) == (3, 0, 0)


def test_a_mismatch_is_shown_by_its_paths(check):
    before = {"price": "1.25", "a/b": [1, {"x": "é"}, 3], "same": {"n": 1.0, "m": 2}, "extra": True}
    after = {"same": {"m": 2, "n": 1}, "a/b": [1, {"x": "\u202e"}], "priceMinor": 1250, "k": []}
    result = check([GOOD, GOOD | {"before": before, "after": after}, GOOD | {"after": None}])
    assert outcome(result, 1) == (1, 2, 0)
    assert result.stderr.replace("quipu: ", "").splitlines() == [
        'fixture 2, on line 3: "ItemAdded" from version 1 to 2 differs from "after"',
        '  /a~1b/1/x: expected "\\u202e", got "\\u00e9"',
        "  /a~1b/2: expected nothing, got 3",
        "  /extra: expected nothing, got true",
        "  /k: expected [], got nothing",
        "  /priceMinor: expected 1250, got 125",
        'fixture 3, on line 4: "ItemAdded" from version 1 to 2 differs from "after"',
        '  the payload: expected null, got {"priceMinor":100}',
        "the schema did not pass its test",
    ]


def test_a_long_difference_is_cut(check):
    wide = {f"k{number}": "x" * 1000 for number in range(50)}
    said = check([GOOD | {"after": GOOD["after"] | wide}]).stderr
    assert (said.count("…, got nothing"), "and 30 more" in said) == (20, True)


def test_a_difference_that_cannot_be_seen_is_named(check):
    fixture = GOOD | {"before": "\u00e9", "after": "e\u0301"}
    result = check(json.dumps([fixture], ensure_ascii=False).encode(), FIRST | {"steps": []})
    assert (outcome(result, 1), "Unicode normalisation" in result.stderr) == ((0, 1, 0), True)


def test_a_refusal_passes_only_where_it_is_expected(check):
    inexact = {"before": {"price": "0.125"}}
    must_fail = {"type": "ItemAdded", "from": 1, "before": GOOD["before"], "fails": True}
    result = check([GOOD | inexact, must_fail, must_fail | inexact])
    assert outcome(result, 1) == (1, 2, 0)
    assert 'line 2: "ItemAdded" from version 1, step 2 (scale /priceMinor)' in result.stderr
    assert re.search("line 3: .* should fail, but does not", result.stderr)


def test_every_old_version_needs_a_fixture(check):
    result = check([GOOD | {"to": 2}], FIRST, SECOND)
    assert outcome(result, 1) == (1, 0, 1)
    assert '"ItemAdded" version 2 has no fixture' in result.stderr
    assert outcome(check([]), 1) == (0, 0, 1)
    only_refusal = {"type": "ItemAdded", "from": 1, "before": {}, "fails": True}
    assert outcome(check([only_refusal]), 1) == (1, 0, 1)


@pytest.mark.parametrize(
    ("fixtures", "cause"),
    [
        ([GOOD, GOOD | {"type": "ItemAded"}], 'line 3: the schema has no upcaster for "ItemAded"'),
        ([GOOD | {"from": 2}], "from version 2"),
        ([GOOD | {"to": 3}], "at most 2"),
        ([GOOD | {"to": 1}], 'above "from"'),
        ([GOOD | {"fails": True}], 'either "after" or'),
        ([GOOD | {"afterwards": 1}], 'unknown field "afterwards"'),
        ([{"type": "ItemAdded", "from": 1, "after": 1}], "before is missing"),
        (json.dumps(GOOD).encode(), "one array"),
        (b"[\n{},\n]", "line 3: invalid JSON"),
        (b"", "invalid JSON"),
        ("[]".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_fixtures_file_is_refused_with_its_cause(check, fixtures, cause):
    result = check(fixtures)
    assert printed(result, 1) == []
    assert re.search(f"fixtures.json.*{cause}", result.stderr), result.stderr


@pytest.mark.parametrize(
    ("upcaster", "cause"),
    [(SECOND | {"from": 3}, "gap"), (SECOND | {"steps": [{"op": "rename"}]}, "step")],
)
def test_a_schema_that_a_store_would_refuse_fails(check, upcaster, cause):
    result = check([GOOD], FIRST, upcaster)
    assert (printed(result, 1), cause in result.stderr) == ([], True)
