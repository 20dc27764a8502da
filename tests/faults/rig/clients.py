"""Clients that do a bit of everything, at random, and write it all into a history."""

import itertools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import snapshots
from harness.groups import Member
from harness.personal import mark
from harness.store import ANY, event, part, positions, query, request, unless
from rig.history import Ack, Append, Apply, Backup, Call, Delivery, Erase, Look

STREAMS = ["cart-1", "cart-2", "cart-3", "order-1", "order-2"]
TAGS = ["red", "green"]
TYPES = ["Noted", "Priced", "SignedUp"]
GROUP_ITEM = {"category": "order"}
INDEXED_ITEMS = [
    *({"stream": stream} for stream in STREAMS),
    *({"tags": [tag]} for tag in TAGS),
    *({"types": [type]} for type in TYPES),
    {"category": "cart"},
]
LAST_VERSION = 6
serials = itertools.count(1)


def payload(text, email=None, version=1):
    """With spacing and a number that a parser would not give back. Each upcaster adds a member."""
    added = "".join(f',"v{number}":{number}' for number in range(2, version + 1))
    return f'{{"email":{json.dumps(email)},"n":[ 1.50 ],"text":"{text}"{added}}}'.encode()


def upcasters(last_version):
    def to(version):
        step = {"op": "default", "path": f"/v{version}", "value": version}
        return {"type": "Priced", "from": version - 1, "steps": [step]}

    return {"upcasters": [to(version) for version in range(2, last_version + 1)]}


def folded(events):
    return "".join(f"{each.id} " for each in events).encode()


