"""A checker for each of the ten promises. Each holds a history against the log as it is in the end,
and yields what breaks its promise."""

import json
import subprocess
from collections import Counter
from math import inf

from harness.faults import tool
from harness.model import matches
from harness.store import query
from rig.clients import GROUP_ITEM, STREAMS, folded, payload
from rig.history import Ack, Append, Apply, Delivery, Erase, Look, Search


def ids(events):
    return [each.id for each in events]


def events_of(append):
    return [each for part in append.streams for each in part.events]


class Evidence:
    def __init__(self, history, log):
        """`log` has every event, the store's own too, in order."""
        self.history = history
        self.log = log
        self.at = {each.position: each for each in log}
        self.by_id = {each.id: each for each in log}
        self.appends = history.all(Append)
        self.answered = history.done(Append)
        self.looks = history.done(Look)
        self.deliveries = sorted(history.done(Delivery), key=lambda call: call.ended)
        self.requests = {call.request.idempotency_key: call.request for call in self.appends}
        self.sent = {e.id: e for append in self.requests.values() for e in events_of(append)}
        self.shown = [(call, e) for call in self.looks + self.deliveries for e in call.events]
        self._selections = {}

    def select(self, item, after=0, until=inf):
        if (name := repr(item)) not in self._selections:
            selector, is_own = query(**item), item.get("stream", "").startswith("$")
            self._selections[name] = [
                (e.position, e.id)
                for e in self.log
                if e.stream.startswith("$") == is_own and matches(selector, e)
            ]
        return {id: at for at, id in self._selections[name] if after < at <= until}

    def owed(self, look):
        """The positions of the events that `look` should have, by id."""
        owed = self.select(look.item, look.after, look.until)
        return dict(list(owed.items())[look.snapshot.version :]) if look.snapshot else owed

    def holds(self, event):
        return event.position in self.at and self.at[event.position].id == event.id

    def stored(self, append):
        return [self.by_id[id] for id in ids(events_of(append)) if id in self.by_id]


def durable(evidence):
    history = evidence.history
    for call in evidence.answered:
        stored = evidence.stored(call.request)
        if not stored or stored[0].position != call.answer.first_position:
            yield f"the answered append {call.request.idempotency_key} is not where it was put"
    for _, event in evidence.shown:
        if not evidence.holds(event):
            yield f"{event.id} was shown at {event.position}, and is not there"
    for call in evidence.appends:
        if call.was_refused("VERSION_CONFLICT"):
            stream = call.refusal.failure.stream
            if call.refusal.actual > len(evidence.select({"stream": stream})):
                yield f"a conflict told of a version of {stream} that is not there"
    for call in history.done(Erase):
        if call.position and call.position not in evidence.select({"stream": "$erasures"}).values():
            yield f"the erasure of {call.subject} is not there"
    for apply in history.done(Apply):
        for look in evidence.looks:
            is_due = look.began > apply.ended and not look.raw
            if is_due and any(
                e.type == "Priced" and e.schema_version < apply.version for e in look.events
            ):
                yield f"the upcaster to version {apply.version} is gone"

    confirmed = {at: ack.ended for ack in reversed(history.done(Ack)) for at in ack.positions}
    delivered = {}
    for call in evidence.deliveries:
        for event in call.events:
            if confirmed.get(event.position, inf) < call.began:
                yield f"{event.position} came again after its acknowledgement was confirmed"
            was_out = delivered.setdefault(event.position, call.ended) < call.began
            if was_out and event.position not in call.redeliveries:
                yield f"{event.position} came again, and not as a redelivery"


def atomic(evidence):
    for key, append in evidence.requests.items():
        if stored := evidence.stored(append):
            span = stored[-1].position - stored[0].position + 1
            if not len(stored) == span == len(events_of(append)):
                yield f"the append {key} is stored in part, or in pieces"
    for look in evidence.looks:
        last, following = evidence.at.get(look.until), evidence.at.get(look.until + 1)
        is_inside = last and following and last.id.split("/")[0] == following.id.split("/")[0]
        if is_inside and look.ends_append and look.checkpoint:
            yield f"a reader was left inside an append, at {look.until}"


