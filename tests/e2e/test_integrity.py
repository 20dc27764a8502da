"""Finding damage with `quipu verify`, and mending it with `quipud repair`."""

import itertools
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.command import printed
from harness.faults import edit_db, flip_byte, flip_middle_byte
from harness.groups import fill
from harness.personal import EMAIL, damage_slot, signed_up
from harness.server import failed_start
from harness.store import Store, blob, event, part, positions, query, refused, request
from harness.upkeep import contents, is_killed, problems, quipud


def number(position):
    return position.to_bytes(8, "big")


def write_ledger(store):
    """Ten records of one event each, in two streams. Leaves the server stopped."""
    for n in range(1, 11):
        entry = event(data={"amount": f"EUR {n:03}"}, tags=[f"t{n % 3}"])
        store.append(f"ledger-{n % 2}", [entry], key=f"k{n}")
    events = store.read()
    store.server.stop()
    return events


def alter(data, family, old=b"EUR 005", new=b"EUR 905"):
    key, value = next(pair for pair in edit_db(data, family).items() if old in pair[1])
    edit_db(data, family, key, value.replace(old, new))


def repair(data, *flags, status=0):
    return quipud("repair", "--data", data, *flags, status=status)


def table_with(data, needle):
    return next(path for path in data.glob("db/*.sst") if needle in path.read_bytes())


def test_a_sound_store_gives_a_checkpoint_for_the_next_check(quipu, store):
    assert printed(quipu("verify"))[0]["head"] == 0
    for n in range(300):
        store.append(f"user-{n % 7}", [signed_up(f"p-{n % 5}"), blob(n * 300)], key=f"k{n}")
    store.erase("p-1")
    (first,) = printed(quipu("verify"))
    assert (first["sound"], first["head"], first["keys"]) == (True, 601, 5)
    assert first["checkpoint"] == store.info().checkpoint
    store.append("user-1", [blob(50_000)] * 5)
    (second,) = printed(quipu("verify", "--checkpoint", first["checkpoint"]))
    assert (second["head"], second["unchanged_up_to"]) == (606, first["checkpoint"])
    for checkpoint, cause in [
        ("601-" + "0" * 16, "history has changed"),
        ("x", "not a checkpoint"),
    ]:
        result = quipu("verify", "--checkpoint", checkpoint)
        assert (result.returncode, result.stdout, cause in result.stderr) == (1, "", True)


def test_appends_and_erasures_beside_a_check_raise_no_alarm(store):
    fill(store, (f"lane-{n}" for n in range(40_000)))
    done = threading.Event()

    def write(name):
        for n in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            events = [signed_up(f"{name}{n}"), blob(300_000 if n % 20 == 0 else 1)]
            store.append(f"new-{name}{n}", events, key=f"{name}{n}")
            if n % 3 == 0:
                store.erase(f"{name}{n}")

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in "ab"]
        try:
            for _ in range(4):
                responses = list(store.begin_verify())
                shares = [response.permille for response in responses]
                assert (sorted(shares), shares[-1]) == (shares, 1000)
                assert len(responses) > 1
        finally:
            done.set()
    assert not any(writer.exception() for writer in writers)


@pytest.mark.parametrize("family", ["log", "streams"])
def test_an_event_altered_through_rocksdb_is_found(quipu, store, server, family):
    write_ledger(store)
    alter(server.data, family)
    server.start()
    result = quipu("verify")
    (problem,) = printed(result, status=1)
    assert (problem["part"], problem["first_position"], problem["last_position"]) == (family, 5, 5)
    assert "quipud repair" in result.stderr


def test_a_check_goes_on_beyond_damage_to_the_log(store, server):
    write_ledger(store)
    edit_db(server.data, "log", number(2))
    alter(server.data, "log")
    edit_db(server.data, "log", number(8), b"no record")
    server.start()
    assert problems(store) == [("log", 2, 2), ("log", 5, 5), ("log", 8, 8)]


