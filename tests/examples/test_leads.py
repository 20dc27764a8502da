import json
import os
import re

import pytest

from harness.server import PLAIN_BUILD, ROOT, run

pytestmark = pytest.mark.skipif(
    "typescript" not in os.environ.get("QUIPU_CLIENTS", "typescript").split(),
    reason="it needs the TypeScript client",
)


@pytest.fixture
def leads(server):
    """Starts the program, which rebuilds its views, and gives its answers to these commands."""

    def ask(*commands):
        program = PLAIN_BUILD / "examples" / "leads"
        ended = run(program, input="\n".join(commands), env={"QUIPU_SERVER": server.address})
        assert ended.returncode == 0, ended.stderr
        return [json.loads(line) for line in ended.stdout.splitlines()]

    return ask


def test_the_readme_shows_a_real_session(leads):
    readme = (ROOT / "examples" / "leads" / "README.md").read_text()
    commands, answers = zip(*re.findall(r"^> (.*)\n(.*)", readme, re.MULTILINE), strict=True)
    assert leads(*commands) == [json.loads(answer) for answer in answers]


def test_a_rebuild_finds_past_names_but_nothing_of_an_erased_lead(leads, store, server):
    leads("add 1 555-0101 Ada Byron", "rename 1 Ada King", "follow-up 1", "add 2 555-0102 Ada May")
    assert leads("search ada", "search byron") == [
        {"found": ["lead-1", "lead-2"]},
        {"found": ["lead-1"]},
    ]
    stored = b"".join(file.read_bytes() for file in server.data.rglob("*") if file.is_file())
    assert b"LeadRenamed" in stored
    assert not re.search(rb"Ada Byron|Ada King|555-0101", stored)

    store.erase("lead-1")
    by_name, by_phone, shown, renamed = leads("search ada", "search 0101", "show 1", "rename 1 Ada")
    assert (by_name, by_phone) == ({"found": ["lead-2"]}, {"found": []})
    assert shown == {"name": None, "phone": None, "status": "open", "followUps": 1}
    assert "erased" in renamed["error"]
