"""The key file and the master key: syncing, recovery, sources and rotation."""

import base64
import itertools
import json
import os
import shutil
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.faults import shim_environment
from harness.personal import EMAIL, damage_slot, places_holding, signed_up, subjects, wrapped_key
from harness.server import failed_start, run
from harness.store import Store, event, outcome, part, refused, request


def fill(server):
    """Leaves it stopped, with one subject erased and one not."""
    Store(server).append("user-1", [signed_up("p-1"), signed_up("p-2")])
    Store(server).erase("p-1")
    server.stop()
    return server.data


def check_filled(server):
    assert [json.loads(e.data)["email"] for e in Store(server).read()] == [None, EMAIL]
    assert len(Store(server).read("$erasures")) == 1
    server.stop()


def key_files(data):
    return sorted(path.name for path in data.iterdir() if "key" in path.name)


def write_key(path, text=None):
    path.touch(0o600)
    path.write_bytes(os.urandom(32).hex().encode() if text is None else text)
    return path


def rotate(data, *flags, status=0, env=None):
    result = run("quipud", "rotate-key", "--data", data, *flags, env=env)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_a_key_is_synced_before_its_event_is_written(faults):
    store = faults.store
    with faults.on("hold-key-sync"):
        call = store.begin(request(part("user-1", [signed_up("p-1", id="a label in clear")])))
        faults.wait_for_held_sync()
        time.sleep(0.2)
        assert not call.done()
        assert places_holding(store.server, b"a label in clear") == []
    assert outcome(call).last_position == 1
    assert places_holding(store.server, b"a label in clear")


def test_an_erasure_is_not_answered_or_shown_before_its_tombstone_is_synced(faults):
    store = faults.store
    store.append("user-1", [signed_up("p-1")])
    with ThreadPoolExecutor() as pool:
        with faults.on("hold-key-sync"):
            erasing = pool.submit(store.erase, "p-1")
            faults.wait_for_held_sync()
            time.sleep(0.2)
            assert not erasing.done()
            assert store.read("$erasures") == []
        assert erasing.result().erasure.position == 2


def test_an_erasure_whose_tombstone_fails_is_finished_at_the_next_start(faults):
    store = faults.store
    store.append("user-1", [signed_up("p-1")])
    with faults.on("fail-key-sync"), refused("OUTCOME_UNKNOWN"):
        store.erase("p-1")
    with refused("UNAVAILABLE"):
        store.erase("p-1")
    store.server.restart()
    assert store.erase("p-1").already_erased
    assert subjects(store.read()[0].erased) == ["p-1"]


def test_an_old_key_file_does_not_bring_an_erased_subject_back(store, server):
    store.append("user-1", [signed_up("p-1"), signed_up("p-2")])
    old, key = (server.data / "keys").read_bytes(), wrapped_key(server, "p-1")
    store.erase("p-1")
    server.stop()
    (server.data / "keys").write_bytes(old)
    server.start()
    assert places_holding(server, key) == []
    check_filled(server)


def test_an_old_key_file_that_lacks_a_key_stops_the_start(store, server):
    old = (server.data / "keys").read_bytes()
    store.append("user-1", [signed_up("p-1")])
    server.stop()
    (server.data / "keys").write_bytes(old)
    assert "out of date" in failed_start("--data", server.data)


def test_a_new_key_file_gives_an_old_log_its_erasures(store, server, start_server, tmp_path):
    store.append("user-1", [signed_up("p-1"), signed_up("p-2")])
    server.stop()
    old = shutil.copytree(server.data, tmp_path / "old")
    server.start()
    store.append("user-1", [signed_up("later"), signed_up("later-erased")])
    for subject in ("p-1", "later-erased"):
        store.erase(subject)
    shutil.copy(server.data / "keys", old)

    restored = Store(start_server(data=old))
    restored.server.restart()
    erasures = next(restored.subscribe()).erasures
    assert [(e.subject, e.caller, e.events) for e in erasures] == [
        ("p-1", "recovery", 1),
        ("later-erased", "recovery", 0),
    ]
    restored.append("user-1", [signed_up("later")])
    assert [subjects(e.personal) for e in restored.read()] == [[], ["p-2"], ["later"]]


def test_a_torn_tombstone_is_written_again(server):
    data = fill(server)
    damage_slot(server, "p-1")
    assert "start and stop the server first" in rotate(data, status=1)
    server.start()
    with refused("SUBJECT_ERASED"):
        Store(server).append("user-1", [signed_up("p-1")])
    check_filled(server)
    rotate(data)


def test_a_torn_key_that_no_event_needs_is_given_up(store, server):
    with refused("VERSION_CONFLICT"):
        store.append("user-1", [signed_up("p-1")], expect=5)
    server.kill()
    damage_slot(server, "p-1")
    server.start()
    store.append("user-1", [signed_up("p-1")])
    server.restart()
    assert EMAIL.encode() in store.read()[0].data


