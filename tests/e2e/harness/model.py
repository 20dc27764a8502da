"""The contract as a list in memory, written for plainness alone."""

from quipu.v1.append_pb2 import AppendResponse
from quipu.v1.event_pb2 import Event
from quipu.v1.event_store_pb2 import StreamInfo

COPIED_FIELDS = ("type", "data", "id", "tags", "metadata")


def matches(query, event):
    return not query.items or any(
        item.stream in ("", event.stream)
        and item.category in ("", event.stream.split("-")[0])
        and (not item.types or event.type in item.types)
        and set(item.tags) <= set(event.tags)
        for item in query.items
    )


def nanos(timestamp):
    return timestamp.ToNanoseconds()


def occurred(event):
    return nanos(event.occurred_at if event.HasField("occurred_at") else event.recorded_at)


BOUNDS = {
    "stream": lambda event, stream: event.stream == stream,
    "query": lambda event, query: matches(query, event),
    "after_position": lambda event, position: event.position > position,
    "to_position": lambda event, position: event.position <= position,
    "after_version": lambda event, version: event.version > version,
    "to_version": lambda event, version: event.version <= version,
    "recorded_from": lambda event, time: nanos(event.recorded_at) >= nanos(time),
    "recorded_until": lambda event, time: nanos(event.recorded_at) <= nanos(time),
    "occurred_from": lambda event, time: occurred(event) >= nanos(time),
    "occurred_until": lambda event, time: occurred(event) <= nanos(time),
}


def content(append):
    return [(part.stream, e.type, e.data) for part in append.streams for e in part.events]


class Model:
    def __init__(self):
        self.events = []
        self.last_events = {}
        self.keys = {}

    @property
    def head(self):
        return len(self.events)

    def version(self, stream):
        return self.last_events.get(stream, Event()).version

    def read(self, backwards=False, limit=0, **bounds):
        found = [e for e in self.events if all(BOUNDS[k](e, v) for k, v in bounds.items())]
        return found[:: -1 if backwards else 1][: limit or None]

    def streams(self, prefix, after):
        return [
            StreamInfo(
                stream=name, version=e.version, position=e.position, recorded_at=e.recorded_at
            )
            for name, e in sorted(self.last_events.items())
            if name.startswith(prefix) and name > after
        ]

    def append(self, append):
        """The answer, or the reason for refusing."""
        if append.idempotency_key in self.keys:
            first, answer = self.keys[append.idempotency_key]
            return answer if content(first) == content(append) else "KEY_REUSED"
        for part in append.streams:
            if not part.any_version and part.expected_version != self.version(part.stream):
                return "VERSION_CONFLICT"
        condition = append.condition
        if append.HasField("condition") and self.read(
            query=condition.query, after_position=condition.after_position
        ):
            return "CONDITION_FAILED"
        return self._store(append)

    def _store(self, append):
        answer = AppendResponse()
        for part in append.streams:
            for new in part.events:
                answer.raised_times += self._add(part.stream, new)
                answer.first_position = answer.first_position or self.head
                answer.last_position = self.head
            if part.events:
                answer.streams.add(stream=part.stream, version=self.version(part.stream))
        if append.idempotency_key and answer.streams:
            again = AppendResponse(duplicate=True)
            again.MergeFrom(answer)
            again.ClearField("raised_times")
            self.keys[append.idempotency_key] = (append, again)
        return answer

    def _add(self, stream, new):
        """True if the event's time was raised. The server's own times are filled in later."""
        event = Event(
            stream=stream,
            version=self.version(stream) + 1,
            position=self.head + 1,
            content_type=new.content_type or "application/json",
            schema_version=new.schema_version or 1,
            occurred_at=new.occurred_at if new.HasField("occurred_at") else None,
            **{field: getattr(new, field) for field in COPIED_FIELDS},
        )
        if new.HasField("recorded_at"):
            times = [new.recorded_at, *(e.recorded_at for e in self.events[-1:])]
            event.recorded_at.CopyFrom(max(times, key=nanos))
        self.events.append(event)
        self.last_events[stream] = event
        return event.recorded_at != new.recorded_at
