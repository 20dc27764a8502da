import itertools
import os
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest

from harness.faults import copy_log, flip_byte, shim_environment
from harness.server import failed_start, run, wait_until
from harness.store import Store, blob, event, noise, part, positions, query, refused, request


def write_until_cut_off(store, name, answered):
    with suppress(grpc.RpcError):
        for number in itertools.count():
            key = f"{name}:{number}"
            events = [blob((50, 3000, 20_000)[number % 3], id=key, tags=["load"])] * 2
            append = request(part(f"left-{name}", events), part(f"right-{name}", events), key=key)
            answered.append((append, store.send(append)))


def test_killing_the_server_under_load_loses_no_answered_append(store, server, seed):
    rng = random.Random(seed)
    answered = []
    for life in range(3):
        enough = len(answered) + 50
        with ThreadPoolExecutor(8) as pool:
            writers = [
                pool.submit(write_until_cut_off, store, f"{life}.{writer}", answered)
                for writer in range(8)
            ]
            try:
                wait_until(lambda enough=enough: len(answered) >= enough)
                time.sleep(rng.random() / 5)
            finally:
                server.kill()
        assert not any(writer.exception() for writer in writers)
        server.start()

    events = store.read()
    assert positions(events) == list(range(1, len(events) + 1))
    assert {len(list(run)) for _, run in itertools.groupby(e.id for e in events)} == {4}
    assert store.read(query=query(tags=["load"])) == events
    for stream in store.list_streams().streams:
        assert store.read(stream.stream) == [e for e in events if e.stream == stream.stream]
    for append, answer in answered:
        assert events[answer.first_position - 1].id == append.idempotency_key
        again = store.send(append)
        assert (again.duplicate, again.first_position) == (True, answer.first_position)


def test_a_write_torn_before_its_answer_is_dropped_whole(faults):
    store = faults.store
    store.append("cart-7", [event()])
    with faults.on("hold-sync"):
        call = store.begin(request(part("cart-7", [noise(30_000 + n) for n in range(4)])))
        faults.wait_for_held_sync()
        store.server.kill()
    assert call.code() == grpc.StatusCode.UNAVAILABLE
    (segment,) = store.server.data.glob("journal/*")
    flip_byte(segment, 100_000)

    store.server.start()
    assert store.append("cart-7", [event()], expect=1).first_position == 2
    store.server.restart()
    assert positions(store.read("cart-7")) == [1, 2]


@pytest.mark.parametrize(
    ("damage", "cause"), [("drop", "is damaged"), ("alter", "is damaged"), ("newer", "disk format")]
)
def test_a_broken_chain_or_a_newer_format_is_not_served(store, server, tmp_path, damage, cause):
    for _ in range(10):
        store.append("ledger-1", [blob(1000)])
    server.stop()
    copy = copy_log(server.data, tmp_path / "copy", damage)
    for _ in range(2):
        assert cause in failed_start("--data", copy)


def test_the_journal_keeps_only_what_no_table_has(store, server):
    for number in range(150):
        store.append(f"tape-{number % 5}", [noise(1_000_000, tags=[f"t{number % 3}"])])
    server.kill()
    segments = sorted(server.data.glob("journal/*"))
    assert int(segments[0].name) > 1
    server.start()
    assert store.info().head == 150
    assert positions(store.read(query=query(tags=["t2"]))) == list(range(3, 151, 3))
    server.stop()
    assert list(server.data.glob("journal/*")) == []


def test_crash_after_crash_does_not_pile_up_segments(store, server):
    for version in range(4):
        store.append("ledger-1", [event()], expect=version)
        server.kill()
        assert len(list(server.data.glob("journal/*"))) == 1
        server.start()
    assert positions(store.read("ledger-1")) == [1, 2, 3, 4]


def test_restarts_do_not_pile_up_drafts_of_rocksdbs_options(server):
    for _ in range(3):
        server.restart()
    assert len(list(server.data.glob("db/*.dbtmp"))) <= 1


