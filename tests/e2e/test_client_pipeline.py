"""The C client's pipeline, through tools/pipeline_appends.c."""

import pytest

from harness.server import run
from harness.store import blob


def outcomes(server, count, in_flight, size):
    result = run("pipeline_appends", server.address, count, in_flight, size)
    assert result.returncode == 0, result.stderr
    return [tuple(text.split()) for text in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("count", "in_flight", "size"),
    [(5, 1, 1), (300, 64, 1), (2500, 2500, 1), (12, 12, 500_000)],
    ids=["alone", "sliding", "past-a-batch", "past-a-request"],
)
def test_each_append_gets_its_own_outcome_in_order(server, store, count, in_flight, size):
    store.append("s-3", [blob(1)])
    given = outcomes(server, count, in_flight, size)
    stored = {event.stream: str(event.position) for event in store.read()} | {"s-3": "conflict"}
    assert given == [(f"s-{number}", stored[f"s-{number}"]) for number in range(count)]


def test_a_call_that_fails_gives_the_failure_to_each_of_its_appends(server):
    server.stop()
    assert outcomes(server, 3, 3, 1) == [(f"s-{number}", "failed") for number in range(3)]
