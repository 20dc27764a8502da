"""Holes in RocksDB's own files, which random cuts and damage meet too seldom."""

import itertools
import re

import pytest

from harness.faults import flip_byte
from harness.groups import Groups, fill
from harness.server import wait_until
from harness.store import event, noise, query
from harness.upkeep import contents
from rig.audit import audit_after_cut
from rig.clients import work
from rig.disk import SECTOR_BYTES, Content, Disk, Kind, by_sector, read_image
from rig.history import History

BLOCK_BYTES, HEADER_BYTES = 32 * 1024, 7


def torn_manifests(machine):
    """Gives the moment of each sync of the manifest, and disks that lack one sector of it."""
    disk, pieces = Disk(machine.image), []
    for change in machine.changes():
        if "db/MANIFEST" in change.path and change.kind == Kind.WRITE:
            pieces += by_sector(change)
        elif "db/MANIFEST" in change.path and change.kind == Kind.SYNC:
            for lost in pieces if len(pieces) > 1 else []:
                image = disk.image()
                image[change.path].apply(lost._replace(data=bytes(len(lost.data))))
                yield change.time, image
            pieces = []
        disk.apply(change)


def test_a_power_cut_may_tear_the_manifest(machine, rng, tally):
    history = History()
    for _ in range(rng.randrange(5)):  # the fourth flush brings on a compaction
        work(machine.start(), history, rng, calls=5)
        machine.stop()
    machine.boot(machine.disk().image())
    work(machine.start(), history, rng, calls=12)
    machine.stop()

    mended = 0
    for moment, image in list(torn_manifests(machine)):
        with machine.trying(image, "a torn manifest"):
            if rng.random() < 0.2 and history.until(moment).calls:
                repaired = machine.run("repair")
                assert repaired.returncode == 0, repaired.stderr
                mended += "is torn" in repaired.stderr
            audit_after_cut(machine, history, moment, image, rng)
            mended += "is torn" in machine.server.output
    assert mended
    tally("torn manifests", mended)


def refusal(machine):
    assert not machine.try_start()
    machine.stop(allowed=[1])
    return machine.server.output


def zero_to_end_of_sector(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(SECTOR_BYTES - offset % SECTOR_BYTES))


def test_a_hole_that_hides_an_answered_append_is_refused(machine):
    machine.start().append("cart-7", [noise(1000)])
    machine.stop()
    store = machine.start()
    (manifest,) = machine.data.glob("db/MANIFEST-*")
    size = manifest.stat().st_size
    store.append("cart-7", [event()])
    machine.stop()
    zero_to_end_of_sector(manifest, size)

    before = contents(machine.data)
    assert "is torn or damaged" in refusal(machine)
    assert machine.run("repair").returncode == 1
    assert contents(machine.data) == before


def test_a_torn_manifest_is_left_as_it_is_if_an_index_lacks_a_table(machine):
    for _ in range(2):
        machine.start().append("cart-7", [event()])
        machine.stop()
    (manifest,) = machine.data.glob("db/MANIFEST-*")
    manifest.write_bytes(manifest.read_bytes() + bytes(20))
    next(path for path in machine.data.glob("db/*.sst") if b"names" in path.read_bytes()).unlink()

    before = contents(machine.data)
    assert "is torn or damaged" in refusal(machine)
    assert contents(machine.data) == before


def records(block):
    while block:
        size = HEADER_BYTES + int.from_bytes(block[4:6], "little")
        yield block[:size]
        block = block[size:]


