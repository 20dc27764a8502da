"""Members and the server die at random, while events are appended, failed and parked."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc

from harness.groups import fill, lanes
from harness.server import wait_until


class Ledger:
    """What the members have done. A member that is buried does nothing more."""

    def __init__(self):
        self.lock = threading.Lock()
        self.handled = {}  # by stream, the highest version
        self.seen = set()
        self.confirmed = set()
        self.holder = {}  # by stream
        self.alive = set()

    def bury(self, member):
        self.alive.discard(member)
        self.holder = {stream: each for stream, each in self.holder.items() if each is not member}
        member.cancel()

    def deliver(self, member, response):
        again = {each.position for each in response.redeliveries}
        for stream in {each.stream for each in response.events}:
            assert stream not in self.holder, "a stream is in two deliveries"
            self.holder[stream] = member
        for each in response.events:
            assert each.position not in self.confirmed, "a confirmed event came again"
            assert each.position in again or each.position not in self.seen, "an unmarked repeat"
            self.seen.add(each.position)

    def handle(self, events, rng):
        answers = {"acks": [], "fails": [], "parks": []}
        stopped = set()
        for each in events:
            self.holder.pop(each.stream, None)
            if each.stream in stopped:
                continue
            assert each.version <= self.handled.get(each.stream, 0) + 1, "out of order"
            (answer,) = rng.choices(list(answers), [96, 3, 1])
            answers[answer].append(each.position)
            if answer == "acks":
                self.handled[each.stream] = max(each.version, self.handled.get(each.stream, 0))
            else:
                stopped.add(each.stream)
        return answers


def consume(member, ledger, rng):
    unconfirmed = {}
    while True:
        response = member.last
        with ledger.lock:
            if member not in ledger.alive:
                return
            ledger.deliver(member, response)
            for number in [each for each in unconfirmed if each <= response.confirmed]:
                ledger.confirmed.update(unconfirmed.pop(number))
        if response.events:
            time.sleep(rng.random() * 0.005)
            with ledger.lock:
                if member not in ledger.alive:
                    return
                answers = ledger.handle(response.events, rng)
                member.send(**answers)
            unconfirmed[member.sent] = answers["acks"]
        next(member)


def work(groups, ledger, rng, is_over):
    while True:
        with ledger.lock:
            if is_over.is_set():
                return
            member = groups.join(window=rng.choice([1, 10, 100]), backoff_ms=1, max_attempts=2)
            ledger.alive.add(member)
        with suppress(grpc.RpcError):
            consume(member, ledger, rng)


def test_every_event_is_handled_in_its_streams_order_whoever_dies(store, groups, server, seed):
    rng = random.Random(seed)
    ledger, is_over = Ledger(), threading.Event()
    streams = ["hot-1"] * 20 + lanes(rng.choice([5, 200]))

    def is_done():
        assert not [worker.result() for worker in workers if worker.done()]
        groups.release(all=True)
        return groups.describe().lag_events == 0

    groups.join().leave()
    with ThreadPoolExecutor(3) as pool:
        rngs = [random.Random(rng.random()) for _ in range(3)]
        workers = [pool.submit(work, groups, ledger, each, is_over) for each in rngs]
        try:
            for _ in range(30):
                fill(store, rng.choices(streams, k=rng.randrange(120)))
                time.sleep(rng.random() * 0.04)
                if rng.random() < 0.5:
                    groups.release(all=True)
                with ledger.lock:
                    if rng.random() < 0.2:
                        server.kill()
                        for member in list(ledger.alive):
                            ledger.bury(member)
                        server.start()
                    elif ledger.alive:
                        ledger.bury(rng.choice(list(ledger.alive)))
            wait_until(is_done)
        finally:
            is_over.set()
            with ledger.lock:
                for member in list(ledger.alive):
                    ledger.bury(member)
    assert ledger.handled == {each.stream: each.version for each in store.list_streams().streams}
