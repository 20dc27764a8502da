"""The project's Markdown pages, and their fenced blocks."""

import re
import subprocess

from harness.server import ROOT

FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


def pages():
    """Their paths from the root, committed or not."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"]
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


def blocks(page):
    return FENCED.findall((ROOT / page).read_text())


def block(page, words):
    """The one block of `page` that has `words` in it."""
    found = [each for each in blocks(page) if words in each]
    assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
    return found[0]


def prose(page):
    return FENCED.sub("", (ROOT / page).read_text())
