"""The four services of examples/orders, on one store."""

import json
import os
import sqlite3
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from harness.personal import EMAIL
from harness.server import PATIENCE_S, PLAIN_BUILD, ROOT, environment, wait_until

ALL_CLIENTS = {"go", "java", "python", "typescript"}
pytestmark = pytest.mark.skipif(
    set(os.environ.get("QUIPU_CLIENTS", " ".join(ALL_CLIENTS)).split()) != ALL_CLIENTS,
    reason="it needs all four clients",
)
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Service:
    def __init__(self, server, name, *arguments):
        self._process = subprocess.Popen(
            [PLAIN_BUILD / "examples" / name, *arguments],
            stdout=subprocess.PIPE,
            text=True,
            env=environment(QUIPU_SERVER=server.address),
        )
        self.first_line = self._process.stdout.readline().strip()

    def ask(self, path, body=None, **headers):
        """A GET, or with a body a POST. Gives the status and the JSON of the answer."""
        address = self.first_line.removeprefix("listening on ")
        data = None if body is None else json.dumps(body).encode()
        asking = urllib.request.Request(f"http://{address}{path}", data, headers)
        try:
            with WITHOUT_PROXY.open(asking, timeout=PATIENCE_S) as answer:
                return answer.status, json.load(answer)
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, json.load(refusal)

    def stop(self):
        self._process.terminate()
        try:
            self._process.communicate(timeout=PATIENCE_S)
        finally:
            self._process.kill()


@pytest.fixture
def start(server, store):
    store.apply((ROOT / "examples" / "orders" / "schema.json").read_text())
    with ExitStack() as cleanup:

        def start_service(*command):
            service = Service(server, *command)
            cleanup.callback(service.stop)
            return service

        yield start_service


@pytest.fixture
def orders(start):
    return start("orders-service", "127.0.0.1:0")


def place(orders, order, customer="c-1", email=EMAIL):
    body = {"customerId": customer, "email": email, "sku": "tea", "price": "12.50"}
    return orders.ask(f"/orders/{order}/place", body)


def rows(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT * FROM orders ORDER BY id").fetchall()


def test_payment_races_cancellation_and_the_loser_is_told_to_refund(orders, store):
    with ThreadPoolExecutor(2) as pool:
        for order in range(20):
            assert place(orders, order) == (200, {"outcome": "placed", "version": 1})
            paths = [f"/orders/{order}/pay", f"/orders/{order}/cancel"]
            answers = pool.map(orders.ask, paths, [{"paymentId": "p"}, {}])
            outcomes = [answer["outcome"] for _, answer in answers]
            _, decisive = store.read(f"order-{order}")
            assert (outcomes, decisive.type) in [
                (["paid", "refund"], "OrderPaid"),
                (["refund", "cancelled"], "OrderCancelled"),
            ]


def test_a_repeated_command_gets_its_first_answer(orders):
    place(orders, 1)
    for _ in range(2):
        answer = orders.ask("/orders/1/pay", {"paymentId": "p"}, **{"Idempotency-Key": "pay-1"})
        assert answer == (200, {"outcome": "paid", "version": 2})


def test_the_read_model_has_a_callers_writes_forgets_and_rebuilds(start, orders, store, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    database = folder / "orders.db"
    projector = start("orders-projector", database, "127.0.0.1:0")
    for order in range(10):
        place(orders, order, f"c-{order}", EMAIL if order == 1 else "other@example.com")
        version = orders.ask(f"/orders/{order}/pay", {"paymentId": "p"})[1]["version"]
        status, row = projector.ask(f"/orders/{order}?minVersion={version}")
        assert (status, row["status"], row["price_minor"]) == (200, "paid", 1250)
    assert projector.ask("/orders/1?minVersion=3&timeoutMs=50")[0] == 504

    assert projector.ask("/orders/1")[1]["email"] == EMAIL
    store.erase("c-1")
    wait_until(lambda: projector.ask("/orders/1")[1]["email"] is None)
    wait_until(lambda: not any(EMAIL.encode() in file.read_bytes() for file in folder.iterdir()))
    projector.stop()

    rebuilt = tmp_path / "rebuilt.db"
    assert start("orders-projector", rebuilt, "127.0.0.1:0").ask("/orders/9?minVersion=2")[0] == 200
    assert rows(rebuilt) == rows(database)


def test_a_mail_is_sent_once_through_restarts_and_a_rebuild(
    start, orders, server, groups, tmp_path
):
    outbox = tmp_path / "outbox"
    for order in range(3):
        mailer = start("orders-mailer", outbox)
        place(orders, order)
        wait_until(lambda: [group.lag_events for group in groups.list()] == [0])
        mailer.stop()
        server.restart()
        projector = start("orders-projector", tmp_path / f"{order}.db", "127.0.0.1:0")
        assert projector.ask(f"/orders/{order}?minVersion=1")[0] == 200
        projector.stop()
    mails = [json.loads(line) for line in outbox.read_text().splitlines()]
    assert mails == [{"order": str(order), "to": EMAIL} for order in range(3)]


def test_the_java_reader_gets_the_upcast_price(start, orders, store):
    place(orders, 7)
    assert store.read("order-7", raw=True)[0].schema_version == 1
    printed = json.loads(start("orders-reader", "7").first_line)
    assert printed == {"sku": "tea", "priceMinor": 1250, "currency": "EUR"}
