import json

from driver import NAMES

from harness.personal import EMAIL, policy
from harness.store import event, part, request

STEPS = [
    {"op": "move", "from": "/price", "path": "/priceMinor"},
    {"op": "scale", "path": "/priceMinor", "digits": 2},
]


def test_what_any_client_writes_every_client_reads_the_same(open_client, store):
    store.apply(
        {
            "upcasters": [{"type": "Placed", "from": 1, "steps": STEPS}],
            "personal": [policy("Placed")],
        }
    )
    clients = {name: open_client(name) for name in NAMES}
    for name, client in clients.items():
        events = [
            event("Placed", {"id": f"{subject}-{name}", "email": EMAIL, "price": "12.50"})
            for subject in ("kept", "erased")
        ]
        events.append(event(data=b"\xff\0", content_type="x/y", tags=["é"], metadata={"k": ""}))
        client.append(request(part(f"order-{name}", events, 0)))
        store.erase(f"erased-{name}")

    expected = store.read()
    placed = [json.loads(each.data) for each in expected if each.type == "Placed"]
    assert [(p["email"], p["priceMinor"]) for p in placed] == [(EMAIL, 1250), (None, 1250)] * len(
        NAMES
    )
    for client in clients.values():
        assert client.read() == expected
