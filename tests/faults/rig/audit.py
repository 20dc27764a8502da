"""Asks a server for all that it has, and holds that against the history."""

from dataclasses import replace
from itertools import dropwhile
from math import inf

from rig import promises
from rig.clients import INDEXED_ITEMS, STREAMS, Client
from rig.history import Ack, Append, Backup, Erase, History, Look, Search
from rig.machine import subjects_with_keys, without_data

OWN_STREAMS = ["$erasures", "$schema"]


def read_everything(client):
    """Gives the log, if it could be read."""
    client.consume()
    for item in INDEXED_ITEMS:
        client.read(item)
    for stream in STREAMS:
        client.load(stream)
    looks = [client.read(item, raw=True) for item in ({}, *({"stream": s} for s in OWN_STREAMS))]
    if all(look.succeeded for look in looks):
        return sorted((e for look in looks for e in look.events), key=lambda e: e.position)


def audit(store, history, rng, bookmarks=()):
    """The server must take appends and give every answer. `bookmarks` may be of other histories.
    Gives the log."""
    client, start = Client(store, history, rng), len(history.calls)
    client.read({"stream": STREAMS[0]})
    appends = history.all(Append)
    unanswered = [call for call in appends if call.ended == inf]
    for call in unanswered[-2:] + history.done(Append)[-2:] + rng.sample(appends, bool(appends)):
        client.send(call.request)
    client.append(STREAMS, subject=f"person-{10**6 + start}")
    own = [look.bookmark for look in history.done(Look) if look.checkpoint and look.ends_append]
    for bookmark in [*own[-2:], *bookmarks]:
        client.read({}, resumes=bookmark)
    log = read_everything(client)
    client.verify()
    # First, so that a broken promise is named even if the server has noticed it too.
    if log is not None:
        promises.check(history, log)

    expected = ["VERSION_CONFLICT", "CONDITION_FAILED", "SUBJECT_ERASED", "HISTORY_CHANGED"]
    expected.append("BEYOND_HEAD")  # for a condition that rests on what a restore cut off
    for call in history.calls[start:]:
        is_answered = call.succeeded or any(map(call.was_refused, expected))
        assert is_answered, f"{str(call)[:500]}\n{store.server.output}"
    return log


def is_from_recovery(event):
    return event.stream == "$erasures" and b'"recovery"' in event.data


def audit_rolled_back(store, history, log, least_head, rng):
    """After a restore or a repair, the store must have the start of `log`, up to `least_head` or
    further. Of all else that was answered, only the erasures must hold."""
    head = store.info().head
    assert head >= least_head
    sent = [replace(call, ended=inf) for call in history.all(Append) + history.all(Ack)]
    erasures = [replace(call, position=0) for call in history.all(Erase)]
    bookmarks = [look.bookmark for look in history.done(Look) if look.events][-2:]
    new_log = audit(store, History(sent + erasures), rng, bookmarks)
    # An earlier recovery may have recorded erasures too, so only those at the end are set aside.
    kept = list(dropwhile(is_from_recovery, reversed(new_log[:head])))[::-1]
    assert promises.ids(kept) == promises.ids(log[: len(kept)])


def audit_restored(machine, history, log, rng, is_newest_lost=False):
    """The newest generation left has every append that was answered before its backup began."""
    starts = sorted(call.began for call in history.done(Backup))
    began = max(starts[:-1] if is_newest_lost else starts, default=0)
    due = [call.answer.last_position for call in history.done(Append) if call.ended < began]
    audit_rolled_back(machine.start(), history, log, max(due, default=0), rng)


def history_at_cut(history, moment, image):
    """What is left of `history`, with a note of the keys that the cut left on the disk."""
    past = history.until(moment)
    past.add(Search(subjects_with_keys(image)))
    return past


def audit_after_cut(machine, history, moment, image, rng):
    """The server must start with no help. Checkpoints from after the cut are tried too."""
    lost = [look for look in history.done(Look) if look.ended >= moment and look.events]
    bookmarks = [look.bookmark for look in sorted(lost, key=lambda look: look.until)[:40:8]]
    return audit(machine.start(), history_at_cut(history, moment, image), rng, bookmarks)


def audit_backup_after_cut(machine, past, log, rng):
    """As if the data folder had not survived. `log` is what it would have had."""
    restored = machine.restore()
    assert restored.returncode == 0 or not past.done(Backup), restored.stderr
    if restored.returncode == 0:
        audit_restored(machine, past, log, rng)
    return restored.returncode == 0


def cut_power(machine, history, rng, count, tally):
    """At `count` moments of the trace. Gives one of the images, and its history, to go on from."""
    chosen = rng.randrange(count // 2, count)
    for number, (change, image) in enumerate(machine.power_cuts(count, rng)):
        what = f"a power cut before {change.kind.name} {change.path}"
        with machine.trying(image, what):
            log = audit_after_cut(machine, history, change.time, image, rng)
        tally("power cuts")
        if change.path.startswith("backups") or rng.random() < 0.1:
            with machine.trying(without_data(image), what):
                past = history.until(change.time)
                tally("restores after a power cut", audit_backup_after_cut(machine, past, log, rng))
        if number == chosen:
            sequel = image, history_at_cut(history, change.time, image)
    return sequel