def one_winner(evidence):
    for key, append in evidence.requests.items():
        if not (stored := evidence.stored(append)):
            continue
        for part in append.streams:
            first = evidence.by_id.get(part.events[0].id)
            if first and not part.any_version and first.version != part.expected_version + 1:
                yield f"{key} expected {part.expected_version}, and got version {first.version}"
        for item in append.condition.query.items:
            window = append.condition.after_position, stored[0].position - 1
            if evidence.select({"tags": list(item.tags)}, *window):
                yield f"{key} was stored against its condition"


def once(evidence):
    for id, count in Counter(ids(evidence.log)).items():
        if count > 1:
            yield f"{id} is stored {count} times"
    firsts = Counter(c.request.idempotency_key for c in evidence.answered if not c.answer.duplicate)
    for key, count in firsts.items():
        if count > 1:
            yield f"{key} was answered as new {count} times"
    for call in evidence.appends:
        if call.was_refused("KEY_REUSED"):
            yield f"a retry of {call.request.idempotency_key} was taken for another append"


def ordered(evidence):
    versions = Counter()
    for position, event in enumerate(evidence.log, 1):
        versions[event.stream] += 1
        if (event.position, event.version) != (position, versions[event.stream]):
            yield f"the log has a gap or a repeat at {position}"
            break
    for look in evidence.looks:
        if ids(look.events) != list(evidence.owed(look))[: len(look.events)]:
            yield f"events are out of order, or some are skipped, in {look}"

    acked = {at: ack.began for ack in reversed(evidence.history.all(Ack)) for at in ack.positions}
    for call in evidence.deliveries:
        owed = evidence.select(GROUP_ITEM).values()
        waiting = [evidence.at[at] for at in owed if acked.get(at, inf) > call.ended]
        for stream in {each.stream for each in call.events}:
            came = [e.position for e in call.events if e.stream == stream]
            passed = [e for e in waiting if e.stream == stream and e.position < came[-1]]
            if came != sorted(came) or any(e.position not in came for e in passed):
                yield f"the group got {came} of {stream} out of turn"
        if call.is_drained:
            due = (c.answer.last_position for c in evidence.answered if c.ended < call.began)
            if waiting and waiting[0].position <= max(due, default=0):
                yield f"the group skipped {waiting[0].position}"


def read_your_writes(evidence):
    for look in evidence.looks:
        if look.is_read:
            earlier = (c.answer.last_position for c in evidence.answered if c.ended < look.began)
            due = evidence.select(look.item, look.after, max(earlier, default=0))
            if missed := set(list(due)[look.snapshot.version :]) - set(ids(look.events)):
                yield f"{look} missed {sorted(missed)}"


def resumable(evidence):
    for look in evidence.history.all(Look):
        if not look.resumes or not (look.checkpoint or look.refusal):
            continue
        witness = look.resumes.witness
        if look.succeeded and witness and not evidence.holds(witness):
            yield f"a checkpoint of another history was taken, in {look}"
        elif look.succeeded and ids(look.events) != list(evidence.owed(look)):
            yield f"other events than the later ones came, in {look}"
        elif look.was_refused("HISTORY_CHANGED") and any(
            other.checkpoint == look.resumes.checkpoint for other in evidence.looks
        ):
            yield f"a checkpoint of this history was refused, in {look}"


