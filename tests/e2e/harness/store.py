"""The generated stubs with less to type. It builds requests and raises errors, and no more."""

import json
import random
from contextlib import contextmanager

import grpc
import pytest
from grpc_status import rpc_status

from harness.server import PATIENCE_S, connect
from quipu.v1 import (
    admin_pb2,
    admin_pb2_grpc,
    event_store_pb2,
    event_store_pb2_grpc,
    privacy_pb2,
    privacy_pb2_grpc,
    schemas_pb2,
    schemas_pb2_grpc,
)
from quipu.v1.append_pb2 import AppendCondition, AppendRequest, StreamAppend
from quipu.v1.event_pb2 import NewEvent, Query
from quipu.v1.failure_pb2 import Failure, Reason

ANY = "any"
MIB = 1024 * 1024
CODES = {
    "INVALID": "INVALID_ARGUMENT",
    "VERSION_CONFLICT": "ABORTED",
    "CONDITION_FAILED": "ABORTED",
    "KEY_REUSED": "ALREADY_EXISTS",
    "HISTORY_CHANGED": "FAILED_PRECONDITION",
    "BEYOND_HEAD": "OUT_OF_RANGE",
    "OVERLOADED": "RESOURCE_EXHAUSTED",
    "UNAVAILABLE": "UNAVAILABLE",
    "OUTCOME_UNKNOWN": "UNKNOWN",
    "DAMAGED": "DATA_LOSS",
    "SYSTEM": "INTERNAL",
    "NOT_FOUND": "NOT_FOUND",
    "GROUP_DIFFERS": "FAILED_PRECONDITION",
    "GROUP_RESET": "ABORTED",
    "UNKNOWN_METHOD": "UNIMPLEMENTED",
    "SUBJECT_ERASED": "FAILED_PRECONDITION",
    "POLICY_UNMET": "INVALID_ARGUMENT",
    "REPLACE_NEEDED": "FAILED_PRECONDITION",
    "STORED_IN_CLEAR": "FAILED_PRECONDITION",
    "UPCAST_FAILED": "FAILED_PRECONDITION",
    "SNAPSHOT_STALE": "FAILED_PRECONDITION",
    "UNAUTHENTICATED": "UNAUTHENTICATED",
    "FORBIDDEN": "PERMISSION_DENIED",
    "DISK_FULL": "RESOURCE_EXHAUSTED",
}


def event(type="Happened", data=b"{}", **fields):
    """`data` is bytes, or a value to write as JSON."""
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return NewEvent(type=type, data=data, **fields)


def blob(size, **fields):
    return event(data=bytes(size), content_type="application/octet-stream", **fields)


def noise(size, seed=None, **fields):
    """A blob that takes its full size on disk."""
    data = random.Random(seed).randbytes(size)
    return event(data=data, content_type="application/octet-stream", **fields)


def part(stream, events, expect=ANY):
    expectation = {"any_version": True} if expect == ANY else {"expected_version": expect}
    return StreamAppend(stream=stream, events=events, **expectation)


def request(*parts, key="", condition=None):
    return AppendRequest(streams=parts, idempotency_key=key, condition=condition)


def query(*items, **item):
    """Of the items given as dicts, or of the one given as keywords."""
    return Query(items=[item] if item else items)


def unless(matching, after=0):
    return AppendCondition(query=matching, after_position=after)


def reason_of(failure):
    return Reason.Name(failure.reason).removeprefix("REASON_")


def reasons(results):
    """Of a batch, with "OK" for each success."""
    return [reason_of(r.failure) if r.HasField("failure") else "OK" for r in results]


def positions(events):
    return [event.position for event in events]


class Refused(Exception):
    """An error of the server's own, which has a `Failure`. Others stay `grpc.RpcError`."""

    def __init__(self, code, failure):
        super().__init__(f"{code.name}: {failure}")
        self.code = code
        self.failure = failure
        self.reason = reason_of(failure)


class Conflict(Refused):
    @property
    def actual(self):
        return self.failure.actual_version


@contextmanager
def typed_errors():
    try:
        yield
    except grpc.RpcError as error:
        status = rpc_status.from_call(error)
        if status is None:
            raise
        failure = Failure()
        (detail,) = status.details
        assert detail.Unpack(failure)
        assert failure.code == status.code
        assert failure.message
        kind = Conflict if error.code() == grpc.StatusCode.ABORTED else Refused
        raise kind(error.code(), failure) from None


@contextmanager
def refused(reason):
    """Expects an error for this reason. Afterwards, what it gave has the fields of the Failure."""
    failure = Failure()
    with pytest.raises(Refused) as raised:
        yield failure
    assert (raised.value.reason, raised.value.code.name) == (reason, CODES[reason]), raised.value
    failure.CopyFrom(raised.value.failure)


def outcome(future):
    """The answer to `Store.begin`, or the reason it was refused."""
    try:
        with typed_errors():
            return future.result()
    except Refused as error:
        return error.reason


