"""The key file in a backup folder: erasure, rotation, and a folder that is away or shared."""

import itertools
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.faults import Faults, flip_byte
from harness.personal import BOX, EMAIL, damage_slot, signed_up, slot_offset, wrapped_key
from harness.server import failed_start
from harness.store import Store, refused
from harness.upkeep import contents, emails, is_killed, lose_and_restore, quipud, restore


@pytest.fixture
def server(start_server, backups):
    return start_server("--backup-dir", backups)


def sign_up(store, *names):
    for name in names:
        store.append(f"user-{name}", [signed_up(name)])


def holds(folder, needle):
    return any(needle in content for content in contents(folder).values())


def outside_key(path, option="--master-key-file"):
    if not path.exists():
        path.touch(0o600)
        path.write_text(os.urandom(32).hex())
    return [option, path]


@pytest.mark.parametrize("rotation", [None, "before the erasure", "after the erasure"])
def test_forgotten_in_every_generation(store, server, groups, backups, rotation):
    def rotate_if(moment):
        if rotation == moment:
            server.stop()
            old = (server.data / "master.key").read_bytes()
            quipud("rotate-key", "--data", server.data)
            assert not holds(backups, old)
            server.start()

    groups.join().leave()
    sign_up(store, "kim", "lee")
    store.backup()
    sign_up(store, "max")
    store.backup()
    rotate_if("before the erasure")
    key = wrapped_key(server, "kim")
    assert holds(backups, key)
    store.erase("kim")
    assert not holds(backups, key)
    store.backup()
    rotate_if("after the erasure")

    for generation, others in [(1, ["lee"]), (2, ["lee", "max"]), (3, ["lee", "max"])]:
        lose_and_restore(server, backups, generation)
        assert emails(store) == {"user-kim": None} | {f"user-{name}": EMAIL for name in others}
        assert [each.subject for each in next(store.subscribe()).erasures] == ["kim"]
        assert [each.subject for each in groups.join().take_erasures()] == ["kim"]
        with refused("SUBJECT_ERASED"):
            sign_up(store, "kim")
        store.verify()
    assert not holds(backups, EMAIL.encode())


def test_a_subject_who_is_not_in_the_backup_yet_stays_barred(store, backups):
    store.backup()
    sign_up(store, "kim", "lee")
    for name in ("lee", "never-seen"):
        store.erase(name)
    lose_and_restore(store.server, backups)
    for name in ("lee", "never-seen"):
        with refused("SUBJECT_ERASED"):
            sign_up(store, name)
    sign_up(store, "max", "kim")
    store.backup()
    lose_and_restore(store.server, backups)
    assert emails(store) == {"user-max": EMAIL, "user-kim": EMAIL}


def test_an_erasure_overtakes_a_key_that_is_being_copied(start_server, backups, tmp_path):
    faults = Faults(tmp_path / "faults", start_server, "--backup-dir", backups)
    store = faults.store
    names = [f"p-{number}" for number in range(3000)]
    store.append("user-all", [signed_up(name) for name in names])
    erased = names[::100]
    keys = [wrapped_key(store.server, name) for name in erased]
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-mirror-sync"):
            backup = pool.submit(store.backup)
            faults.wait_for_held_sync()
            erasures = [pool.submit(store.erase, name) for name in erased]
            time.sleep(0.2)
            assert not any(each.done() for each in erasures)
        assert all(each.result() for each in (backup, *erasures))
    assert not any(key in (backups / "keys").read_bytes() for key in keys)
    lose_and_restore(store.server, backups)
    assert [e.erased[0].subject for e in store.read() if e.erased] == erased


def test_a_store_and_its_restored_copy_remember_the_folder(store, backups, start_server, tmp_path):
    sign_up(store, "kim", "lee")
    store.backup()
    store.server.stop()
    restore(backups, tmp_path / "copy")
    for data, name in [(store.server.data, "kim"), (tmp_path / "copy", "lee")]:
        server = start_server(data=data)
        key = wrapped_key(server, name)
        Store(server).erase(name)
        assert not holds(backups, key)
        server.stop()
    server.start()
    assert emails(Store(server)) == {"user-kim": None, "user-lee": None}


