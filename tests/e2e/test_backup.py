"""Backups and restores. What they mean for keys is in test_backup_keys.py."""

import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest

from harness.command import printed
from harness.faults import Faults, flip_middle_byte, shim_environment
from harness.groups import Groups, fill, lanes
from harness.personal import EMAIL, signed_up
from harness.server import failed_start, run, wait_until
from harness.store import Store, event, noise, positions, refused
from harness.upkeep import contents, emails, is_killed, lose_and_restore, quipud, restore


@pytest.fixture
def server(start_server, backups):
    return start_server("--backup-dir", backups)


def generations(backups):
    return sorted(int(path.name) for path in backups.glob("generations/*"))


def test_a_restored_store_has_the_events_and_the_groups_progress(quipu, store, groups, backups):
    fill(store, lanes(60))
    member = groups.join()
    member.work(60)
    fill(store, lanes(40))
    store.append("user-1", [signed_up("p-1")], key="once")
    events, info = store.read(), store.info()
    (taken,) = printed(quipu("backup"))
    assert (taken["generation"], taken["folder"]) == (1, str(backups))
    assert (taken["head"], taken["checkpoint"]) == (101, info.checkpoint)

    lose_and_restore(store.server, backups)
    assert (store.read(), store.info().store_id) == (events, info.store_id)
    assert store.append("user-1", [signed_up("p-1")], key="once").duplicate
    assert sorted(positions(groups.join().drain())) == list(range(61, 102))
    assert store.verify(checkpoint=info.checkpoint).keys == 1


def test_a_backup_under_load_has_every_append_that_was_answered(store, backups):
    answered, done = [0], threading.Event()

    def write(name):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            events = [signed_up(f"{name}-{number}"), noise(2000)]
            answered.append(store.append(f"user-{name}.{number}", events).last_position)

    heads = {}
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in "abcd"]
        try:
            for enough in (50, 200, 400):
                wait_until(lambda enough=enough: len(answered) > enough)
                before, generation = max(answered), store.backup().generation
                assert generation.head >= before
                heads[generation.number] = generation.head
        finally:
            done.set()
    assert not any(writer.exception() for writer in writers)
    events = store.read()
    for number, head in heads.items():
        lose_and_restore(store.server, backups, number)
        assert store.read() == events[:head]
        store.verify()


def test_a_second_backup_copies_only_what_is_new(store):
    store.append("tape-1", [noise(1_000_000) for _ in range(3)])
    assert store.backup().copied_bytes > 3_000_000
    store.append("tape-1", [event()])
    second = store.backup()
    assert second.copied_bytes == second.bytes_to_copy < 300_000
    assert second.generation.size_bytes > 3_000_000
    assert not (store.server.data / "scratch").exists()


def test_old_generations_go_with_their_files_even_without_the_flags(start_server, backups):
    first = Store(start_server("--backup-dir", backups, "--backup-keep", 2))
    first.backup()
    first.server.stop()
    store = Store(start_server(data=first.server.data))
    for _ in range(4):
        store.append("tape-1", [event()])
        store.backup()
    assert generations(backups) == [4, 5]
    assert len(list(backups.glob("files/MANIFEST*"))) == 2
    listed = quipud("list-backups", "--from", backups).splitlines()
    assert ["up to position 3" in listed[0], "up to position 4" in listed[1]] == [True, True]
    lose_and_restore(store.server, backups, 4)
    assert store.info().head == 3


def test_a_generation_with_a_damaged_list_takes_no_good_ones_place(start_server, backups):
    store = Store(start_server("--backup-dir", backups, "--backup-keep", 2))
    store.backup()
    store.backup()
    (backups / "generations/2").write_bytes(b"")
    store.backup()
    assert generations(backups) == [1, 2, 3]
    store.backup()
    assert generations(backups) == [3, 4]


def test_resuming_from_a_history_that_a_restore_cut_off_is_refused(store, backups):
    fill(store, lanes(100))
    kept = store.backup().generation.checkpoint
    fill(store, lanes(50))
    subscription = store.subscribe()
    subscription.until(150)
    lose_and_restore(store.server, backups)
    fill(store, lanes(60))
    with refused("HISTORY_CHANGED") as failure:
        next(store.subscribe(after_checkpoint=subscription.last.checkpoint))
    assert "history has changed" in failure.message
    with refused("HISTORY_CHANGED"):
        store.verify(checkpoint=subscription.last.checkpoint)
    assert positions(store.subscribe(after_checkpoint=kept).until(160)) == list(range(101, 161))


def test_both_sides_of_a_forked_history_can_be_restored(store, backups):
    """The two sides make tables with the same numbers and sizes."""
    store.append("tape-1", [noise(100_000)])
    store.backup()
    histories = {}
    for side in "ab":
        lose_and_restore(store.server, backups, 1)
        store.append(f"user-{side}", [signed_up(f"p-{side}"), noise(100_000)])
        histories[store.backup().generation.number] = store.read()
    for number, events in histories.items():
        lose_and_restore(store.server, backups, number)
        assert store.read() == events
        store.verify()


