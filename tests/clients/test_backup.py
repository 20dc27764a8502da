import pytest
from driver import failing, parse

from harness.store import Store, event
from quipu.v1.admin_pb2 import Generation, VerifyResult


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--backup-dir", tmp_path / "backups")


def test_a_store_is_backed_up_and_verified(client, store, start_server):
    store.append("cart-1", [event()] * 3)
    generation = parse(client.call("backup"), Generation)
    assert (generation.number, generation.head) == (1, 3)
    noted = {"checkpoint": generation.checkpoint}
    assert parse(client.call("verify", noted), VerifyResult).checkpoint == store.info().checkpoint

    other = Store(start_server())
    other.append("cart-1", [event()] * 3)
    with failing("HISTORY_CHANGED"):
        client.call("verify", {"checkpoint": other.info().checkpoint})