def test_an_erasure_fails_whole_until_the_folder_is_back(store, server, backups, tmp_path):
    sign_up(store, "kim")
    store.backup()
    key = wrapped_key(server, "kim")
    backups.rename(tmp_path / "unmounted")
    backups.mkdir()
    for _ in range(2):
        for attempt in (lambda: store.erase("kim"), store.backup):
            with refused("SYSTEM") as failure:
                attempt()
            assert "quipud forget-backups" in failure.message
        assert store.erase("kim", dry_run=True).erasure.events == 1
        server.restart()
    assert (emails(store), list(backups.iterdir())) == ({"user-kim": EMAIL}, [])
    server.stop()
    assert "cannot reach" in quipud("rotate-key", "--data", server.data, status=1)
    server.start()
    sign_up(store, "lee")

    (tmp_path / "unmounted").replace(backups)
    assert not store.erase("kim").already_erased
    assert not holds(backups, key)


def test_an_erasure_whose_sync_fails_there_can_be_repeated(start_server, backups, tmp_path):
    faults = Faults(tmp_path / "faults", start_server, "--backup-dir", backups)
    store = faults.store
    sign_up(store, "kim")
    store.backup()
    with faults.on("fail-mirror-sync"), refused("SYSTEM"):
        store.erase("kim")
    sign_up(store, "lee")
    store.backup()
    assert store.erase("kim").erasure.events == 1
    lose_and_restore(store.server, backups, 1)
    assert emails(store) == {"user-kim": None}


def test_a_folder_may_move_but_is_given_up_only_on_request(store, backups, start_server, tmp_path):
    data, moved, fresh = store.server.data, tmp_path / "moved", tmp_path / "fresh"
    sign_up(store, "kim", "lee")
    store.backup()
    store.server.stop()
    assert "forget-backups" in failed_start("--data", data, "--backup-dir", fresh)
    backups.rename(moved)
    assert "forget-backups" in failed_start("--data", data, "--backup-dir", fresh)
    start_server("--backup-dir", moved, data=data).stop()

    assert str(moved) in quipud("forget-backups", "--data", data)
    server = start_server(data=data)
    key = wrapped_key(server, "kim")
    Store(server).erase("kim")
    server.stop()
    assert holds(moved, key)
    start_server("--backup-dir", moved, data=data)
    assert not holds(moved, key)


def test_a_trial_copy_cannot_spoil_the_folder(store, server, backups, start_server, tmp_path):
    sign_up(store, "kim")
    store.backup()
    trial = tmp_path / "trial"
    restore(backups, trial)
    assert "trial copy" in failed_start("--data", trial)
    quipud("forget-backups", "--data", trial)
    copy = Store(start_server(data=trial))
    sign_up(copy, "max")
    copy.erase("kim")
    copy.server.stop()
    sign_up(store, "lee")
    store.backup()
    server.stop()

    before = contents(backups)
    assert "another copy" in failed_start("--data", trial, "--backup-dir", backups)
    assert contents(backups) == before


def test_each_key_file_mends_the_other(store, server, backups):
    sign_up(store, "kim", "lee")
    store.backup()
    flip_byte(backups / "keys", slot_offset(server, "lee") + BOX.start)
    store.backup()
    server.stop()
    damage_slot(server, "kim")
    server.start()
    assert emails(store) == {"user-kim": EMAIL, "user-lee": EMAIL}
    lose_and_restore(server, backups, 1)
    assert emails(store) == {"user-kim": EMAIL, "user-lee": EMAIL}


@pytest.mark.parametrize("offset", [0, 135, BOX.start], ids=["state", "store id", "box"])
def test_a_damaged_header_costs_no_key_in_either_file(store, server, backups, offset):
    sign_up(store, "kim")
    store.backup()
    server.stop()
    for folder in (server.data, backups):
        flip_byte(folder / "keys", offset)
    server.start()
    assert emails(store) == {"user-kim": EMAIL}
    store.backup()
    flip_byte(backups / "keys", offset)
    lose_and_restore(server, backups)
    assert emails(store) == {"user-kim": EMAIL}


def test_a_backup_whose_erasures_cannot_be_read_is_given_up_only_on_request(store, backups):
    sign_up(store, "kim")
    store.backup()
    store.server.stop()
    (backups / "keys").write_bytes(b"")
    assert "forget-backups" in failed_start("--data", store.server.data)


def test_a_lost_key_file_is_made_again_with_what_the_backup_has(store, server):
    sign_up(store, "kim")
    store.backup()
    sign_up(store, "lee")
    server.stop()
    (server.data / "keys").unlink()
    assert "give-up-keys" in failed_start("--data", server.data)
    assert '"kim"' not in quipud("give-up-keys", "--data", server.data, "--lost", 1)
    server.start()
    assert emails(store) == {"user-kim": EMAIL, "user-lee": None}