def test_a_kill_at_any_step_of_a_backup_leaves_the_folder_working(store, server, backups, tmp_path):
    store.append("user-1", [signed_up("p-1")])
    store.backup()
    store.append("user-2", [signed_up("p-2")])
    server.stop()
    for folder in (server.data, backups):
        shutil.copytree(folder, tmp_path / "before" / folder.name)

    kills = 0
    for step in itertools.count(1, 3):
        for folder in (server.data, backups):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "before" / folder.name, folder)
        server.env = shim_environment(FAULTS_DIE_AT=step)
        server.launch()
        has_started = False
        with suppress(AssertionError, grpc.RpcError):
            server.wait_until_ready()
            has_started = True
            store.backup()
            break
        server.wait(status=-9)
        server.env = {}
        if not has_started:
            continue
        kills += 1
        restore(backups, tmp_path / f"step-{step}")
        server.start()
        assert not (server.data / "scratch").exists()
        store.backup()
        lose_and_restore(server, backups)
        assert emails(store) == {"user-1": EMAIL, "user-2": EMAIL}
        server.stop()
    server.kill()
    assert kills > 10


def test_a_stuck_backup_holds_up_nothing_but_another_backup(start_server, backups, tmp_path):
    faults = Faults(tmp_path / "faults", start_server, "--backup-dir", backups)
    store = faults.store
    store.append("user-1", [signed_up("p-1")])
    with faults.on("hold-copy-sync"):
        calls = [store.begin_backup()]
        faults.wait_for_held_sync()
        calls += [store.begin_verify() for _ in range(40)]
        store.append("user-2", [signed_up("p-2")])
        store.erase("p-1")
        assert emails(store) == {"user-1": None, "user-2": EMAIL}
        assert Groups(store).list() == []
    assert list(calls[0])[-1].generation.head == 1
    lose_and_restore(store.server, backups)
    assert emails(store) == {"user-1": None}


def test_a_backup_that_fails_or_is_cancelled_adds_no_generation(start_server, backups, tmp_path):
    faults = Faults(tmp_path / "faults", start_server, "--backup-dir", backups)
    store = faults.store
    store.append("tape-1", [event()])
    with faults.on("fail-copy-sync"), refused("SYSTEM"):
        store.backup()
    assert list(backups.glob("files/*")) == []
    with faults.on("hold-copy-sync"):
        call = store.begin_backup()
        faults.wait_for_held_sync()
        call.cancel()
        store.info()
        threading.Event().wait(0.2)  # beyond the end of its slice
    wait_until(lambda: store.info().open_calls == 1)
    assert store.backup().generation.number == 1


def test_without_a_folder_a_backup_says_what_to_do(start_server):
    result = run("quipu", "backup", "--server", start_server().address)
    assert (result.returncode, result.stdout) == (1, "")
    assert "--backup-dir" in result.stderr


def test_a_folder_that_is_not_this_stores_is_refused_and_left_alone(
    store, backups, start_server, tmp_path
):
    store.backup()
    store.server.stop()
    other = start_server()
    other.stop()
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "notes.txt").touch()
    before = contents(backups)
    for data, folder, cause in [
        (other.data, backups, "belongs to another store"),
        (other.data, tmp_path / "home", "neither empty nor a backup folder"),
        (other.data, store.server.data, "neither empty nor a backup folder"),
        (other.data, other.data / "backups", "outside the data folder"),
        (tmp_path / "lost", backups, "quipud restore"),
    ]:
        assert cause in failed_start("--data", data, "--backup-dir", folder)
    assert contents(backups) == before
    other.start()
    Store(other).erase("p-1")
    restore(backups, tmp_path / "lost")


def test_a_restore_never_overwrites_a_store(store, server, backups, tmp_path):
    assert "there is no backup" in restore(backups, tmp_path / "new", status=1)
    store.backup()
    assert "no generation 9" in restore(backups, tmp_path / "new", 9, status=1)
    assert "in use" in restore(backups, server.data, status=1)
    server.stop()
    before = contents(server.data)
    assert "not empty" in restore(backups, server.data, status=1)
    assert contents(server.data) == before
    assert "--from" in quipud("restore", "--data", tmp_path / "new", status=2)


def test_a_damaged_backup_is_not_restored_and_the_next_one_mends_it(store, backups, tmp_path):
    store.append("tape-1", [noise(100_000)])
    store.backup()
    table = max(backups.glob("files/*"), key=lambda path: path.stat().st_size)
    for path in (table, backups / "generations" / "1"):
        flip_middle_byte(path)
        assert f"{path} is damaged" in restore(backups, tmp_path / "new", status=1)
        assert list((tmp_path / "new").iterdir()) == []
    assert store.backup().generation.number == 2
    lose_and_restore(store.server, backups)
    store.verify()


def test_half_a_restore_is_not_served_and_can_be_run_again(store, backups, start_server, tmp_path):
    store.append("user-1", [signed_up("p-1")])
    store.backup()
    store.server.stop()
    for step in itertools.count(3, 5):
        data = tmp_path / f"step-{step}"
        if not is_killed(step, "restore", "--from", backups, "--data", data):
            break
        if (data / "restoring").exists():
            assert "run it again" in failed_start("--data", data)
        if (data / "restoring").exists() or not any(data.glob("*")):
            restore(backups, data)
        restored = Store(start_server(data=data))
        assert emails(restored) == {"user-1": EMAIL}
        restored.server.stop()
    assert step > 15
