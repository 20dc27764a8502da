import asyncio
import threading
from datetime import datetime

import grpc
import pytest

import quipu
from quipu.v1.event_store_pb2 import ReadResponse, SubscribeResponse
from quipu.v1.groups_pb2 import ConsumeResponse

BIG = 9007199254740993
EVENTS = [
    quipu.Event(stream="a", version=1, position=BIG, data=b'{"n": %d}' % BIG),
    quipu.Event(stream="a", version=2, position=BIG + 2, upcast_error="no /price"),
    quipu.Event(stream="a", version=3, position=BIG + 4),
]


def until_upcast_error(items):
    seen = []
    with pytest.raises(quipu.UpcastError, match="no /price") as raised:
        for item in items:
            seen.append(item)
    assert raised.value.event == EVENTS[1]
    return seen


def consuming(events, answers):
    """A Consume that delivers once, and gathers the answers by their kind."""

    def consume(requests, context):
        next(requests)
        yield ConsumeResponse(events=events)
        for request in requests:
            for field, positions in request.ListFields():
                answers.setdefault(field.name, []).extend(positions)

    return consume


def test_a_read_has_exact_numbers_and_ends_at_an_upcast_error(serve):
    with quipu.Client(serve(Read=lambda *_: iter([ReadResponse(events=EVENTS)]))) as client:
        (event,) = until_upcast_error(client.read())
    assert (event.position, quipu.payload(event)) == (BIG, {"n": BIG})
    assert quipu.event("E", {"n": BIG}).data == b'{"n":9007199254740993}'


def test_a_subscription_gives_no_checkpoint_past_an_upcast_error(serve):
    erasures = [quipu.Erasure(position=BIG + 1), quipu.Erasure(position=BIG + 3)]
    response = SubscribeResponse(events=EVENTS, erasures=erasures, checkpoint="past")
    with quipu.Client(serve(Subscribe=lambda *_: iter([response]))) as client:
        assert until_upcast_error(client.subscribe()) == [EVENTS[0], erasures[0]]


def test_a_member_acknowledges_what_came_before_an_upcast_error(serve):
    answers = {}
    address = serve(Consume=consuming(EVENTS, answers))
    with quipu.Client(address) as client, pytest.raises(quipu.UpcastError):
        client.consume("g", None, lambda _: None, on_erasure=None)
    assert answers == {"acks": [BIG]}


def test_an_async_handler_can_fail_or_park_and_its_exception_is_logged(serve, caplog):
    answers, stop = {}, quipu.Stop()
    streams = ["fail", "park", "fail", "park", "last"]
    events = [quipu.Event(stream=name, position=n) for n, name in enumerate(streams, 1)]

    async def handle(delivery):
        await asyncio.sleep(0)
        if delivery.event.stream != "last":
            raise quipu.Park if delivery.event.stream == "park" else OSError
        stop.set()

    async def main():
        async with quipu.aio.Client(serve(Consume=consuming(events, answers))) as client:
            await client.consume("g", None, handle, on_erasure=None, stop=stop)

    asyncio.run(main())
    assert answers == {"fails": [1], "parks": [2], "acks": [5]}
    logged = [record.exc_info[0] for record in caplog.records if record.name == "quipu"]
    assert logged == [OSError, quipu.Park]


def test_a_member_whose_status_was_masked_does_not_bring_a_deleted_group_back(serve):
    """grpc.aio reports INTERNAL in place of the server's status if an answer crosses that."""

    def consume(requests, context):
        if next(requests).join.must_exist:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such group")
        yield ConsumeResponse()
        context.abort(grpc.StatusCode.INTERNAL, "masked")

    address = serve(Consume=consume)
    with quipu.Client(address) as client, pytest.raises(quipu.QuipuError, match="no such group"):
        client.consume("g", None, print, on_erasure=None)


def test_a_load_asks_for_the_versions_that_its_fold_knows(serve):
    def read(request, context):
        yield ReadResponse(events=[quipu.Event(schema_version=request.max_versions["Moved"])])

    latest = quipu.Aggregate(int, lambda _, event: event.schema_version, max_versions={"Moved": 2})
    with quipu.Client(serve(Read=read)) as client:
        assert client.load("stock-1", latest).state == 2


def test_leaving_the_loop_cancels_the_read_in_both_clients(serve):
    cancelled = threading.Semaphore(0)

    def read(request, context):
        context.add_callback(cancelled.release)
        while True:
            yield ReadResponse(events=EVENTS[:1], head=7)

    async def main():
        async with quipu.aio.Client(address) as client:
            async for _ in (reading := client.read()):
                break
            assert await asyncio.to_thread(cancelled.acquire, timeout=60)
            assert reading.head == 7

    address = serve(Read=read)
    with quipu.Client(address) as client:
        for _ in (reading := client.read()):
            break
        assert cancelled.acquire(timeout=60)
        assert reading.head == 7
    asyncio.run(main())


def test_a_snapshot_that_cannot_be_saved_does_not_fail_the_command(serve, caplog):
    counter = quipu.Aggregate(int, lambda n, _: n + 1, quipu.Snapshots("n/1", bytes, len, every=1))
    with quipu.Client(serve(Read=lambda *_: iter([ReadResponse(events=EVENTS[:1])]))) as client:
        assert client.execute("a", counter, lambda _: []).version == 1
    assert "no snapshot of 'a' was saved" in caplog.text


def test_slips_that_would_select_the_wrong_events_are_refused(serve):
    with quipu.Client(serve()) as client:
        with pytest.raises(ValueError, match="empty"):
            client.read("")
        with pytest.raises(ValueError, match="limit"):
            client.read(limit=0)
        with pytest.raises(ValueError, match="time zone"):
            client.read(recorded_until=datetime(2020, 1, 1))
    with pytest.raises(TypeError, match="list of names"):
        quipu.query(types="OrderPlaced")


def test_a_large_response_is_given_whole_up_to_an_upcast_error(serve):
    sound = [quipu.Event(position=position) for position in range(1, 301)]
    with quipu.Client(serve(Read=lambda *_: iter([ReadResponse(events=sound + EVENTS)]))) as client:
        assert until_upcast_error(client.read()) == sound + EVENTS[:1]