def damage_index(data, family, how):
    pairs = [pair for pair in edit_db(data, family).items() if any(pair[0])]
    if how == "missing key":
        edit_db(data, family, next(key for key, value in pairs if value[:8] == number(4)))
    elif family == "names":
        edit_db(data, family, *([b"ledger-1"] if how == "missing" else [b"ledger-2", b""]))
    else:
        key, value = next(pair for pair in pairs if pair[0][16:] == number(4))
        forged = {"missing": [key], "extra": [b"x" * 16 + key[16:], value]}
        edit_db(data, family, *forged.get(how, [key[:16] + number(999), value]))


@pytest.mark.parametrize(
    ("family", "how", "position"),
    [
        ("streams", "missing", 4),
        ("streams", "extra", 4),
        ("streams", "beyond the head", 0),
        ("terms", "missing", 4),
        ("terms", "extra", 4),
        ("terms", "missing key", 4),
        ("names", "missing", 0),
        ("names", "extra", 0),
    ],
)
def test_a_wrong_index_is_found_and_repaired(store, server, groups, family, how, position):
    groups.join().leave()
    events = write_ledger(store)
    damage_index(server.data, family, how)
    server.start()
    assert problems(store) == [(family, position, position)]
    assert "in use" in repair(server.data, status=1)
    server.stop()
    assert "whole up to position 10" in repair(server.data)
    assert list(server.data.glob("dropped*")) == []
    server.start()
    store.verify()
    assert store.read("ledger-0") == events[1::2]
    assert store.read(query=query(tags=["t1"])) == events[::3]
    assert groups.describe().lag_events == 10


def test_a_damaged_table_is_found_even_while_it_is_cached(store, server):
    tapes = [os.urandom(2000) for _ in range(60)]
    for tape in tapes:
        store.append("tape-1", [event(data=tape, content_type="image/png")])
    server.stop()
    server.start()
    store.read()
    store.read("tape-1")
    needle = tapes[20][100:140]
    for table in server.data.glob("db/*.sst"):
        if needle in (content := table.read_bytes()):
            flip_byte(table, content.index(needle))
    assert "log" in [part for part, _, _ in problems(store)]


def test_a_damaged_key_is_found_even_while_it_is_cached(store, server):
    store.append("user-1", [signed_up("p-1"), signed_up("p-2")])
    damage_slot(server, "p-2")
    assert EMAIL.encode() in store.read()[1].data
    assert problems(store) == [("keys", 0, 0)]


@pytest.mark.parametrize("damage", [flip_middle_byte, os.unlink])
def test_a_damaged_table_of_an_index_is_repaired_without_loss(store, server, damage):
    for n in range(60):
        store.append(f"tape-{n}", [event(data=os.urandom(2000), content_type="image/png")])
    events = store.read()
    server.stop()
    damage(table_with(server.data, b"streams"))
    if damage is flip_middle_byte:
        server.start()
        assert ("streams", 0, 0) in problems(store)
        server.stop()
    repair(server.data)
    server.start()
    assert [store.read(f"tape-{n}")[0] for n in range(60)] == events


def test_a_repair_says_what_is_lost_and_drops_it_only_when_told(store, server, groups):
    events = write_ledger(store)
    server.start()
    groups.join("ahead").drain()
    groups.join("behind", stream="none-1").leave()
    groups.reset("behind", after_position=2)
    server.stop()
    alter(server.data, "log")
    before = contents(server.data)
    for flags in ([], ["--drop-after", 3], ["--drop-after", 5]):
        said = repair(server.data, *flags, status=1)
        assert contents(server.data) == before
    for fact in (
        "positions 5 to 5 are altered",
        "Lost: positions 5 to 10. Damaged or missing: 1. Readable, but cut off by the damage: 5.",
        "ledger-0: 3 readable, from version 3 to 5",
        "ledger-1: 2 readable, from version 4 to 5",
        "--drop-after 4",
    ):
        assert fact in said

    said = repair(server.data, "--drop-after", 4)
    assert ("group ahead" in said, "group behind" in said) == (True, False)
    kept = contents(server.data / "dropped-1")
    assert kept == {name: before[name] for name in before if "key" not in name}
    server.start()
    assert store.read() == events[:4]
    assert not store.append("ledger-1", [event()] * 20, expect=2, key="k5").duplicate
    store.verify()
    with refused("HISTORY_CHANGED"):
        groups.join("ahead")
    assert [each.group for each in groups.list()] == ["ahead", "behind"]
    groups.reset("ahead", after_position=4)
    assert positions(groups.join("ahead").drain()) == list(range(5, 25))


