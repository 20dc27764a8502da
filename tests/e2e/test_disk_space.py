"""The floor of free space, on a disk that tools/faults.c plays."""

import os
import tempfile
from pathlib import Path

import pytest

from harness.faults import Faults
from harness.groups import Groups
from harness.personal import EMAIL, signed_up
from harness.server import failed_start, wait_until
from harness.snapshots import take
from harness.store import MIB, Store, event, outcome, part, reasons, refused, request


def is_refused(store):
    return outcome(store.begin(request(part("probe-1", [], expect=0)))) == "DISK_FULL"


def fill_up(faults):
    faults.set_disk_size(100 * MIB)
    wait_until(lambda: is_refused(faults.store))


def test_a_disk_that_fills_up_refuses_appends_until_it_has_room(faults):
    store = faults.store
    faults.set_disk_size(200 * MIB)
    first = store.append("user-1", [signed_up("p-1"), signed_up("p-2")], key="once")
    noise, answered = event(data=os.urandom(MIB), content_type="image/png"), 0
    with refused("DISK_FULL"):
        while answered < 200:
            answered = store.append("tape-1", [noise], expect=answered).streams[0].version
    assert 5 < answered < 72
    assert "appends are refused" in store.server.output

    fill_up(faults)
    assert len(store.read("tape-1")) == answered
    again = store.append("user-1", [signed_up("p-1"), signed_up("p-2")], key="once")
    assert (again.duplicate, again.first_position) == (True, first.first_position)
    assert reasons(store.batch([request(part("user-2", [signed_up("p-3")]))])) == ["DISK_FULL"]
    assert store.info().subjects == 2
    store.erase("p-1")
    assert len(Groups(store).join(stream="user-1").drain()) == 2
    store.server.kill()
    store.server.start()
    assert is_refused(store)
    assert [EMAIL.encode() in e.data for e in store.read("user-1")] == [False, True]

    faults.set_disk_size(2000 * MIB)
    wait_until(lambda: not is_refused(store))
    store.append("tape-1", [noise], expect=answered)
    store.verify()


def test_snapshots_and_backups_onto_the_full_disk_are_refused(start_server, backups, tmp_path):
    faults = Faults(tmp_path / "faults", start_server, "--backup-dir", backups)
    store = faults.store
    store.append("cart-7", [event()])
    fill_up(faults)
    for attempt in (store.backup, lambda: take(store, "cart-7")):
        with refused("DISK_FULL"):
            attempt()
    assert list(backups.glob("*/*")) == []
    faults.clear()
    wait_until(lambda: not is_refused(store))
    assert take(store, "cart-7")
    assert store.backup().generation.number == 1


def test_a_full_store_can_be_backed_up_onto_another_disk(start_server, tmp_path):
    other = Path("/dev/shm")
    if not os.access(other, os.W_OK) or other.stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir=other) as folder:
        faults = Faults(tmp_path / "faults", start_server, "--backup-dir", folder)
        faults.store.append("cart-7", [event()])
        fill_up(faults)
        assert faults.store.backup().generation.head == 1


def test_the_floor_can_be_set(start_server, tmp_path):
    assert is_refused(Store(start_server("--min-free", "100000TiB")))
    assert "at least 64MiB" in failed_start("--data", tmp_path, "--min-free", "1MiB", status=2)
