import random
from collections import Counter

import pytest

pytest.register_assert_rewrite("rig")

from rig.machine import Machine  # noqa: E402


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.switch_off()


@pytest.fixture
def rng(request, seed):
    print(f"Seed {seed}. To run it again:")
    print(f"  PYTEST_ADDOPTS='-k {request.node.name}' scripts/test faults --long")
    return random.Random(f"{request.node.originalname} {seed}")


@pytest.fixture
def tally(record_property):
    """tally("power cuts") counts one, for the summary."""
    return lambda what, count=1: record_property("tally", (what, count))


def pytest_terminal_summary(terminalreporter):
    totals = Counter()
    for report in terminalreporter.getreports("passed"):
        for what, count in (value for name, value in report.user_properties if name == "tally"):
            totals[what] += count
    for what, count in sorted(totals.items()):
        terminalreporter.write_line(f"{count:8,} {what}")
