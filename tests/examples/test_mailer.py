import json
import os
import subprocess

import pytest

from harness.personal import EMAIL
from harness.server import PATIENCE_S, PLAIN_BUILD, ROOT, environment, wait_until
from harness.store import event, query

pytestmark = pytest.mark.skipif(
    "typescript" not in os.environ.get("QUIPU_CLIENTS", "typescript").split(),
    reason="it needs the TypeScript client",
)


def test_no_mail_goes_to_an_erased_customer_or_twice_after_a_death(server, store, groups, tmp_path):
    store.apply((ROOT / "examples" / "orders" / "schema.json").read_text())
    for order in range(3):
        placed = {"customerId": f"c-{order}", "email": EMAIL, "sku": "tea", "price": "12.50"}
        store.append(f"order-{order}", [event("OrderPlaced", placed)])
    store.erase("c-1")

    # A member that sends the first mail, and dies before it acknowledges anything.
    member = groups.join("mailer", query=query(category="order", types=["OrderPlaced"]))
    member.take(3)
    member.cancel()
    outbox = tmp_path / "outbox"
    outbox.write_text(json.dumps({"order": "0", "to": EMAIL}, separators=(",", ":")) + "\n")

    command = [PLAIN_BUILD / "examples" / "orders-mailer", outbox]
    with subprocess.Popen(command, env=environment(QUIPU_SERVER=server.address)) as mailer:
        try:
            wait_until(lambda: [group.lag_events for group in groups.list()] == [0])
        finally:
            mailer.terminate()
        assert mailer.wait(timeout=PATIENCE_S) == 0
    assert [json.loads(line)["order"] for line in outbox.read_text().splitlines()] == ["0", "2"]
