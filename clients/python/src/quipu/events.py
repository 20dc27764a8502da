"""Makes and reads the API's messages."""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Literal, TypeAlias

from quipu.v1.append_pb2 import StreamAppend
from quipu.v1.event_pb2 import Event, NewEvent, Personal, Query, QueryItem

Expectation: TypeAlias = int | Literal["any"]
"""The version that a stream must be at, where 0 is "no events yet"; or "any"."""

Selection: TypeAlias = str | Query | None
"""A stream's name, a query, or None for every user's event."""

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def event(
    type: str,
    data: object,
    *,
    content_type: str | None = None,
    schema_version: int | None = None,
    id: str | None = None,
    metadata: Mapping[str, str] | None = None,
    tags: Iterable[str] | None = None,
    occurred_at: datetime | None = None,
    personal: Iterable[Personal] | None = None,
) -> NewEvent:
    """An event to append. `data` goes as it is if it is bytes, and otherwise as JSON."""
    return NewEvent(
        type=type,
        data=data if isinstance(data, bytes) else _encode(data).encode(),
        content_type=content_type,
        schema_version=schema_version,
        id=id,
        metadata=metadata,
        tags=names(tags),
        occurred_at=aware(occurred_at),
        personal=personal,
    )


def payload(event: Event | NewEvent, *, parse_float: Callable[[str], Any] | None = None) -> Any:
    """An event's JSON, or None if all of it is erased or withheld.

    Whole numbers are exact. For exact fractions, pass `parse_float=Decimal`.
    """
    return json.loads(event.data, parse_float=parse_float) if event.data else None


def query(
    *,
    stream: str | None = None,
    category: str | None = None,
    types: Iterable[str] | None = None,
    tags: Iterable[str] | None = None,
) -> Query:
    """Selects the events that meet all that is given: one of `types`, and all of `tags`."""
    item = QueryItem(stream=stream, category=category, types=names(types), tags=names(tags))
    return Query(items=[item])


def any_of(first: Query, *others: Query) -> Query:
    """Selects the events that any of the queries does."""
    # A query without items selects everything, as an empty item does.
    return Query(items=[item for one in (first, *others) for item in one.items or [QueryItem()]])


def to_stream(stream: str, events: Iterable[NewEvent], *, expect: Expectation) -> StreamAppend:
    """One stream's part of an append. With no events, the stream is only checked."""
    return StreamAppend(stream=stream, events=events, **expected(expect))


def expected(expect: Expectation) -> dict[str, Any]:
    """The field of a StreamAppend that stands for `expect`."""
    return {"any_version": True} if expect == "any" else {"expected_version": expect}


def names(values: Iterable[str] | None) -> Iterable[str] | None:
    """Refuses a lone string, which would pass for a list of letters."""
    if isinstance(values, str):
        raise TypeError(f"expected a list of names, such as [{values!r}]")
    return values


def aware(time: datetime | None) -> datetime | None:
    """Refuses a time without a zone, which protobuf would take for UTC."""
    if time is not None and time.utcoffset() is None:
        raise ValueError(f"{time} has no time zone")
    return time


def selected(selection: Selection) -> dict[str, Any]:
    """The fields of a request that stand for `selection`."""
    if selection == "":
        raise ValueError("the stream's name is empty")
    return {"stream" if isinstance(selection, str) else "query": selection}