def test_a_missing_or_wrong_key_stops_the_start_and_says_so(server, start_server, tmp_path):
    data, other = fill(server), fill(start_server())
    cases = [
        ("keys", None, "keys is missing"),
        ("keys", b"", "is not a key file"),
        ("master.key", None, "the master key is missing"),
        ("master.key", b"", "does not give a master key"),
        ("master.key", (other / "master.key").read_bytes(), "wrong master key"),
    ]
    for name, content, cause in cases:
        (data / name).rename(tmp_path / name)
        if content is not None:
            write_key(data / name, content)
        before = key_files(data)
        assert cause in failed_start("--data", data)
        assert key_files(data) == before
        (tmp_path / name).replace(data / name)
    server.start()
    check_filled(server)
    for name in ("keys", "master.key"):
        shutil.copy(other / name, data)
    assert "another store's" in failed_start("--data", data)


def test_a_master_key_comes_from_a_file_or_a_command_in_any_spelling(start_server, tmp_path):
    key = bytes(range(32))
    file = write_key(tmp_path / "outside.key", key)
    server = start_server("--master-key-file", file)
    data = fill(server)
    assert key_files(data) == ["keys"]
    for text in (
        key.hex().encode(),
        b"\xef\xbb\xbf" + key.hex().upper().encode() + b"\r\n",
        base64.b64encode(key) + b"\n",
    ):
        write_key(file, text)
        server.start()
        check_filled(server)
        assert places_holding(server, key) == places_holding(server, text.strip()) == []
    check_filled(start_server("--master-key-command", f"base64 -d '{file}'", data=data))
    check_filled(start_server(env={"QUIPU_MASTER_KEY_COMMAND": f"cat '{file}'"}, data=data))

    for flags, cause in [
        ([], "the master key is missing"),
        (["--master-key-file", tmp_path / "absent"], "No such file"),
        (["--master-key-file", write_key(tmp_path / "other.key")], "wrong master key"),
        (["--master-key-command", "echo hunter2"], "does not give a master key"),
        (["--master-key-command", f"echo {'A' * 40}éA="], "does not give a master key"),
        (["--master-key-command", f"cat '{file}'; false hunter2"], "command failed"),
    ]:
        message = failed_start("--data", data, *flags)
        assert cause in message
        assert "hunter2" not in message
    both = ["--master-key-file", file, "--master-key-command", "true"]
    assert "not both" in failed_start("--data", data, *both, status=2)


def test_key_files_are_for_their_owner_only(server):
    def modes():
        return [stat.S_IMODE((data / name).stat().st_mode) for name in key_files(data)]

    data = fill(server)
    assert modes() == [0o600, 0o600]
    rotate(data)
    assert modes() == [0o600, 0o600]
    for name in key_files(data):
        (data / name).chmod(0o644)
    server.start()
    assert modes() == [0o600, 0o600]


def test_a_rotation_leaves_a_stray_key_file_without_its_master_key(server, store):
    store.append("user-1", [event()])
    assert "in use" in rotate(server.data, status=1)
    server.stop()
    stray = (server.data / "keys").read_bytes()
    master = (server.data / "master.key").read_bytes()
    rotate(server.data)
    assert places_holding(server, master.strip()) == []
    (server.data / "keys").write_bytes(stray)
    assert "wrong master key" in failed_start("--data", server.data)


def test_a_rotation_that_cannot_be_right_changes_nothing(start_server, tmp_path):
    file, other = write_key(tmp_path / "old.key"), write_key(tmp_path / "other.key")
    data = fill(start_server("--master-key-file", file))
    before = (data / "keys").read_bytes()
    old, new = "--master-key-file", "--new-master-key-file"
    for flags, cause in [
        ([old, file], "name the new one"),
        ([old, file, new, file], "the same as the old one"),
        ([old, other, new, write_key(tmp_path / "new.key")], "wrong master key"),
        ([old, file, "--new-master-key-command", "false"], "command failed"),
    ]:
        assert cause in rotate(data, *flags, status=1)
    assert (key_files(data), (data / "keys").read_bytes()) == (["keys"], before)


def test_a_rotation_keeps_a_new_master_key_that_was_put_in_the_data_folder(server, start_server):
    data = fill(server)
    beside = write_key(data / "master.key.new")
    rotate(data, "--new-master-key-file", beside)
    rotate(
        data, "--master-key-file", beside, "--new-master-key-file", write_key(data / "master.key")
    )
    check_filled(start_server(data=data))


@pytest.mark.parametrize("route", ["folder to folder", "folder to file", "file to file"])
def test_a_kill_at_any_step_of_a_rotation_loses_no_key(start_server, tmp_path, route):
    def flags(name, place, option):
        return [option, write_key(tmp_path / name)] if place == "file" else []

    source, _, target = route.split()
    old = flags("old.key", source, "--master-key-file")
    new = flags("new.key", target, "--new-master-key-file")
    after = ["--master-key-file", new[1]] if new else []
    original = fill(start_server(*old))

    for step in itertools.count(1):
        data = shutil.copytree(original, tmp_path / f"step-{step}")
        env = shim_environment(FAULTS_DIE_AT=step)
        status = run("quipud", "rotate-key", "--data", data, *old, *new, env=env).returncode
        if status == 0:
            break
        assert status == -signal.SIGKILL
        is_switched = (data / "keys").read_bytes() != (original / "keys").read_bytes()
        started = shutil.copytree(data, tmp_path / f"started-{step}")
        check_filled(start_server(*(after if is_switched else old), data=started))
        assert not list(started.glob("*.draft"))

        rotate(data, *old, *new)
        check_filled(start_server(*after, data=data))
        assert key_files(data) == (["keys"] if new else ["keys", "master.key"])
    assert step > 8
