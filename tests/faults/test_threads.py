"""The mixed load at full speed, under ThreadSanitizer."""

import os

import pytest

from mixed_load import MixedLoad


@pytest.mark.skipif("TSAN_OPTIONS" not in os.environ, reason="`scripts/test threads` runs it")
def test_a_mixed_load_has_no_races(start_server, tokens, pytestconfig):
    with MixedLoad(start_server, tokens, "--memory", "256MiB") as load:
        for _ in range(200 if pytestconfig.getoption("long") else 20):
            load.run_round()
    assert "ThreadSanitizer" not in load.server.output, load.server.output
