"""Keeps a SQLite table of orders up to date, and serves its rows over HTTP."""

import argparse
import json
import signal
import sys
import threading
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from model import Orders

import quipu

MAX_TIMEOUT_MS = 600_000


def project(store: quipu.Client, orders: Orders, stop: quipu.Stop) -> None:
    changes: list[quipu.Event | quipu.Erasure] = []
    committed = orders.checkpoint()
    for item in store.subscribe(
        quipu.query(category="order"),
        after_checkpoint=committed,
        max_versions={"OrderPlaced": 2},
        stop=stop,
    ):
        if not isinstance(item, quipu.Checkpoint):
            changes.append(item)
        elif item.value != committed and not item.append_continues:
            orders.commit(changes, item.value)
            changes, committed = [], item.value


class Handler(BaseHTTPRequestHandler):
    def __init__(self, orders: Orders, *arguments: Any) -> None:
        self._orders = orders
        super().__init__(*arguments)

    def do_GET(self) -> None:
        status, answer = self._look_up()
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _look_up(self) -> tuple[HTTPStatus, dict[str, Any]]:
        url = urlsplit(self.path)
        if not url.path.startswith("/orders/"):
            return HTTPStatus.NOT_FOUND, {"error": "the only path is /orders/ID"}
        parameters = dict(parse_qsl(url.query))
        try:
            min_version = int(parameters.get("minVersion", 0))
            timeout_ms = int(parameters.get("timeoutMs", 5000))
        except ValueError:
            return HTTPStatus.BAD_REQUEST, {"error": "minVersion and timeoutMs are whole numbers"}
        if not 0 <= timeout_ms <= MAX_TIMEOUT_MS:
            return HTTPStatus.BAD_REQUEST, {"error": f"timeoutMs is 0 to {MAX_TIMEOUT_MS}"}

        order = unquote(url.path.removeprefix("/orders/"))
        row = self._orders.find(order, min_version, timeout_ms / 1000)
        if row is None:
            return HTTPStatus.NOT_FOUND, {"error": "there is no such order"}
        if row["version"] < min_version:
            return HTTPStatus.GATEWAY_TIMEOUT, {"error": f"it is still at version {row['version']}"}
        return HTTPStatus.OK, row


def address(text: str) -> tuple[str, int]:
    host, port = text.rsplit(":", 1)
    return host, int(port)


def main() -> None:
    parser = argparse.ArgumentParser(prog="orders-projector", description=__doc__)
    parser.add_argument("database", metavar="DATABASE")
    parser.add_argument("listen", metavar="HOST:PORT", type=address)
    arguments = parser.parse_args()

    stop = quipu.Stop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    orders = Orders(arguments.database)
    web = ThreadingHTTPServer(arguments.listen, partial(Handler, orders))
    threading.Thread(target=web.serve_forever, daemon=True).start()
    print(f"listening on {arguments.listen[0]}:{web.server_port}", flush=True)
    try:
        with quipu.Client() as store:
            project(store, orders, stop)
    except quipu.HistoryChangedError as error:
        sys.exit(f"{error}\nDelete {arguments.database} to rebuild it.")


if __name__ == "__main__":
    main()