@pytest.mark.parametrize(
    "life",
    ["join kill", "join backup join kill", "stop join kill stop", "stop join kill join kill"],
)
def test_no_end_of_the_manifest_drops_a_group_unnoticed(machine, life):
    store, names = None, []
    for step in life.split():
        store = store or machine.start()
        if step == "join":
            names.append(f"group-{len(names)}")
            Groups(store).join(names[-1]).leave()
        elif step == "backup":  # which flushes
            store.backup()
        else:
            store = machine.stop() if step == "stop" else machine.switch_off()

    sound = read_image(machine.folder)
    path = max(path for path in sound if "db/MANIFEST" in path)
    written = list(records((machine.folder / path).read_bytes()))
    refusals = 0
    for count, tail in itertools.product(range(len(written)), [b"", b"garbage" * 2]):
        kept = b"".join(written[:count]) + tail
        with machine.trying(sound | {path: Content(bytearray(kept), len(kept))}, f"record {count}"):
            if store := machine.try_start():
                assert [group.group for group in Groups(store).list()] == names
            refusals += not store
    assert refusals


def with_hole(written, hole):
    """RocksDB goes on at the next block, if a record happens to begin there."""
    return b"".join(written[:hole]).ljust(BLOCK_BYTES, b"\0") + b"".join(written[hole + 1 :])


def kill_after_a_shared_sync(machine):
    """Gives the write-ahead log, its records, and the first of several that one sync covers."""
    store = machine.start()
    store.append("cart-7", [event()])
    wal = max(machine.data.glob("db/*.log"))
    groups = Groups(store)
    member = groups.join(query=query(types=["Paid"], tags=["vip"]), heartbeat_ms=60_000)
    first = len(list(records(wal.read_bytes())))
    for _ in range(2):  # a group that only passes events over has no answer to sync for
        size = wal.stat().st_size
        store.append("cart-7", [event("Paid"), event(tags=["vip"])])
        wait_until(lambda size=size: wal.stat().st_size > size)
    member.leave()
    for name in ("later", "last"):
        groups.join(name).leave()
    machine.switch_off()
    return wal, list(records(wal.read_bytes())), first


def test_a_hole_in_the_write_ahead_log_is_not_passed_over(machine):
    wal, written, hole = kill_after_a_shared_sync(machine)
    wal.write_bytes(with_hole(written, hole))
    assert "lacks changes to groups" in refusal(machine)
    (machine.data / "answered").unlink()  # the later writes show it too
    assert "lacks changes to groups" in refusal(machine)
    assert "Possibly lost" in machine.run("repair").stdout


def test_a_power_cut_may_leave_a_hole_among_unsynced_writes(machine):
    wal, written, hole = kill_after_a_shared_sync(machine)
    wal.write_bytes(with_hole(written[: hole + 2], hole))
    (machine.data / "answered").unlink()
    for count in range(1, 4):
        groups = Groups(machine.start())
        assert len(groups.list()) == count
        groups.join(f"group-{count}").leave()
        machine.switch_off()


def test_a_repair_that_reads_past_a_lost_write_says_so(machine):
    store = machine.start()
    store.append("cart-7", [event()])
    Groups(store).join(query=query(*({"tags": [f"{n:0200}"]} for n in range(400)))).leave()
    Groups(store).join("later").leave()
    machine.switch_off()
    flip_byte(max(machine.data.glob("db/*.log")), BLOCK_BYTES + 100)
    assert "lacks changes to groups" in refusal(machine)
    assert "Possibly lost" in machine.run("repair").stdout


def test_a_groups_write_is_synced_before_one_that_builds_on_it(machine):
    """A power cut may keep a later write to the write-ahead log without an earlier one."""
    store = machine.start()
    fill(store, ["cart-7", "cart-8"])
    groups = Groups(store)
    member = groups.join()
    member.take(2)
    member.send(parks=[1, 2])
    member.drain()
    groups.release("cart-7", "cart-7", "cart-8")  # the repeat makes it write twice
    member.drain()
    machine.stop()

    bases, unsynced = 0, False
    for change in machine.changes():
        if change.path.endswith(".log") and change.kind == Kind.SYNC:
            unsynced = False
        elif change.path.endswith(".log") and b"Smail" in bytes(change.data):
            assert not unsynced
            unsynced = bool(re.search(b"[QPB]mail", change.data))
            bases += unsynced
    assert bases >= 3