def test_a_kill_at_any_step_of_a_recovery_loses_nothing(store, server, start_server, tmp_path):
    for _ in range(3):
        store.append("ledger-1", [event(tags=["kept"])])
    events = store.read()
    server.kill()
    (server.data / "keys").unlink()  # so that a start ends just after the log is recovered

    for step in itertools.count(1):
        data = shutil.copytree(server.data, tmp_path / "copy")
        env = shim_environment(FAULTS_DIE_AT=step, QUIPU_LISTEN="127.0.0.1:0")
        ended = run("quipud", "--data", data, env=env)
        if ended.returncode != -signal.SIGKILL:
            break
        (data / "master.key").unlink()
        copy = Store(start_server(data=data))
        assert copy.read() == copy.read("ledger-1") == events
        assert copy.read(query=query(tags=["kept"])) == events
        copy.server.stop()
        shutil.rmtree(data)
    assert "keys is missing" in ended.stderr
    assert list(data.glob("journal/*")) == []


def test_a_table_may_have_an_append_that_the_journal_lost(faults):
    store = faults.store
    store.append("cart-7", [event()])
    with faults.on("fail-sync"), refused("OUTCOME_UNKNOWN"):
        store.append("cart-7", [noise(100_000)] * 4)  # so large that it is applied before its sync
    store.server.stop()
    (segment,) = store.server.data.glob("journal/*")
    os.truncate(segment, 4096)

    store.server.start()
    store.append("cart-7", [event()], expect=5)
    store.server.kill()
    store.server.start()
    assert positions(store.read("cart-7")) == positions(store.read()) == [1, 2, 3, 4, 5, 6]


def test_the_journal_stays_while_no_table_can_be_written(faults):
    store = faults.store
    store.server.restart()
    with faults.on("fail-table-sync"):
        for version in range(2):
            store.append("cart-7", [event()], expect=version)
            store.server.restart()
        assert len(list(store.server.data.glob("journal/*"))) == 2
        store.server.kill()
    store.server.start()
    assert positions(store.read("cart-7")) == positions(store.read()) == [1, 2]
    assert list(store.server.data.glob("journal/*")) == []


def test_a_gap_in_the_journal_is_noticed_even_without_the_answered_mark(store, server):
    for _ in range(20):
        store.append("ledger-1", [noise(1_000_000)])
    server.kill()
    (server.data / "answered").unlink()
    min(server.data.glob("journal/*")).unlink()
    assert "breaks off after position 0" in failed_start("--data", server.data)


def test_a_folder_that_has_lost_its_database_does_not_start_empty(store, server):
    store.append("ledger-1", [event()])
    server.stop()
    (server.data / "db").rename(server.data.with_name("elsewhere"))
    assert "is damaged" in failed_start("--data", server.data)
    assert not (server.data / "db").exists()


def test_the_log_alone_makes_the_same_store(store, server, start_server, tmp_path):
    """The model test ends by putting its random queries to such a copy too."""
    appends = [
        request(
            part(f"lane-{n % 7}", [blob(n * 50, tags=[f"t{n % 3}"])] * (n % 9 + 1)), key=f"k{n}"
        )
        for n in range(200)
    ]
    answers = [store.send(append) for append in appends]
    server.stop()
    copy = Store(start_server(data=copy_log(server.data, tmp_path / "copy")))
    server.start()

    for field in ("store_id", "head", "checkpoint", "events", "streams"):
        assert getattr(copy.info(), field) == getattr(store.info(), field)
    assert copy.list_streams() == store.list_streams()
    for item in ({}, {"stream": "lane-3"}, {"category": "lane"}, {"tags": ["t1"]}):
        assert copy.read(query=query(item)) == store.read(query=query(item))
    for append, answer in zip(appends, answers, strict=True):
        answer.duplicate = True
        assert copy.send(append) == answer
