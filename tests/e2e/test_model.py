"""Random operations, put to the server and to a model that must agree with it."""

import random

from google.protobuf.timestamp_pb2 import Timestamp

from harness.faults import copy_log
from harness.model import Model, nanos
from harness.store import (
    ANY,
    Store,
    event,
    outcome,
    part,
    positions,
    query,
    reason_of,
    request,
    unless,
)

STEPS = 400
# Names that are prefixes of each other, and that are the same across kinds, to confuse indexes.
STREAMS = ["car", "car-", "car-1", "car-10", "car-1-a", "cart-1", "cart-2", "é-1", "-x", "a"]
CATEGORIES = ["car", "cart", "ca", "é", "a", "car-1"]
TYPES = ["a", "ab", "car", "Rare"]
TAGS = ["a", "ab", "car", "car-1", "rare"]


class Inputs(random.Random):
    """Makes requests that have a fair chance of mattering to what the model holds."""

    def __init__(self, seed, model):
        super().__init__(seed)
        self.model = model
        self.importing = True

    def chance(self, probability):
        return self.random() < probability

    def some(self, **makers):
        return {name: make() for name, make in makers.items() if self.chance(1.5 / len(makers))}

    def position(self):
        head = self.model.head
        return self.choice([self.randint(0, head), max(0, head - self.randrange(10))])

    def time(self):
        near = self.choice(self.model.events) if self.model.events else event()
        time = Timestamp()
        time.FromNanoseconds(
            nanos(self.choice([near.recorded_at, near.occurred_at])) + self.randint(-1, 1)
        )
        return time

    def event(self, size):
        fields = self.some(
            schema_version=lambda: self.randrange(4),
            metadata=lambda: {"trace": self.choice(TAGS), "é": ""},
            occurred_at=self.time,
            content_type=lambda: "text/plain",
        )
        if self.importing:
            fields["recorded_at"] = {"seconds": self.model.head // 4 + self.randint(-9, 9)}
        return event(
            self.choices(TYPES, [20, 20, 20, 1])[0],
            self.randbytes(size // 2 + 4).hex(),
            id=f"{self.getrandbits(32):x}",
            tags=self.choices(TAGS, [20, 20, 20, 20, 1], k=self.randrange(6)),
            **fields,
        )

    def part(self, stream):
        """Appends fall on both sides of the sizes at which they are stored differently."""
        shapes = [(0, 0), (1, 20), (3, 200), (2, 1900), (3, 15_000), (120, 300)]
        count, size = self.choices(shapes, [3, 20, 10, 5, 2, 1])[0]
        version = self.model.version(stream)
        expect = self.choices([ANY, version, version + 1, 0], [10, 10, 1, 1])[0]
        return part(stream, [self.event(size) for _ in range(count)], expect)

    def append(self):
        if self.model.keys and self.chance(0.1):
            return self.choice(list(self.model.keys.values())[self.choice([0, -1]) :])[0]
        return request(
            *map(self.part, self.sample(STREAMS, self.choice([1, 1, 1, 2, 3]))),
            key=f"key-{self.randrange(600)}" if self.chance(0.5) else "",
            condition=unless(self.query(), self.position()) if self.chance(0.25) else None,
        )

    def item(self):
        return self.some(
            stream=lambda: self.choice(STREAMS),
            category=lambda: self.choice(CATEGORIES),
            types=lambda: self.choices(TYPES, k=self.randint(1, 2)),
            tags=lambda: self.choices(TAGS, k=self.randint(1, 2)),
        )

    def query(self):
        return query(*(self.item() for _ in range(self.choice([0, 1, 1, 1, 2, 3]))))

    def selection(self):
        """What to select, and the stream if that is a single one."""
        if self.chance(0.6):
            return {"query": self.query()}, None
        stream = self.choice(STREAMS)
        narrowed = query(self.item() | {"stream": stream})
        return self.choice([{"stream": stream}, {"query": narrowed}]), stream

    def bounds(self, stream):
        bounds = self.some(
            after_position=self.position,
            to_position=lambda: self.position() + 3,
            recorded_from=self.time,
            recorded_until=self.time,
            occurred_from=self.time,
            occurred_until=self.time,
        )
        for name, beyond in (("after_version", 0), ("to_version", 2)):
            if stream and self.chance(0.3):
                bounds[name] = self.randint(0, self.model.version(stream) + beyond)
        return bounds


def assert_same(actual, expected, asked):
    assert positions(actual) == positions(expected), asked
    assert actual == expected, asked


class Comparison:
    def __init__(self, store, seed):
        self.store = store
        self.model = Model()
        self.inputs = Inputs(seed, self.model)
        self.subscriptions = []

    def append(self):
        append, head = self.inputs.append(), self.model.head
        assert outcome(self.store.begin(append)) == self.model.append(append)
        self.learn_times(head)

    def batch(self):
        head, stop = self.model.head, self.inputs.chance(0.3)
        appends, expected = [], []
        for _ in range(self.inputs.randint(1, 6)):
            appends.append(self.inputs.append())
            skipped = stop and any(isinstance(each, str) for each in expected)
            expected.append("SKIPPED" if skipped else self.model.append(appends[-1]))
        results = self.store.batch(appends, stop_at_failure=stop)
        actual = [reason_of(r.failure) if r.HasField("failure") else r.response for r in results]
        assert actual == expected
        self.learn_times(head)

    def learn_times(self, head):
        if not self.inputs.importing:
            stored = self.store.read(after_position=head)
            for known, actual in zip(self.model.events[head:], stored, strict=True):
                known.recorded_at.CopyFrom(actual.recorded_at)

    def read(self):
        selection, stream = self.inputs.selection()
        asked = selection | self.inputs.bounds(stream)
        how = {"backwards": self.inputs.chance(0.5), "limit": self.inputs.choice([0, 0, 1, 5, 130])}
        responses = self.store.read_responses(**asked, **how)
        events = [e for response in responses for e in response.events]
        assert_same(events, self.model.read(**asked, **how), asked | how)
        assert responses.last.head == self.model.head
        if stream:
            assert responses.last.stream_version == self.model.version(stream)
        if not how["backwards"]:
            onwards = asked | {"after_position": 0, "after_checkpoint": responses.last.checkpoint}
            assert_same(events + self.store.read(**onwards), self.model.read(**asked), asked | how)

    def list_streams(self):
        prefix = self.inputs.choice(["", "car", "car-1", "é", "z"])
        after = self.inputs.choice(["", "", "b", *STREAMS])
        limit = self.inputs.randint(1, 11)
        expected = self.model.streams(prefix, after)
        page = self.store.list_streams(prefix=prefix, after=after, limit=limit)
        assert list(page.streams) == expected[:limit]
        assert page.next_after == (expected[limit - 1].stream if expected[limit:] else "")
        info = self.store.info()
        assert (info.events, info.streams) == (self.model.head, len(self.model.last_events))

    def subscribe(self):
        selection, stream = self.inputs.selection()
        starts = [{}, {"after_position": self.inputs.position()}, {"from_now": True}]
        if stream:
            starts.append({"after_version": self.inputs.randint(0, self.model.version(stream))})
        start = self.inputs.choice(starts)
        subscription = self.store.subscribe(**selection, **start, heartbeat_ms=100)
        bounds = {"after_position": self.model.head} if "from_now" in start else start
        self.subscriptions.append(
            (subscription, list(next(subscription).events), selection | bounds)
        )

    def check_subscriptions(self):
        while self.subscriptions:
            subscription, events, asked = self.subscriptions.pop()
            events += subscription.until(self.model.head)
            subscription.cancel()
            assert_same(events, self.model.read(**asked), asked)

    def restart(self):
        self.check_subscriptions()
        self.inputs.choice([self.store.server.stop, self.store.server.kill])()
        self.store.server.start()

    def run(self, steps):
        weights = {
            self.append: 35,
            self.batch: 12,
            self.read: 40,
            self.list_streams: 5,
            self.subscribe: 7,
            self.restart: 1,
        }
        for operation in self.inputs.choices(list(weights), list(weights.values()), k=steps):
            operation()
        self.check_subscriptions()


def test_the_server_agrees_with_the_model(store, server, start_server, tmp_path, seed):
    comparison = Comparison(store, seed)
    comparison.run(STEPS // 2)
    comparison.inputs.importing = False
    comparison.run(STEPS // 2)

    server.stop()
    comparison.store = Store(start_server(data=copy_log(server.data, tmp_path / "rebuilt")))
    comparison.run(STEPS // 2)
    assert_same(comparison.store.read(), comparison.model.events, "everything")
