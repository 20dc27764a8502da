"""The client of the Quipu event store: `Client` blocks, and `aio.Client` is for asyncio."""

from quipu import aio
from quipu._blocking import Client
from quipu._core.commands import Aggregate, Executed, Loaded, Snapshots
from quipu._core.feed import Stop
from quipu._core.member import Delivery, Park
from quipu._core.reading import Items, Reading
from quipu._core.subscription import Checkpoint
from quipu._core.target import Tls
from quipu.errors import (
    AccessError,
    ClosedError,
    ConditionFailedError,
    ConflictError,
    HistoryChangedError,
    InvalidError,
    KeyReusedError,
    NotFoundError,
    OutcomeUnknownError,
    QuipuError,
    SubjectErasedError,
    UnavailableError,
    UpcastError,
    VersionConflictError,
)
from quipu.events import Expectation, Selection, any_of, event, payload, query, to_stream
from quipu.v1.append_pb2 import AppendCondition, AppendResponse
from quipu.v1.event_pb2 import Erasure, Event, NewEvent, Personal, Query
from quipu.v1.groups_pb2 import GroupStart

__all__ = [
    "AccessError",
    "Aggregate",
    "AppendCondition",
    "AppendResponse",
    "Checkpoint",
    "Client",
    "ClosedError",
    "ConditionFailedError",
    "ConflictError",
    "Delivery",
    "Erasure",
    "Event",
    "Executed",
    "Expectation",
    "GroupStart",
    "HistoryChangedError",
    "InvalidError",
    "Items",
    "KeyReusedError",
    "Loaded",
    "NewEvent",
    "NotFoundError",
    "OutcomeUnknownError",
    "Park",
    "Personal",
    "Query",
    "QuipuError",
    "Reading",
    "Selection",
    "Snapshots",
    "Stop",
    "SubjectErasedError",
    "Tls",
    "UnavailableError",
    "UpcastError",
    "VersionConflictError",
    "aio",
    "any_of",
    "event",
    "payload",
    "query",
    "to_stream",
]