class Responses:
    """The responses of a Read or a Subscribe. Dropping it cancels the call."""

    def __init__(self, call):
        self.call = call
        self.last = None

    def __iter__(self):
        return self

    def __next__(self):
        with typed_errors():
            self.last = next(self.call)
        return self.last

    def take(self, count):
        """The events of the next responses, until there are at least `count`."""
        events = []
        while len(events) < count:
            events += next(self).events
        return events

    def until(self, position):
        """The events of a subscription's next responses, until one has reached `position`."""
        events = list(next(self).events)
        while self.last.position < position:
            events += next(self).events
        return events

    def cancel(self):
        self.call.cancel()


def last_of(responses, field):
    """The last of a job's responses, which must be the only one with `field`."""
    *progress, last = responses
    assert [r for r in (*progress, last) if r.HasField(field)] == [last]
    return last


class Store:
    """Follows `server` through its restarts, unless it is given a channel of its own."""

    def __init__(self, server, channel=None):
        self.server = server
        self._channel = channel

    @property
    def channel(self):
        return self._channel or self.server.channel

    @property
    def stub(self):
        return event_store_pb2_grpc.EventStoreStub(self.channel)

    def append(self, stream, events, expect=ANY, **options):
        return self.send(request(part(stream, events, expect), **options))

    def send(self, append):
        with typed_errors():
            return self.stub.Append(append, timeout=PATIENCE_S)

    def begin(self, append):
        """Sends without waiting. See `outcome`."""
        return self.stub.Append.future(append, timeout=PATIENCE_S)

    def call(self, method, message):
        """Sends any bytes to any method, and returns the bytes of its responses."""
        with typed_errors():
            return list(self.channel.unary_stream(method)(message, timeout=PATIENCE_S))

    def batch(self, appends, **fields):
        batch = event_store_pb2.AppendBatchRequest(appends=appends, **fields)
        with typed_errors():
            return self.stub.AppendBatch(batch, timeout=PATIENCE_S).results

    def read_responses(self, stream="", **fields):
        read = event_store_pb2.ReadRequest(stream=stream, **fields)
        return Responses(self.stub.Read(read, timeout=PATIENCE_S))

    def read(self, stream="", **fields):
        return [e for response in self.read_responses(stream, **fields) for e in response.events]

    def subscribe(self, stream="", **fields):
        subscribe = event_store_pb2.SubscribeRequest(stream=stream, **fields)
        return Responses(self.stub.Subscribe(subscribe, timeout=4 * PATIENCE_S))

    def list_streams(self, **fields):
        page = event_store_pb2.ListStreamsRequest(**fields)
        with typed_errors():
            return self.stub.ListStreams(page, timeout=PATIENCE_S)

    def on_new_connection(self, **options):
        return Store(self.server, connect(self.server.address, **options))

    def info(self):
        admin = admin_pb2_grpc.AdminStub(self.channel)
        with typed_errors():
            return admin.Info(admin_pb2.InfoRequest(), timeout=PATIENCE_S)

    def begin_backup(self):
        admin = admin_pb2_grpc.AdminStub(self.channel)
        return Responses(admin.Backup(admin_pb2.BackupRequest(), timeout=PATIENCE_S))

    def backup(self):
        """Gives the last response."""
        return last_of(self.begin_backup(), "generation")

    def begin_verify(self, **fields):
        admin = admin_pb2_grpc.AdminStub(self.channel)
        return Responses(admin.Verify(admin_pb2.VerifyRequest(**fields), timeout=PATIENCE_S))

    def verify(self, **fields):
        """Gives the result of a check that finds nothing."""
        return last_of(self.begin_verify(**fields), "result").result

    def erase(self, subject, **fields):
        privacy = privacy_pb2_grpc.PrivacyStub(self.channel)
        erase = privacy_pb2.EraseRequest(subject=subject, **fields)
        with typed_errors():
            return privacy.Erase(erase, timeout=PATIENCE_S)

    def export_subject(self, subject, **fields):
        """All the responses, merged into one."""
        privacy = privacy_pb2_grpc.PrivacyStub(self.channel)
        export = privacy_pb2.ExportSubjectRequest(subject=subject, **fields)
        merged = privacy_pb2.ExportSubjectResponse()
        for response in Responses(privacy.ExportSubject(export, timeout=PATIENCE_S)):
            merged.MergeFrom(response)
        return merged

    def apply(self, document, **fields):
        """`document` is text, or a value to write as JSON. Gives the result."""
        schemas = schemas_pb2_grpc.SchemasStub(self.channel)
        document = document if isinstance(document, str) else json.dumps(document)
        apply = schemas_pb2.ApplyRequest(document=document, **fields)
        return last_of(Responses(schemas.Apply(apply, timeout=PATIENCE_S)), "result").result

    def schemas(self):
        schemas = schemas_pb2_grpc.SchemasStub(self.channel)
        with typed_errors():
            return schemas.List(schemas_pb2.ListRequest(), timeout=PATIENCE_S)