def test_a_key_that_no_copy_has_is_given_up_only_on_request(store, server, backups, tmp_path):
    with refused("VERSION_CONFLICT"):
        store.append("user-eve", [signed_up("eve")], expect=5)
    sign_up(store, "kim", "lee")
    store.backup()
    server.stop()
    for name in ("eve", "kim"):
        for folder in (server.data, backups):
            flip_byte(folder / "keys", slot_offset(server, name) + BOX.start)
    assert "give-up-keys" in failed_start("--data", server.data)

    def give_up(*flags, status=1):
        return quipud("give-up-keys", "--data", server.data, *flags, status=status)

    backups.rename(tmp_path / "unmounted")
    assert "cannot reach" in give_up("--lost", 2)
    (tmp_path / "unmounted").rename(backups)
    for consent in ([], ["--lost", 1]):
        told = give_up(*consent)
        assert ['"kim"' in told, '"lee"' in told, "--lost 2" in told] == [True, False, True]
    give_up("--lost", 2, status=0)
    assert "No key is lost" in give_up(status=0)

    server.start()
    for _ in range(2):
        assert emails(store) == {"user-kim": None, "user-lee": EMAIL}
        assert [(e.subject, e.caller) for e in next(store.subscribe()).erasures] == [
            ("kim", "recovery")
        ]
        store.verify()
        lose_and_restore(server, backups)


def test_a_backup_fails_rather_than_lack_a_key(store, server):
    sign_up(store, "kim")
    damage_slot(server, "kim")
    with refused("DAMAGED"):
        store.backup()


def test_a_backup_puts_back_a_master_key_that_the_folder_has_lost(store, server, backups):
    sign_up(store, "kim")
    (backups / "master.key").unlink()
    store.backup()
    lose_and_restore(server, backups)
    assert emails(store) == {"user-kim": EMAIL}


def test_a_backup_fails_if_the_folders_key_file_no_longer_opens(store, backups):
    flip_byte(backups / "keys", BOX.start)
    with refused("SYSTEM"):
        store.backup()


def test_a_master_key_from_outside_is_never_backed_up(start_server, backups, tmp_path):
    flags = outside_key(tmp_path / "outside.key")
    store = Store(start_server("--backup-dir", backups, *flags))
    sign_up(store, "kim")
    store.backup()
    store.server.stop()
    key = flags[1].read_text()
    assert not holds(backups, key.encode())
    assert not holds(backups, bytes.fromhex(key))
    assert "no master key" in restore(backups, tmp_path / "copy")
    assert "master key is missing" in failed_start("--data", tmp_path / "copy")
    assert emails(Store(start_server(*flags, data=tmp_path / "copy"))) == {"user-kim": EMAIL}


@pytest.mark.parametrize(
    "route",
    ["folder to folder", "folder to file", pytest.param("file to file", marks=pytest.mark.long)],
)
def test_a_kill_at_any_step_of_a_rotation_leaves_both_whole(start_server, backups, tmp_path, route):
    source, _, target = route.split()
    old = outside_key(tmp_path / "old.key") if source == "file" else []
    new = outside_key(tmp_path / "new.key") if target == "file" else []
    change = [*old, *(["--new-master-key-file", new[1]] if new else [])]
    store = Store(start_server("--backup-dir", backups, *old))
    sign_up(store, "kim", "lee")
    store.backup()
    store.server.stop()
    data, before = store.server.data, tmp_path / "before"
    for folder in (data, backups):
        shutil.copytree(folder, before / folder.name)

    def flags_for(folder):
        is_switched = contents(folder)["keys"] != contents(before / folder.name)["keys"]
        return new if is_switched else old

    def check_restorable(flags, kim):
        copy = tmp_path / "copy"
        restore(backups, copy)
        quipud("forget-backups", "--data", copy)
        server = start_server(*flags, data=copy)
        assert emails(Store(server)) == {"user-kim": kim, "user-lee": EMAIL}
        server.stop()
        shutil.rmtree(copy)

    for step in itertools.count(1):
        for folder in (data, backups):
            shutil.rmtree(folder)
            shutil.copytree(before / folder.name, folder)
        if not is_killed(step, "rotate-key", "--data", data, *change):
            break
        check_restorable(flags_for(backups), kim=EMAIL)
        if step % 2:
            quipud("rotate-key", "--data", data, *change)
        flags = flags_for(data)
        server = start_server(*flags, data=data)
        Store(server).erase("kim")
        server.stop()
        left = [path.name for path in backups.glob("*key*")]
        assert sorted(left) == (["keys"] if flags else ["keys", "master.key"])
        check_restorable(flags, kim=None)
    assert step > 12
