"""A bit of all that clients do, at once, in rounds that each leave the server at rest."""

import itertools
import os
import queue
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from harness import snapshots
from harness.access import RIGHTS, WithHeader
from harness.groups import Groups, fill
from harness.personal import EMAIL, policies, policy, signed_up
from harness.server import PATIENCE_S, connect, wait_until
from harness.store import (
    Refused,
    Store,
    event,
    noise,
    part,
    positions,
    query,
    refused,
    request,
    unless,
)
from harness.upcasters import chain, step
from harness.web import fetch
from quipu.v1 import event_store_pb2, groups_pb2, groups_pb2_grpc

KIB = 1024
CARTS = query(category="cart")


def item(**fields):
    return event("ItemAdded", {"sku": os.urandom(8).hex(), "price": 7}, **fields)


@contextmanager
def maybe_refused(reason):
    try:
        yield
    except Refused as error:
        assert error.reason == reason, error


class MixedLoad:
    def __init__(self, start_server, tokens, *flags, **options):
        self._tokens = tokens
        self._authorization = f"Bearer {tokens.add('root', ','.join(RIGHTS))}"
        self.server = start_server("--tokens", tokens.path, *flags, **options)
        self.store = self._bearing(self.server.channel)
        self.rounds = 0
        self._numbers = itertools.count()
        self._actions = [
            self._append_small,
            self._append_small,
            self._append_large,
            self._append_keyed,
            self._conflict,
            self._read,
            self._abandon_reads,
            self._subscribe,
            self._hang_up,
            self._consume,
            self._take_snapshots,
            self._erase,
            self._change_schema,
            self._change_tokens,
            self._look_on,
        ]

    def __enter__(self):
        """Starts a subscription and a member that stay to the end."""
        self.store.apply(policies(policy("Registered", "{stream}")))
        self.store.append("film-0", [noise(256 * KIB)] * 8)
        self._threads = ThreadPoolExecutor(len(self._actions) + 2)
        self._answers = queue.SimpleQueue()
        self._answers.put(groups_pb2.ConsumeRequest(join={"group": "stayer", "query": CARTS}))
        groups = groups_pb2_grpc.GroupsStub(self.store.channel)
        member = groups.Consume(iter(self._answers.get, None))
        subscription = self.store.stub.Subscribe(event_store_pb2.SubscribeRequest(from_now=True))
        self._staying = [member, subscription]
        self._stayers = [
            self._threads.submit(self._acknowledge, member),
            self._threads.submit(self._follow, subscription, next(subscription).position),
        ]
        return self

    def __exit__(self, *error):
        for call in self._staying:
            call.cancel()
        self._answers.put(None)
        self._threads.shutdown()

    def run_round(self):
        start = threading.Barrier(len(self._actions), timeout=PATIENCE_S)
        running = [self._threads.submit(lambda a=a: (start.wait(), a())) for a in self._actions]
        for each in running:
            each.result()
        for each in self._stayers:
            assert not each.done(), each.exception()
        # The call that asks is open too.
        wait_until(lambda: self.store.info().open_calls == len(self._staying) + 1)
        self.rounds += 1

    def _bearing(self, channel, authorization=None):
        return Store(self.server, WithHeader(channel, authorization or self._authorization))

    def _new(self, category):
        return f"{category}-{next(self._numbers)}"

    def _acknowledge(self, member):
        for response in member:
            erasures = positions(response.erasures)
            if response.events or erasures:
                acks = positions(response.events)
                self._answers.put(groups_pb2.ConsumeRequest(acks=acks, erasure_acks=erasures))

    def _follow(self, subscription, position):
        for response in subscription:
            assert response.position >= position
            position = response.position

    def _append_small(self):
        for number in range(15):
            self.store.append(f"cart-{self.rounds // 20}.{number}", [item(tags=[f"t{number}"])])
        fill(self.store, [self._new("visit") for _ in range(50)], lambda: noise(KIB))

    def _append_large(self):
        self.store.append(self._new("film"), [noise(256 * KIB)] * 2)

    def _append_keyed(self):
        for _ in range(4):
            key, events = self._new("order"), [item()]
            assert not self.store.append(key, events, expect=0, key=key).duplicate
            assert self.store.append(key, events, expect=0, key=key).duplicate
            with refused("KEY_REUSED"):
                self.store.append(key, [item()], key=key)

    def _conflict(self):
        seat = self._new("seat")
        claim = request(part(seat, [event(tags=[seat])]), condition=unless(query(tags=[seat])))
        claims = [self.store.begin(claim) for _ in range(6)]
        assert [each.code() for each in claims].count(grpc.StatusCode.OK) == 1
        for _ in range(4):
            with refused("VERSION_CONFLICT"):
                self.store.append(seat, [event()], expect=0)
            with refused("INVALID"):
                self.store.append(seat, [event(data=b"{")])

    def _read(self):
        for number in range(15):
            events = self.store.read(f"cart-{self.rounds // 20}.{number}")
            assert [each.version for each in events] == list(range(1, len(events) + 1))
        self.store.read(query=query(tags=["t3"]), backwards=True, limit=50)
        self.store.read(query=query(category="user"), backwards=True, limit=20)
        self.store.read(after_position=self.store.info().head // 2, limit=50)

    def _abandon_reads(self):
        self.store.read_responses("film-0").cancel()
        begun = self.store.read_responses("film-0")
        next(begun)
        begun.cancel()

    def _subscribe(self):
        for _ in range(4):
            stream = self._new("chat")
            subscription = self.store.subscribe(stream)
            self.store.append(stream, [event()])
            assert len(subscription.take(1)) == 1
            subscription.cancel()

    def _hang_up(self):
        """Connections that end with calls under way, or before they have said anything."""
        with connect(self.server.address) as channel:
            own = self._bearing(channel)
            calls = [own.subscribe(from_now=True), own.read_responses("film-0")]
            for each in calls:
                next(each)
            calls.append(own.begin(request(part(self._new("note"), [event()]))))
        for address in self.server.address, self.server.url.removeprefix("http://"):
            socket.create_connection(address.split(":")).close()

    def _consume(self):
        groups, name = Groups(self.store), self._new("jobs")
        category = name.replace("-", "")
        fill(self.store, [f"{category}-{number}" for number in range(8)])
        join = {"query": query(category=category), "max_attempts": 2, "backoff_ms": 1, "window": 4}
        quitter, worker = groups.join(name, **join), groups.join(name, **join)
        quitter.take()
        quitter.cancel()
        failing, failures = f"{category}-7", 0
        while failures < 2:
            events = worker.take()
            fails = [each.position for each in events if each.stream == failing]
            worker.send(acks=set(positions(events)) - set(fails), fails=fails)
            failures += len(fails)
        worker.drain()
        assert groups.release(failing, group=name) == 1
        worker.drain()
        worker.leave()
        groups.reset(name)
        groups.delete(name)

    def _take_snapshots(self):
        for stream in f"cart-{self.rounds // 20}.0", f"user-{self.rounds}":
            self.store.append(stream, [item()])
            with maybe_refused("SNAPSHOT_STALE"):
                snapshots.take(self.store, stream)
            snapshots.load(self.store, stream)
        if self.rounds % 10 == 9:
            snapshots.drop(self.store)

    def _erase(self):
        user, keeper = f"user-{self.rounds}", f"user-kept{self.rounds}"
        self.store.append(keeper, [signed_up(keeper)])
        self.store.append(user, [signed_up(user), event("Registered", {"email": EMAIL})])
        assert len(self.store.export_subject(user).events) == 2
        reads = [self.store.read_responses(user) for _ in range(4)]
        self.store.erase(user)
        for each in reads:
            list(each)
        assert not any(EMAIL.encode() in each.data for each in self.store.read(user))
        with refused("SUBJECT_ERASED"):
            self.store.append(user, [signed_up(user)])

    def _change_schema(self):
        if self.rounds % 5 == 0:
            steps = chain(step("default", "/round", value=self.rounds), type="SignedUp")
            self.store.apply(steps, replace=True)

    def _change_tokens(self):
        """A guest is let in, and thrown out in the middle of a call."""
        if self.rounds % 5 != 0:
            return
        name = self._new("guest")
        guest = self._bearing(self.server.channel, f"Bearer {self._tokens.add(name, 'read')}")

        def is_admitted():
            with maybe_refused("UNAUTHENTICATED"):
                return guest.list_streams(limit=1)

        wait_until(is_admitted)
        subscription = guest.subscribe("nothing-1")
        next(subscription)
        self._tokens.revoke(name)
        with refused("UNAUTHENTICATED"):
            list(subscription)

    def _look_on(self):
        for path in "/metrics", "/health", "/metrics":
            assert fetch(self.server, path, Authorization=self._authorization).status == 200
        self.store.list_streams(prefix="cart-", limit=50)
        self.store.schemas()
        Groups(self.store).list()