def exact(evidence):
    for _, event in evidence.shown:
        if sent := evidence.sent.get(event.id):
            data = sent.data
            if event.erased or event.schema_version > 1:
                data = payload(json.loads(data)["text"], version=event.schema_version)
            if (event.data, event.type, event.tags) != (data, sent.type, sent.tags):
                yield f"{event.id} came back as {event.data[:80]}"
    for look in evidence.looks:
        if look.snapshot and look.snapshot.version:
            covered = list(evidence.select(look.item))[: look.snapshot.version]
            if look.snapshot.data != folded(evidence.by_id[id] for id in covered):
                yield f"the snapshot is of other events, in {look}"


def forgotten(evidence):
    erased = {call.subject: call.ended for call in reversed(evidence.history.done(Erase))}
    for call, event in evidence.shown:
        for mark in evidence.sent[event.id].personal if event.id in evidence.sent else ():
            if erased.get(mark.subject, inf) < call.began and b"@" in event.data:
                yield f"{event.id} showed the data of {mark.subject}, who was erased"
    for search in evidence.history.done(Search):
        for subject in search.subjects:
            if erased.get(subject, inf) < search.began:
                yield f"the key of {subject}, who was erased, is on the disk"
    for look in evidence.looks:
        owed = evidence.select({"stream": "$erasures"}, look.after, look.until).values()
        if not look.is_read and [each.position for each in look.erasures] != list(owed):
            yield f"a subscription was not told of the erasures, in {look}"


def honest(evidence):
    asked = {call.subject for call in evidence.history.all(Erase)}
    for _, event in evidence.shown:
        if not event.stream.startswith("$") and event.id not in evidence.sent:
            yield f"{event.id} was never sent"
        for mark in event.erased:
            if mark.subject not in asked:
                yield f"{mark.subject} reads as erased, and never was"
    for look in evidence.looks:
        if len(look.events) < len(evidence.owed(look)):
            yield f"a shorter history came without an error, in {look}"
        if look.is_read and any(
            o.ended < look.began and o.head > look.head for o in evidence.looks
        ):
            yield f"the head went back, in {look}"


def linearizable(evidence):
    """Asks Porcupine. An append with no answer counts if the log has it."""

    def outcome(call):
        if call.succeeded:
            versions = {each.stream: each.version for each in call.answer.streams}
            return {"outcome": "duplicate" if call.answer.duplicate else "stored", "at": versions}
        if call.was_refused("VERSION_CONFLICT"):
            return {"outcome": "conflict", "at": {call.refusal.failure.stream: call.refusal.actual}}
        if call.ended == inf and (stored := evidence.stored(call.request)):
            return {"outcome": "unknown", "at": {each.stream: each.version for each in stored}}

    def operation(call, **fields):
        return {"began": call.began, "ended": min(call.ended, 2**62), **fields}

    def parts(append):
        return [
            {"stream": p.stream, "ids": ids(p.events)}
            | ({} if p.any_version else {"expected": p.expected_version})
            for p in append.streams
        ]

    operations = [
        operation(call, parts=parts(call.request), **result)
        for call in evidence.appends
        if (result := outcome(call))
    ]
    for look in evidence.looks:
        if look.item.get("stream") in STREAMS and look.events:
            read = {"stream": look.item["stream"], "ids": ids(look.events)}
            at = {read["stream"]: look.events[-1].version}
            operations.append(operation(look, parts=[read], outcome="read", at=at))
    verdict = subprocess.run(
        [tool("linearizable")], input=json.dumps(operations), capture_output=True, text=True
    )
    if verdict.returncode != 0:
        yield verdict.stdout + verdict.stderr


CHECKERS = [
    *(durable, atomic, one_winner, once, ordered, read_your_writes),
    *(resumable, exact, forgotten, honest, linearizable),
]


class Broken(AssertionError):
    def __init__(self, findings):
        super().__init__("\n".join(f"{name}: {found[:3]}" for name, found in findings.items()))
        self.promises = set(findings)


def check(history, log):
    evidence = Evidence(history, log)
    findings = {each.__name__: found for each in CHECKERS if (found := list(each(evidence)))}
    if findings:
        raise Broken(findings)
