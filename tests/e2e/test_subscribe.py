import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.faults import Proxy
from harness.server import PLAIN_BUILD, connect, wait_until
from harness.store import MIB, Store, blob, event, positions, query, refused

AN_HOUR_MS = 3_600_000


def pinging_every(milliseconds):
    return {
        "keepalive_time_ms": milliseconds,
        "keepalive_timeout_ms": 2000,
        "http2.ping_timeout_ms": 2000,
        "http2.max_pings_without_data": 0,
    }


def test_a_follower_of_16_writers_gets_every_event_once_in_order(store):
    def write(writer):
        for version in range(500):
            store.append(f"lane-{writer}", [event()], expect=version)

    subscription = store.subscribe()
    with ThreadPoolExecutor(16) as pool:
        writers = pool.map(write, range(16))
        followed = subscription.take(8000)
        list(writers)
    assert followed == store.read()
    assert positions(followed) == list(range(1, 8001))


def test_refused_appends_leave_no_gap_to_wait_at(store):
    subscription = store.subscribe(heartbeat_ms=AN_HOUR_MS)
    next(subscription)
    for _ in range(100):
        with refused("VERSION_CONFLICT"):
            store.append("cart-7", [event()], expect=5)
    store.append("cart-7", [event()])
    assert positions(next(subscription).events) == [1]


def test_catching_up_with_a_pause_while_more_come_has_no_gap_or_repeat(store):
    def write(appends):
        for number in range(appends):
            store.append(f"lane-{number % 7}", [blob(300)] * 250)

    write(200)
    subscription = store.subscribe()
    events = subscription.take(25_000)
    assert not subscription.last.caught_up
    write(20)
    with ThreadPoolExecutor() as pool:
        pool.submit(write, 20)
        events += subscription.until(60_000)
    assert positions(events) == list(range(1, 60_001))
    assert subscription.last.caught_up


def test_a_stalled_subscriber_costs_no_memory_and_holds_nobody_up(start_server):
    server = start_server(build=PLAIN_BUILD)
    store = Store(server)
    stalled = store.on_new_connection().subscribe()
    next(stalled)
    reading = store.subscribe()
    memory = []
    for _ in range(500):
        answer = store.append("film-1", [blob(MIB // 4)] * 4)
        assert len(reading.until(answer.last_position)) == 4
        memory.append(server.memory_bytes())
    assert max(memory[250:]) - max(memory[:250]) < 100 * MIB

    drained = []
    while len(drained) < 2000:
        drained += positions(next(stalled).events)
    assert drained == list(range(1, 2001))
    server.close()
    shutil.rmtree(server.data)


def test_a_query_that_matches_nothing_is_caught_up_at_the_head(store):
    nothing = query(types=["Never"])
    subscription = store.subscribe(query=nothing, heartbeat_ms=100)
    first = next(subscription)
    assert (first.caught_up, first.position) == (True, 0)

    store.append("cart-7", [event()] * 3)
    late = store.subscribe(query=nothing, heartbeat_ms=AN_HOUR_MS)
    for each in (subscription, late):
        assert each.until(3) == []
        assert (each.last.caught_up, each.last.head) == (True, 3)
        assert each.last.checkpoint == store.info().checkpoint


def test_heartbeats_come_at_the_pace_asked_for(store):
    subscription = store.subscribe(heartbeat_ms=200)
    next(subscription)
    start = time.monotonic()
    assert all(next(subscription).caught_up for _ in range(5))
    assert 0.5 < time.monotonic() - start < 4


def test_a_commit_wakes_each_kind_of_query_that_it_matches(store):
    items = [
        {"stream": "cart-7"},
        {"category": "cart"},
        {"types": ["A", "B"]},
        {"tags": ["x", "y"]},
    ]
    subscriptions = [
        store.subscribe(query=query({"stream": "other"}, item), heartbeat_ms=AN_HOUR_MS)
        for item in [*items, {}]
    ]
    for subscription in subscriptions:
        next(subscription)
    store.append("cart-7", [event("B", tags=["y", "x"])])
    assert [positions(next(each).events) for each in subscriptions] == [[1]] * 5


def test_responses_end_between_appends_or_say_that_they_do_not(store):
    sizes = [[200_000] * 3] * 10 + [[100] * 25_000] + [[200_000] * 3] * 3
    ends = {store.append("x" * 255, [blob(size) for size in each]).last_position for each in sizes}
    subscription = store.subscribe()
    broken = 0
    while subscription.last is None or not subscription.last.caught_up:
        response = next(subscription)
        assert response.append_continues == (response.position not in ends)
        if response.append_continues:
            broken += 1
            assert 30 < response.position < 25_030
    assert broken > 0


def test_resuming_into_a_history_that_a_restore_cut_off_is_refused(store, server, start_server):
    def append(to, count):
        for _ in range(count):
            to.append("tape-1", [event(id="same", recorded_at={"seconds": 1}, data=count)])
        return to.info().checkpoint

    at_backup = append(store, 100)
    server.stop()
    backup = shutil.copytree(server.data, server.data.with_name("backup"))
    server.start()
    lost = append(store, 50)

    restored = Store(start_server(data=backup))
    for count in (0, 60):
        append(restored, count)
        with refused("HISTORY_CHANGED"):
            next(restored.subscribe(after_checkpoint=lost))
    assert len(restored.subscribe(after_checkpoint=at_backup).until(160)) == 60


def test_300_subscriptions_on_one_channel_are_served_and_freed(store):
    subscriptions = [store.subscribe(heartbeat_ms=AN_HOUR_MS) for _ in range(300)]
    assert all(next(each).caught_up for each in subscriptions)
    assert store.info().subscriptions == 300
    store.append("cart-7", [event()])
    for each in subscriptions:
        assert positions(next(each).events) == [1]
        each.cancel()
    wait_until(lambda: store.info().open_calls == 1)
    assert store.info().subscriptions == 0


def test_a_quiet_subscription_survives_its_clients_keepalive(store):
    subscription = store.on_new_connection(**pinging_every(1000)).subscribe(heartbeat_ms=AN_HOUR_MS)
    next(subscription)
    time.sleep(6)
    store.append("cart-7", [event()])
    assert positions(next(subscription).events) == [1]


def test_both_ends_notice_a_proxy_that_stops_forwarding(start_server):
    store = Store(start_server("--keepalive", 1))
    store.append("cart-7", [event()])
    proxy = Proxy(store.server.address)
    behind_proxy = Store(store.server, connect(proxy.address, **pinging_every(5000)))
    subscription = behind_proxy.subscribe(heartbeat_ms=AN_HOUR_MS)
    checkpoint = next(subscription).checkpoint

    proxy.freeze()
    store.append("cart-7", [event()])
    wait_until(lambda: store.info().subscriptions == 0, timeout_s=15)
    with pytest.raises(grpc.RpcError) as error:
        next(subscription)
    assert error.value.code() == grpc.StatusCode.UNAVAILABLE
    assert positions(store.subscribe(after_checkpoint=checkpoint).take(1)) == [2]


def test_closing_the_client_frees_its_idle_subscriptions(store):
    client = store.on_new_connection()
    subscriptions = [client.subscribe(heartbeat_ms=AN_HOUR_MS) for _ in range(10)]
    assert all(next(each).caught_up for each in subscriptions)
    client.channel.close()
    assert {each.call.code() for each in subscriptions} == {grpc.StatusCode.CANCELLED}
    wait_until(lambda: store.info().subscriptions == 0, timeout_s=5)