def test_a_repair_keeps_only_whole_appends_before_a_damaged_table(store, server):
    noise = [event(data=os.urandom(40_000), content_type="image/png") for _ in range(30)]
    for start in range(0, 30, 10):
        store.append("tape-1", noise[start : start + 10])
    server.stop()
    flip_middle_byte(table_with(server.data, noise[0].data))
    said = repair(server.data, status=1)
    assert "cannot be read" in said
    assert "Lost: positions 11 to 30. Damaged or missing: 1." in said
    repair(server.data, "--drop-after", 10)
    server.start()
    assert [e.data for e in store.read("tape-1")] == [e.data for e in noise[:10]]


def test_a_damaged_journal_is_repaired_and_its_erasures_stay(store, server):
    store.append("user-1", [signed_up("p-1")])
    for n in range(2, 11):
        store.append("ledger-1", [event(id=f"event {n:02}")])
    store.erase("p-1")
    server.kill()
    (segment,) = server.data.glob("journal/*")
    flip_byte(segment, segment.read_bytes().index(b"event 07"))
    refusal = failed_start("--data", server.data)
    assert ("quipud repair" in refusal, "quipud restore" in refusal) == (True, True)
    said = repair(server.data, status=1)
    assert "Lost: positions 7 to 11. Damaged or missing: 1." in said
    assert "ledger-1: 3 readable, from version 7 to 9" in said
    repair(server.data, "--drop-after", 6)
    assert (server.data / "dropped-1" / "journal" / segment.name).exists()
    server.start()
    assert [(e.subject, e.position) for e in next(store.subscribe()).erasures] == [("p-1", 7)]
    store.verify()


def test_a_repair_after_a_crash_takes_in_the_journal(store, server):
    store.append("ledger-1", [event()])
    server.restart()
    store.send(request(part("ledger-1", [blob(50_000)] * 4), part("ledger-2", [event()])))
    events = store.read()
    server.kill()
    repair(server.data)
    server.start()
    assert store.read() == events


def test_groups_that_cannot_be_read_are_a_loss_too(store, server, groups):
    groups.join("mailers").leave()
    events = write_ledger(store)
    server.start()
    server.stop()
    flip_byte(table_with(server.data, b"mailers"), 10)
    assert "Lost: all groups" in repair(server.data, status=1)
    repair(server.data, "--drop-after", 10)
    server.start()
    assert (store.read(), groups.list()) == (events, [])


def test_a_database_that_cannot_be_opened_needs_a_restore(store, server):
    write_ledger(store)
    next(server.data.glob("db/MANIFEST*")).write_bytes(b"")
    before = contents(server.data)
    assert "quipud restore" in repair(server.data, status=1)
    assert contents(server.data) == before


def test_a_repair_that_is_killed_can_be_run_again(store, server, start_server, tmp_path):
    events = write_ledger(store)
    alter(server.data, "log")
    old, data = contents(server.data / "db"), tmp_path / "copy"

    def kill_at(step):
        shutil.rmtree(data, ignore_errors=True)
        shutil.copytree(server.data, data)
        return is_killed(step, "repair", "--data", data, "--drop-after", 4)

    beyond = next(step for step in itertools.count(1, 16) if not kill_at(step))
    swaps = 0
    for _ in filter(kill_at, range(beyond, 0, -1)):
        if (data / "repaired").exists():
            swaps += 1
            assert "run it again" in failed_start("--data", data)
        elif not (data / "dropped-1").exists():
            break
        repair(data, "--drop-after", 4)
        assert contents(data / "dropped-1" / "db") == old
        copy = Store(start_server(data=data))
        assert copy.read() == events[:4]
        copy.server.stop()
    assert swaps > 8
    assert contents(data / "db") == old
