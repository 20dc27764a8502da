"""Speaks the protocol of README.md to a client's driver."""

import itertools
import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager

import pytest
from google.protobuf import json_format
from google.protobuf.message import Message

from harness.server import PATIENCE_S, PLAIN_BUILD, environment
from quipu.v1.append_pb2 import AppendResponse
from quipu.v1.event_pb2 import Erasure, Event

LANGUAGES = os.environ.get("QUIPU_CLIENTS", "python typescript go java").split()
NAMES = LANGUAGES + ["python-asyncio"] * ("python" in LANGUAGES)


class Failed(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.error = error


@contextmanager
def failing(reason):
    """Expects an error for this reason. Afterwards, what it gave has the error's fields."""
    error = {}
    with pytest.raises(Failed) as raised:
        yield error
    error |= raised.value.error
    assert error.get("reason", "") == reason, error
    assert error["message"]


def parse(value, kind):
    return json_format.ParseDict(value, kind())


def delivered(item):
    """An item of a subscription or a group, as an Event or an Erasure."""
    return parse(item["event"], Event) if "event" in item else parse(item["erasure"], Erasure)


class Operation:
    def __init__(self, driver, number):
        self._driver = driver
        self.number = number
        self.replies = queue.SimpleQueue()
        self.items = []

    def _next(self):
        reply = self.replies.get(timeout=PATIENCE_S)
        if "error" in reply:
            raise Failed(reply["error"])
        if "item" in reply:
            self.items.append(reply["item"])
        return reply

    def take(self, count=1):
        """The next `count` items."""
        return [self._next()["item"] for _ in range(count)]

    def take_delivered(self, count=1):
        return [delivered(item) for item in self.take(count)]

    def result(self, kind=None):
        while "done" not in (reply := self._next()):
            pass
        return parse(reply["done"], kind) if kind else reply["done"]

    def cancel(self):
        self._driver.call("cancel", target=self.number)
        self.result()


class Driver:
    def __init__(self, name, address, flags=()):
        self._numbers = itertools.count(1)
        self._operations = {}
        self._process = subprocess.Popen(
            [PLAIN_BUILD / "clients" / name / "driver", address, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment(),
        )
        threading.Thread(target=self._route_replies, daemon=True).start()

    def _route_replies(self):
        for line in self._process.stdout:
            reply = json.loads(line)
            self._operations[reply["id"]].replies.put(reply)
        for operation in list(self._operations.values()):
            operation.replies.put({"error": {"reason": "GONE", "message": "the driver ended"}})

    def start(self, op, request=None, **arguments):
        """`request` is a message, or its JSON form."""
        operation = Operation(self, next(self._numbers))
        self._operations[operation.number] = operation
        if isinstance(request, Message):
            request = json_format.MessageToDict(request)
        line = {"id": operation.number, "op": op, "request": request or {}, **arguments}
        print(json.dumps(line), file=self._process.stdin, flush=True)
        return operation

    def call(self, op, request=None, **arguments):
        return self.start(op, request, **arguments).result()

    def collect(self, op, kind, request=None, **arguments):
        operation = self.start(op, request, **arguments)
        operation.result()
        return [parse(item, kind) for item in operation.items]

    def append(self, request):
        return self.start("append", request).result(AppendResponse)

    def read(self, **request):
        return self.collect("read", Event, request)

    def close(self):
        self._process.stdin.close()
        try:
            assert self._process.wait(timeout=PATIENCE_S / 2) == 0
        finally:
            self._process.kill()
