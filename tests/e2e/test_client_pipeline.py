"""The C client's pipeline, through tools/pipeline_appends.c."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.server import run
from harness.store import blob


def outcomes(server, count, in_flight, size, keyed=0):
    result = run("pipeline_appends", server.address, count, in_flight, size, keyed)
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


@pytest.mark.parametrize(("keyed", "ends"), [(2, ["1", "2"]), (1, ["failed", "failed"])])
def test_a_batch_is_sent_again_only_if_each_append_has_a_key(faults, keyed, ends):
    server = faults.store.server
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-sync"):
            given = pool.submit(outcomes, server, 2, 2, 1, keyed)
            faults.wait_for_held_sync()
            server.kill()
        server.start()
    assert [end for _, end in given.result()] == ends