class Client:
    """Each method makes one call or a few. None raises if the server fails or refuses."""

    def __init__(self, store, history, rng):
        self.store = store
        self.history = history
        self.rng = random.Random(rng.random())
        self._versions = {}
        self._head = 0
        self._bookmark = None
        self._token = ""

    def _subject(self):
        """They come and go, so that there are always some to give a key and some to erase."""
        return f"person-{len(self.history.calls) // 40 + self.rng.randrange(3)}"

    def _event(self, id, type, subject):
        size = self.rng.choices([5, 300, 3000, 40_000], [60, 30, 9, 1])[0]
        text = self.rng.randbytes(size // 2).hex()
        fields = {"id": id, "tags": self.rng.sample(TAGS, self.rng.randrange(2))}
        if type != "SignedUp":
            return event(type, payload(text), **fields)
        personal = [mark(subject or self._subject(), "/email")]
        return event(type, payload(text, f"{id}@example.com"), personal=personal, **fields)

    def send(self, append):
        with self.history.record(Append(append)) as call:
            call.answer = self.store.send(append)
            self._versions |= {each.stream: each.version for each in call.answer.streams}
            self._head = max(self._head, call.answer.last_position)
        if call.was_refused("VERSION_CONFLICT"):
            self._versions[call.refusal.failure.stream] = call.refusal.actual
        return call

    def append(self, streams=None, subject=None):
        """To streams of its own choice it appends with expectations, which may fail."""
        rng, key, parts = self.rng, f"a{next(serials)}", []
        for stream in streams or rng.sample(STREAMS, rng.choice([1, 1, 2])):
            ids = [f"{key}/{stream}/{number}" for number in range(rng.randint(1, 3))]
            events = [self._event(id, self._type(streams, subject), subject) for id in ids]
            is_blind = streams or rng.random() < 0.5
            parts.append(part(stream, events, ANY if is_blind else self._versions.get(stream, 0)))
        has_condition = not streams and rng.random() < 0.1
        condition = unless(query(tags=[rng.choice(TAGS)]), self._head) if has_condition else None
        return self.send(request(*parts, key=key, condition=condition))

    def _type(self, must_succeed, subject):
        return "SignedUp" if subject else self.rng.choice(TYPES[:2] if must_succeed else TYPES)

    def append_bulk(self):
        """Enough to be synced while the next is decided, in several compressed records."""
        key, text = f"a{next(serials)}", self.rng.randbytes(40_000).hex() + "0" * 20_000
        events = [event("Bulk", payload(text), id=f"{key}/{number}") for number in range(6)]
        self.send(request(part("bulk-1", events), key=key))

    def retry(self):
        """Anyone's append, which may still be on its way."""
        recent = [call for call in self.history.calls[-30:] if isinstance(call, Append)]
        if recent:
            self.send(self.rng.choice(recent[-self.rng.choice([1, 30]) :]).request)

    def read(self, item, after=0, raw=False, resumes=None, **fields):
        start = {"after_checkpoint": resumes.checkpoint} if resumes else {"after_position": after}
        after = resumes.position if resumes else after
        selector = item if "stream" in item else {"query": query(**item)}
        with self.history.record(Look(item, after, raw=raw, resumes=resumes)) as look:
            responses = list(self.store.read_responses(raw=raw, **selector, **start, **fields))
            look.events = [each for response in responses for each in response.events]
            look.head = look.until = self._head = responses[-1].head
            look.checkpoint = responses[-1].checkpoint
            look.snapshot = responses[0].snapshot
            self._token = responses[0].snapshot_token
        return look

    def read_some(self):
        after = max(0, self._head - self.rng.randrange(40))
        self.read(self.rng.choice([{}, *INDEXED_ITEMS]), after, raw=self.rng.random() < 0.3)

    def load(self, stream):
        return self.read({"stream": stream}, snapshot_kind=snapshots.KIND)

    def take_snapshot(self, stream=None):
        stream = stream or self.rng.choice(STREAMS)
        look = self.load(stream)
        if look.succeeded and look.events:
            state = look.snapshot.data + folded(look.events)
            fold = snapshots.Fold(stream, self._token, 0, look.events[-1].version, state)
            with self.history.record(Call()):
                snapshots.save(self.store, fold)

    def follow(self, responses=8):
        """Subscribes from where it last was."""
        mark, began = self._bookmark, time.monotonic_ns()
        start = {"after_checkpoint": mark.checkpoint} if mark else {}
        with self.history.record(Look({}, mark.position if mark else 0, resumes=mark)) as opening:
            opening.is_read, opening.until = False, opening.after
            subscription = self.store.subscribe(heartbeat_ms=100, **start)
            after = opening.after
            for response in itertools.islice(subscription, responses):
                look = Look({}, after, response.position, response.head, list(response.events))
                look.began, look.is_read, look.resumes = began, False, mark
                look.ends_append, look.erasures = not response.append_continues, response.erasures
                look.checkpoint = response.checkpoint
                self.history.add(look)
                after, self._bookmark = look.until, look.bookmark
                if response.caught_up and not response.events:
                    break
            subscription.cancel()

    def consume(self, responses=None):
        """Acknowledges all it gets, until the group has caught up or after so many responses."""
        with self.history.record(Delivery()) as joining:
            member, acks = Member(self.store, query=query(**GROUP_ITEM), window=20), []
            try:
                for count in itertools.count():
                    response = member.last
                    flagged = {each.position for each in response.redeliveries}
                    self.history.add(Delivery(list(response.events), flagged, began=joining.began))
                    for number, ack in acks:
                        if number <= response.confirmed and not ack.succeeded:
                            ack.ended = time.monotonic_ns()
                    if response.events:
                        acks.append((member.sent + 1, Ack(positions(response.events))))
                        self.history.calls.append(acks[-1][1])
                        member.ack(response.events)
                    joining.is_drained = response.caught_up and response.confirmed == member.sent
                    if joining.is_drained or count == responses:
                        break
                    next(member)
                if responses is None:
                    member.leave()
            finally:
                member.cancel()

    def erase(self, subject=None):
        with self.history.record(Erase(subject or self._subject())) as call:
            call.position = self.store.erase(call.subject).erasure.position

    def apply(self):
        version = min(LAST_VERSION, 2 + len(self.history.done(Apply)))
        with self.history.record(Apply(version)):
            self.store.apply(upcasters(version))

    def back_up(self):
        with self.history.record(Backup()) as call:
            call.head = self.store.backup().generation.head

    def verify(self):
        with self.history.record(Call()) as call:
            self.store.verify()
        return call

    def act(self):
        weights = {
            self.append: 50,
            self.retry: 12,
            self.read_some: 25,
            self.take_snapshot: 4,
            self.erase: 4,
            self.apply: 1,
            self.back_up: 2,
        }
        self.rng.choices(list(weights), weights.values())[0]()


def work(server_store, history, rng, calls=40, bulk=0):
    """Four clients make `calls` each, and a fifth `bulk` large appends, while two follow."""

    def client():
        return Client(server_store.on_new_connection(), history, rng)

    def is_up():
        return server_store.server.process.poll() is None

    def repeat(action, times):
        for _ in itertools.takewhile(lambda _: is_up(), range(times)):
            action()

    def keep(action):
        while is_up() and not all(each.done() for each in busy):
            action()
            time.sleep(0.005)

    *actors, loader, follower, member = clients = [client() for _ in range(7)]
    with ThreadPoolExecutor(len(clients)) as pool:
        busy = [pool.submit(repeat, actor.act, calls) for actor in actors]
        busy.append(pool.submit(repeat, loader.append_bulk, bulk))
        others = [pool.submit(keep, follower.follow), pool.submit(keep, lambda: member.consume(3))]
    for each in clients:
        each.store.channel.close()
    for each in busy + others:
        each.result()
