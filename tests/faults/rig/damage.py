"""Makes a store, damages one of its files, and sees what a server makes of it."""

import re

from harness.groups import GROUP, Groups
from rig import promises
from rig.audit import audit, audit_rolled_back, read_everything
from rig.clients import Client, work
from rig.disk import Content, sort_of

# How much likelier than another sort of file each of these is to be damaged.
WEIGHTS = {
    "data/db/.sst": 16,
    "data/db/.log": 5,
    "data/db/MANIFEST-": 5,
    "data/journal/": 10,
    "data/keys": 5,
    "backups/keys": 2,
}


def flip_a_bit(content, rng):
    content.data[rng.randrange(len(content.data))] ^= 1 << rng.randrange(8)
    return content


def zero_a_sector(content, rng):
    start = rng.randrange(0, len(content.data), 512)
    content.data[start : start + 512] = bytes(len(content.data[start : start + 512]))
    return content


def cut_short(content, rng):
    size = rng.choice([0, len(content.data) - 1, *rng.choices(range(len(content.data)), k=4)])
    return Content(content.data[:size], size)


def remove(content, rng):
    return None


def damaged(image, rng):
    """Gives a copy, and what was done to it."""
    files = [path for path, content in image.items() if content and content.data]
    sorts = sorted(set(map(sort_of, files)))
    (sort,) = rng.choices(sorts, [WEIGHTS.get(each, 1) for each in sorts])
    path = rng.choice([path for path in files if sort_of(path) == sort])
    (damage,) = rng.choices([flip_a_bit, zero_a_sector, cut_short, remove], [4, 2, 2, 1])
    copy = image | {path: damage(image[path].copy(), rng)}
    if damage is remove:
        del copy[path]
    return copy, f"{damage.__name__} on {path}"


def make_store(machine, history, rng, is_killed):
    """Gives its log. A server that is killed leaves a journal and a write-ahead log."""
    for _ in range(2):
        work(machine.start(), history, rng, calls=12)
        machine.stop()
    store = machine.start()
    Client(store, history, rng).back_up()
    work(store, history, rng, calls=12)
    log = audit(store, history, rng)
    machine.switch_off() if is_killed else machine.stop()
    return log


def is_noticed(machine, history, log, rng):
    """Whatever answers the server gives must be true to `log`."""
    store = machine.try_start()
    if not store:
        machine.stop(allowed=[1])
        assert "quipud: " in machine.server.output
        return True
    start = len(history.calls)
    client = Client(store, history, rng)
    read_everything(client)
    client.verify()
    promises.check(history, log)
    machine.stop()
    return not all(call.succeeded for call in history.calls[start:])


def repair(machine, history, log, rng):
    """Follows the command's advice. Says how that ended, or gives None if a backup is needed."""
    result = machine.run("repair")
    if advice := re.search(r"--drop-after (\d+)", result.stderr):
        result = machine.run("repair", "--drop-after", advice[1])
    assert result.returncode in (0, 1), result.stderr
    store = result.returncode == 0 and machine.try_start()
    if not store:
        return None
    if not advice:
        audit(store, history, rng)
        return "repaired whole"
    groups = Groups(store)
    if GROUP in result.stdout:
        groups.reset()
    audit_rolled_back(store, history, log, int(advice[1]), rng)
    return "repaired with a stated loss"
