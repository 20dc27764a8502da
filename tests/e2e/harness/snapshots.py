"""Loads and saves as an application does. Its state is the payloads, joined."""

from dataclasses import dataclass

from harness.server import PATIENCE_S
from harness.store import typed_errors
from quipu.v1.snapshot_pb2 import DropSnapshotsRequest, SaveSnapshotRequest

KIND = "joined/1"


@dataclass
class Fold:
    stream: str
    token: str
    start: int  # the version of the snapshot that it began with, or 0
    version: int
    state: bytes


def load(store, stream, kind=KIND, **fields):
    first, *later = responses = list(store.read_responses(stream, snapshot_kind=kind, **fields))
    assert not any(response.HasField("snapshot") for response in later)
    assert {response.snapshot_token for response in responses} == {first.snapshot_token}
    events = [e for response in responses for e in response.events]
    start = first.snapshot.version
    assert [e.version for e in events] == list(range(start + 1, start + 1 + len(events)))
    state = first.snapshot.data + b"".join(e.data for e in events)
    return Fold(stream, first.snapshot_token, start, start + len(events), state)


def replay(store, stream, **fields):
    return b"".join(e.data for e in store.read(stream, **fields))


def save(store, fold, kind=KIND, **changes):
    """True if it was kept."""
    fields = {"stream": fold.stream, "version": fold.version, "data": fold.state}
    request = SaveSnapshotRequest(kind=kind, **fields | {"snapshot_token": fold.token} | changes)
    with typed_errors():
        return store.stub.SaveSnapshot(request, timeout=PATIENCE_S).kept


def take(store, stream, kind=KIND, **fields):
    return save(store, load(store, stream, kind, **fields), kind)


def start_of(store, stream, kind=KIND, **fields):
    """Where a load starts. It must give what a replay does."""
    fold = load(store, stream, kind, **fields)
    assert fold.state == replay(store, stream, **fields)
    return fold.start


def drop(store, kind=KIND, stream=""):
    request = DropSnapshotsRequest(kind=kind, stream=stream)
    with typed_errors():
        return store.stub.DropSnapshots(request, timeout=PATIENCE_S).dropped
