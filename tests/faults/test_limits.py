"""Clients that ask too much or take nothing, while a bystander goes on with its work."""

import os
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import grpc
import pytest

from harness.groups import Groups
from harness.personal import mark, policies, policy
from harness.server import PATIENCE_S, PLAIN_BUILD, wait_until
from harness.snapshots import KIND, load
from harness.store import MIB, Refused, Store, event, noise, part, query, refused, request, unless
from harness.upcasters import chain, step
from harness.web import fetch
from quipu.v1.event_store_pb2 import ReadRequest, SubscribeRequest
from quipu.v1.snapshot_pb2 import SaveSnapshotRequest

MEMORY_MIB = 256
# A container gets twice --memory. The caches, which stay empty here, would take half of it once.
CAP_BYTES = MEMORY_MIB * MIB * 3 // 2
PUSH_BACK = {"OK", "RESOURCE_EXHAUSTED", "UNAVAILABLE"}

pytestmark = pytest.mark.timeout(120)


def insist(action, *arguments, **options):
    """Tries again after push-back, as the client libraries do."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            return action(*arguments, **options)
        except (Refused, grpc.RpcError) as error:
            code = error.code if isinstance(error, Refused) else error.code()
            assert code.name in PUSH_BACK and time.monotonic() < deadline, error
            time.sleep(0.02)


@pytest.fixture
def server(start_server):
    """Must stay under the cap and serve the bystander. It is killed before it harms the machine."""
    server = start_server("--memory", f"{MEMORY_MIB}MiB", build=PLAIN_BUILD)
    over = threading.Event()

    def guard():
        while not over.wait(0.02):
            if server.memory_bytes() > 3 * CAP_BYTES:
                server.process.kill()
                pytest.fail("the server's memory ran away")

    def stand_by():
        own, waits = Store(server).on_new_connection(), []
        while not over.wait(0.02) or not waits:
            began = time.monotonic()
            stream = f"bystander-{len(waits)}"
            insist(own.append, stream, [event()], expect=0, key=stream)
            assert len(insist(own.read, stream)) == 1
            waits.append(time.monotonic() - began)
        return max(waits)

    with ThreadPoolExecutor() as threads:
        guarding, standing_by = threads.submit(guard), threads.submit(stand_by)
        yield server
        over.set()
    guarding.result()
    peak = server.memory_bytes("VmHWM")
    print(f"Peak {peak // MIB} MiB.", end=" ")
    print(f"The bystander's longest wait: {standing_by.result():.2f} s.")
    assert peak < CAP_BYTES


def never_reading(store):
    """A connection whose windows stay small, so that what it leaves unread stays in the server."""
    return store.on_new_connection(**{"http2.bdp_probe": 0})


def codes(calls):
    counts = Counter(call.code().name for call in calls)
    print(dict(counts))
    return counts


def wait_for_rest(store):
    wait_until(lambda: store.info().open_calls == 1)


def test_a_million_levels_of_nesting_are_refused_wherever_json_is_taken(store):
    store.apply(policies(policy("Sealed", "{stream}")))
    for opening, closing in ("[", "]"), ('{"":', "}"):
        depth = 2_000_000 // len(opening + closing)
        deep = opening * depth + "1" + closing * depth
        for each in (
            event(data=deep.encode()),
            event("Sealed", deep.encode()),
            event(data=deep.encode(), personal=[mark("ann", "/*" * 100)]),
        ):
            with refused("INVALID") as failure:
                store.append("deep-1", [each])
            assert "nested too deeply" in failure.message
        with refused("INVALID"):
            store.apply(deep[:MIB])
    with refused("INVALID"):
        store.apply(chain(step("default", "/a" * 400_000, value=1)))
    assert store.read("deep-1") == []


def test_oversized_requests_and_headers_are_refused_unread(store):
    append = store.on_new_connection().channel.unary_unary("/quipu.v1.EventStore/Append")
    huge = bytes(32 * MIB)
    calls = [append.future(huge, timeout=PATIENCE_S) for _ in range(12)]
    assert set(codes(calls)) <= PUSH_BACK - {"OK"}
    small = request(part("cart-1", [event()])).SerializeToString()
    with pytest.raises(grpc.RpcError):
        append(small, metadata=[("padding", "x" * MIB)], timeout=PATIENCE_S)
    assert store.read("cart-1") == []


def test_a_flood_of_small_calls_is_answered(store):
    own = store.on_new_connection()
    calls = [own.begin(request(part("flood-1", [event()]))) for _ in range(3000)]
    counts = codes(calls)
    assert set(counts) <= PUSH_BACK
    assert len(store.read("flood-1")) >= counts["OK"] > 0


@pytest.mark.long
def test_a_flood_of_subscriptions_meets_the_limit_on_calls(store):
    subscribe = SubscribeRequest(stream="quiet-1")
    stubs = [store.on_new_connection().stub for _ in range(3)]
    calls = [stub.Subscribe(subscribe) for stub in stubs for _ in range(4000)]
    ended = []
    for call in calls:
        try:
            next(call)
        except grpc.RpcError:
            ended.append(call)
    assert set(codes(ended)) <= PUSH_BACK
    assert len(ended) >= 1000
    for call in calls:
        call.cancel()
    wait_for_rest(store)


def test_connections_that_say_nothing_cost_little(store, server):
    with ExitStack() as connections:
        for _ in range(800):
            connections.enter_context(socket.create_connection(server.address.split(":")))
        assert store.on_new_connection().append("cart-1", [event()]).streams[0].version == 1


def large_snapshots(store):
    store.append("cart-1", [event()])
    token, state = load(store, "cart-1").token, os.urandom(MIB)
    return "SaveSnapshot", SaveSnapshotRequest(
        stream="cart-1", kind=KIND, version=1, data=state, snapshot_token=token
    )


def large_appends_with_slow_conditions(store):
    store.append("big-1", [event(tags=["a"]), event(tags=["b"])] * 2000)
    condition = unless(query(*[{"tags": ["a", "b"]}] * 256))
    return "Append", request(part("film-1", [noise(MIB)]), condition=condition)


def reads_that_swell_when_decoded(store):
    return "Read", ReadRequest(query=query(*[{}] * 200_000))


@pytest.mark.parametrize(
    "make", [large_snapshots, large_appends_with_slow_conditions, reads_that_swell_when_decoded]
)
def test_large_requests_do_not_pile_up_while_they_wait(store, make):
    method, message = make(store)
    send = store.on_new_connection().channel.unary_unary(f"/quipu.v1.EventStore/{method}")
    encoded, calls = message.SerializeToString(), []
    for _ in range(400):
        calls.append(send.future(encoded, timeout=PATIENCE_S))
        time.sleep(0.004)  # so that they do not all arrive at once, which gRPC itself would stop
    assert set(codes(calls)) <= PUSH_BACK | {"INVALID_ARGUMENT"}


def test_subscriptions_with_large_queries_do_not_pile_up(store):
    large = query(types=[f"{number:0250}" for number in range(4000)])
    own, held, ended = store.on_new_connection(), [], []
    for _ in range(300):
        call = own.stub.Subscribe(SubscribeRequest(query=large))
        try:
            next(call)
            held.append(call)
        except grpc.RpcError:
            ended.append(call)
    assert held
    assert set(codes(ended)) == {"RESOURCE_EXHAUSTED"}
    for call in held:
        call.cancel()
    wait_for_rest(store)
    assert next(store.subscribe(query=large)).caught_up


def stalled_subscription(store, number):
    subscription = store.subscribe("film-1")
    next(subscription)
    return subscription


def stalled_member(store, number):
    return Groups(store).join(f"group-{number}", stream="film-1", heartbeat_ms=0)


@pytest.mark.parametrize("stall", [stalled_subscription, stalled_member])
def test_followers_that_stop_reading_do_not_each_hold_a_large_event(store, stall):
    slow = never_reading(store)
    stalled = [stall(slow, number) for number in range(200)]
    follower = stalled_subscription(store, 0)
    began = time.monotonic()
    for _ in range(3):
        store.append("film-1", [noise(2_000_000)])
    assert len(follower.take(3)) == 3
    print(f"The follower that reads waited {time.monotonic() - began:.1f} s.")
    for each in *stalled, follower:
        each.cancel()
    wait_for_rest(store)


def test_http_clients_that_never_read_are_hung_up_on(server):
    address = server.url.removeprefix("http://").split(":")
    asking = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with ExitStack() as connections:
        for number in range(200):
            connection = connections.enter_context(socket.create_connection(address))
            with suppress(ConnectionError):
                connection.sendall(asking * 100 if number % 2 else b"GET /" + b"a" * 100_000)

        def is_served():
            with suppress(ConnectionError):
                return fetch(server, "/health").status == 200

        wait_until(is_served)
