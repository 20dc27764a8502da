"""The ledger of examples/stock."""

import json
import os
import subprocess

import pytest

from harness.server import PATIENCE_S, PLAIN_BUILD, ROOT, environment

pytestmark = pytest.mark.skipif(
    "go" not in os.environ.get("QUIPU_CLIENTS", "go").split(), reason="it needs the Go client"
)


def run_ledger(server):
    return subprocess.run(
        [PLAIN_BUILD / "examples" / "stock", "tea"],
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        env=environment(QUIPU_SERVER=server.address),
    )


def test_the_ledger_folds_and_one_of_fifty_buyers_gets_the_last_unit(server, store):
    printed = run_ledger(server).stdout
    assert printed.splitlines() == [
        "in stock: 99",
        "as of version 2: 98",
        "50 buyers raced for the last unit: 1 got it, 49 found it sold out",
    ]
    assert printed in (ROOT / "examples" / "stock" / "README.md").read_text()
    amounts = [json.loads(each.data)["amount"] for each in store.read("stock-tea")]
    assert amounts == [100, -2, 2, -1, 0, -98, -1]


def test_a_ledger_that_exists_is_left_alone(server, store):
    run_ledger(server)
    again = run_ledger(server)
    assert (again.returncode, again.stdout) == (1, "")
    assert "no ledger yet" in again.stderr
    assert len(store.read("stock-tea")) == 7
