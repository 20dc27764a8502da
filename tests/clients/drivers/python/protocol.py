"""What both drivers share: the lines of ../../README.md, as the client's arguments and results."""

import argparse
import json
import sys
import threading
import traceback
from datetime import UTC
from typing import Any, TypeVar

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

import quipu
from quipu.v1 import admin_pb2, event_store_pb2, groups_pb2, privacy_pb2, schemas_pb2, snapshot_pb2
from quipu.v1.append_pb2 import AppendRequest

M = TypeVar("M", bound=Message)
Json = dict[str, Any]

# The operations that are one method with one result: its name, its request, and for a plain
# number the field that it stands for.
CALLS: dict[str, tuple[str, type[Message], str]] = {
    "erase": ("erase", privacy_pb2.EraseRequest, ""),
    "applySchema": ("apply_schema", schemas_pb2.ApplyRequest, ""),
    "listSchema": ("list_schema", schemas_pb2.ListRequest, ""),
    "info": ("info", admin_pb2.InfoRequest, ""),
    "dropSnapshots": ("drop_snapshots", snapshot_pb2.DropSnapshotsRequest, "dropped"),
    "resetGroup": ("reset_group", groups_pb2.ResetGroupRequest, "position"),
    "releaseParked": ("release_parked", groups_pb2.ReleaseParkedRequest, "released"),
    "deleteGroup": ("delete_group", groups_pb2.DeleteGroupRequest, ""),
    "backup": ("backup", admin_pb2.BackupRequest, ""),
    "verify": ("verify", admin_pb2.VerifyRequest, ""),
}

_output = threading.Lock()


class RejectedError(Exception):
    pass


class PlannedError(Exception):
    pass


def connecting() -> Json:
    parser = argparse.ArgumentParser()
    parser.add_argument("address")
    parser.add_argument("--ca")
    parser.add_argument("--token")
    flags = parser.parse_args()
    tls = quipu.Tls(ca=flags.ca) if flags.ca else None
    return {"address": flags.address, "tls": tls, "token": flags.token}


class Operation:
    def __init__(self, line: str) -> None:
        self.fields: Json = json.loads(line)
        self.id: int = self.fields["id"]
        self.op: str = self.fields["op"]
        self.stop = quipu.Stop()

    def arguments(self, kind: type[Message]) -> Json:
        """The request's fields, as the client's methods name and type them."""
        arguments: Json = {}
        for field, value in self._request(kind).ListFields():
            if field.name.endswith("_ms"):
                arguments[field.name.removesuffix("_ms")] = value / 1000
            else:
                is_time = isinstance(value, Timestamp)
                arguments[field.name] = value.ToDatetime(UTC) if is_time else value
        return arguments

    def selecting(self, kind: type[Message]) -> Json:
        arguments = self.arguments(kind)
        stream, query = arguments.pop("stream", None), arguments.pop("query", None)
        return arguments | {"selection": stream or query}

    def appending(self) -> Json:
        request = self._request(AppendRequest)
        condition = request.condition if request.HasField("condition") else None
        return {"parts": request.streams, "key": request.idempotency_key, "condition": condition}

    def items(self, client: quipu.Client | quipu.aio.Client) -> quipu.Items[Any] | None:
        match self.op:
            case "read":
                return client.read(**self.selecting(event_store_pb2.ReadRequest))
            case "subscribe":
                arguments = self.selecting(event_store_pb2.SubscribeRequest)
                return client.subscribe(**arguments, stop=self.stop)
            case "listStreams":
                return client.list_streams(self.fields.get("prefix", ""))
            case "exportSubject":
                return client.export_subject(self.fields["subject"])
            case "listGroups":
                return client.list_groups()
        return None

    def give(self, item: Message | quipu.Checkpoint) -> None:
        if self.op == "subscribe" and isinstance(item, quipu.Event):
            self._reply(item={"event": MessageToDict(item)})
        elif self.op in ("subscribe", "consume") and isinstance(item, quipu.Erasure):
            self._reply(item={"erasure": MessageToDict(item)})
        elif not isinstance(item, quipu.Checkpoint | quipu.Erasure):
            self._reply(item=MessageToDict(item))

    def consuming(self) -> Json:
        def handle(delivery: quipu.Delivery) -> None:
            event = MessageToDict(delivery.event)
            self._reply(item={"event": event, "redelivered": delivery.redelivered})
            if delivery.event.type == self.fields.get("fail"):
                raise PlannedError

        handlers = {"handler": handle, "on_erasure": self.give, "stop": self.stop}
        return self.selecting(groups_pb2.Join) | handlers

    def done(self, result: object) -> None:
        if isinstance(result, Message):
            result = MessageToDict(result)
        elif isinstance(result, int):
            result = {CALLS[self.op][2]: str(result)}
        self._reply(done=result or {})

    def failed(self, error: Exception) -> None:
        facts = {"reason": "REJECTED", "message": str(error)}
        if isinstance(error, quipu.QuipuError):
            facts["reason"] = error.reason or ""
        elif not isinstance(error, RejectedError):
            facts = {"reason": "BUG", "message": traceback.format_exc()}
        match error:
            case quipu.InvalidError():
                facts["field"] = error.field
            case quipu.VersionConflictError():
                facts |= {
                    "actualVersion": str(error.actual),
                    "expectedVersion": str(error.expected),
                }
            case quipu.ConditionFailedError():
                facts["position"] = str(error.position)
        self._reply(error=facts)

    def _request(self, kind: type[M]) -> M:
        return ParseDict(self.fields.get("request", {}), kind())

    def _reply(self, **reply: object) -> None:
        line = json.dumps({"id": self.id, **reply}) + "\n"
        with _output:
            sys.stdout.write(line)
            sys.stdout.flush()


class Ledger:
    """The command of `execute`."""

    def __init__(self, fields: Json) -> None:
        self._amount = int(fields["amount"])
        self._decided = False
        self._folded = 0
        snapshots = None
        if kind := fields.get("snapshotKind"):
            every = int(fields["snapshotEvery"])
            snapshots = quipu.Snapshots(kind, lambda total: b"%d" % total, int, every)
        self.arguments: Json = {
            "stream": fields["stream"],
            "aggregate": quipu.Aggregate(int, self._evolve, snapshots),
            "decide": self._decide,
            "command_id": fields.get("commandId"),
        }

    def result(self, done: quipu.Executed) -> Json:
        return {"version": str(done.version), "duplicate": done.duplicate, "folded": self._folded}

    def _evolve(self, total: int, event: quipu.Event) -> int:
        self._folded += not self._decided
        return total + int(quipu.payload(event)["amount"])

    def _decide(self, total: int) -> list[quipu.NewEvent]:
        self._decided = True
        if total + self._amount < 0:
            raise RejectedError(f"there are only {total}")
        return [quipu.event("Moved", {"amount": self._amount})] if self._amount else []
