"""A group's member, and the calls that manage groups."""

import queue

from harness.server import PATIENCE_S
from harness.store import Responses, event, part, positions, request, typed_errors
from quipu.v1 import groups_pb2, groups_pb2_grpc

AN_HOUR_MS = 3_600_000
GROUP = "mail"


class Member(Responses):
    """Has joined once it exists. It reads only when asked to, and answers only when told to."""

    def __init__(self, store, group=GROUP, **join):
        join = {"ack_timeout_ms": AN_HOUR_MS, "heartbeat_ms": 100} | join
        self.sent = 0
        self.deliveries = {}  # by position, for those that the server called redeliveries
        self.erasures = []
        self._unread = []
        self._requests = queue.SimpleQueue()
        self.send(join=groups_pb2.Join(group=group, **join))
        stub = groups_pb2_grpc.GroupsStub(store.channel)
        super().__init__(stub.Consume(iter(self._requests.get, None), timeout=2 * PATIENCE_S))
        self.call.add_callback(lambda requests=self._requests: requests.put(None))
        next(self)

    def __next__(self):
        response = super().__next__()
        self._unread += response.events
        self.erasures += response.erasures
        self.deliveries |= {each.position: each.delivery for each in response.redeliveries}
        return response

    def send(self, **fields):
        self._requests.put(groups_pb2.ConsumeRequest(**fields))
        self.sent += 1

    def ack(self, events):
        self.send(acks=positions(events))

    def take(self, count=1):
        """The events that have come since the last time, once there are at least `count`."""
        while len(self._unread) < count:
            next(self)
        events, self._unread = self._unread, []
        return events

    def take_erasures(self, count=1):
        while len(self.erasures) < count:
            next(self)
        erasures, self.erasures = self.erasures, []
        return erasures

    def confirm(self):
        while self.last.confirmed < self.sent:
            next(self)

    def settle(self):
        """The events that come until the server has nothing more for this member."""
        self.send()
        self.confirm()
        while next(self).events:
            pass
        return self.take(0)

    def work(self, count):
        """Acknowledges at least `count` events, and gives them once that is confirmed."""
        done = []
        while len(done) < count:
            events = self.take()
            self.ack(events)
            done += events
        self.confirm()
        return done

    def drain(self):
        """Acknowledges events until the group has caught up."""
        done = []
        self.send()
        while self._unread or self.last.confirmed < self.sent or not self.last.caught_up:
            if events := self.take(0):
                self.ack(events)
                done += events
            next(self)
        return done

    def read_to_end(self):
        for _ in self:
            pass

    def stop_sending(self):
        self._requests.put(None)

    def leave(self):
        self.stop_sending()
        self.read_to_end()


class Groups:
    def __init__(self, store):
        self._store = store

    @property
    def _stub(self):
        return groups_pb2_grpc.GroupsStub(self._store.channel)

    def join(self, group=GROUP, **join):
        return Member(self._store, group, **join)

    def list(self, **fields):
        listing = groups_pb2.ListGroupsRequest(**fields)
        return list(Responses(self._stub.ListGroups(listing, timeout=PATIENCE_S)))

    def describe(self, group=GROUP, **fields):
        (described,) = self.list(group=group, **fields)
        return described

    def reset(self, group=GROUP, **start):
        return self.unary("ResetGroup", group=group, start=groups_pb2.GroupStart(**start)).position

    def release(self, *streams, group=GROUP, **fields):
        return self.unary("ReleaseParked", group=group, streams=streams, **fields).released

    def delete(self, group=GROUP):
        self.unary("DeleteGroup", group=group)

    def unary(self, method, **fields):
        message = getattr(groups_pb2, f"{method}Request")(**fields)
        with typed_errors():
            return getattr(self._stub, method)(message, timeout=PATIENCE_S)


def fill(store, streams, make=event):
    """Appends one event to each of `streams` in turn."""
    streams, one = list(streams), [make()]
    for start in range(0, len(streams), 1000):
        results = store.batch([request(part(each, one)) for each in streams[start : start + 1000]])
        assert not any(result.HasField("failure") for result in results)


def lanes(count, rounds=1):
    return [f"lane-{number}" for number in range(count)] * rounds


def versions(events):
    """By stream, in the order given."""
    by_stream = {}
    for each in events:
        by_stream.setdefault(each.stream, []).append(each.version)
    return by_stream
