"""The read model: a table of orders, and the checkpoint that it stands at."""

import sqlite3
import threading
from collections.abc import Iterable
from typing import Any

import quipu

_SETUP = """
    -- A write-ahead log would keep old values. A rollback journal is gone at commit.
    PRAGMA journal_mode = DELETE;
    CREATE TABLE IF NOT EXISTS orders (
        id TEXT PRIMARY KEY, customer_id TEXT, email TEXT, sku TEXT, price_minor INTEGER,
        status TEXT, version INTEGER);
    CREATE INDEX IF NOT EXISTS orders_by_customer ON orders (customer_id);
    CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, checkpoint TEXT);
"""
_STATUSES = {"OrderPaid": "paid", "OrderCancelled": "cancelled"}


class Orders:
    """Any thread may call it."""

    def __init__(self, path: str) -> None:
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._database.row_factory = sqlite3.Row
        self._database.executescript(_SETUP)
        self._changed = threading.Condition()
        self._scrub()  # The last run may have ended between an erasure and its scrub.

    def checkpoint(self) -> str | None:
        with self._changed:
            row = self._database.execute("SELECT checkpoint FROM progress").fetchone()
        return row[0] if row else None

    def commit(self, changes: Iterable[quipu.Event | quipu.Erasure], checkpoint: str) -> None:
        """One transaction, so that after a crash no change is missed or made twice."""
        with self._changed:
            forgotten = 0
            with self._database:
                for change in changes:
                    if isinstance(change, quipu.Erasure):
                        forgotten += self._forget(change.subject)
                    else:
                        self._apply(change)
                self._database.execute("REPLACE INTO progress VALUES (1, ?)", [checkpoint])
            if forgotten:
                self._scrub()
            self._changed.notify_all()

    def find(self, order: str, min_version: int, timeout: float) -> dict[str, Any] | None:
        """The order as soon as it has that version, or as it is after `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._row(order).get("version", 0) >= min_version, timeout
            )
            return self._row(order) or None

    def _row(self, order: str) -> dict[str, Any]:
        row = self._database.execute("SELECT * FROM orders WHERE id = ?", [order]).fetchone()
        return dict(row or {})

    def _apply(self, event: quipu.Event) -> None:
        order = {"id": event.stream.removeprefix("order-"), "version": event.version}
        if event.type == "OrderPlaced":
            self._database.execute(
                "REPLACE INTO orders"
                " VALUES (:id, :customerId, :email, :sku, :priceMinor, 'placed', :version)",
                quipu.payload(event) | order,
            )
        else:
            self._database.execute(
                "UPDATE orders SET status = coalesce(:status, status), version = :version"
                " WHERE id = :id",
                order | {"status": _STATUSES.get(event.type)},
            )

    def _forget(self, customer: str) -> int:
        forget = "UPDATE orders SET email = NULL WHERE customer_id = ? AND email IS NOT NULL"
        return self._database.execute(forget, [customer]).rowcount

    def _scrub(self) -> None:
        """Rewrites the file. Even `secure_delete` leaves copies of rows that have moved."""
        self._database.execute("VACUUM")
