import asyncio
import pickle
import threading

import grpc
import pytest
from google.rpc.status_pb2 import Status

import quipu
from quipu.v1.event_store_pb2 import AppendBatchResponse, AppendResult
from quipu.v1.failure_pb2 import Failure, Reason

EVENT = quipu.event("E", {})


class Recorder:
    """Takes every append. `fail` may end the nth call."""

    def __init__(self, fail=lambda number, context: None):
        self.calls = []
        self.fail = fail
        self.methods = {"Append": self.one, "AppendBatch": self.many}

    def one(self, request, context):
        self.take([request], context)
        return quipu.AppendResponse(last_position=1)

    def many(self, request, context):
        self.take(request.appends, context)
        result = AppendResult(response=quipu.AppendResponse(last_position=1))
        return AppendBatchResponse(results=[result] * len(request.appends))

    def take(self, appends, context):
        self.calls.append(list(appends))
        self.fail(len(self.calls), context)

    def streams(self):
        return [[append.streams[0].stream for append in call] for call in self.calls]


def refuse(context, code, reason):
    status = Status()
    status.details.add().Pack(Failure(reason=reason, code=code.value[0], message="no room"))
    context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
    context.abort(code, "no room")


def append_together(address, appends):
    async def main():
        async with quipu.aio.Client(address, timeout=100) as client:
            await asyncio.gather(*map(client.append_to_streams, appends))

    asyncio.run(main())


def part(name, events=(EVENT,)):
    return quipu.to_stream(str(name), events, expect="any")


@pytest.mark.parametrize(
    ("streams", "events", "count", "sizes"),
    [
        (1, [EVENT], 2502, [1, 1000, 1000, 501]),
        (2048, [], 4, [1, 2, 1]),
        (1, [EVENT] * 50_000, 4, [1, 2, 1]),
        (1, [quipu.event("E", bytes(1 << 20))], 6, [1, 3, 2]),
    ],
    ids=["appends", "streams", "events", "bytes"],
)
def test_batches_keep_the_order_and_stay_within_each_limit(serve, streams, events, count, sizes):
    server = Recorder()
    append_together(serve(**server.methods), [[part(n, events)] * streams for n in range(count)])
    assert [len(call) for call in server.calls] == sizes
    assert [int(name) for call in server.streams() for name in call] == list(range(count))


def test_nothing_passes_an_append_that_is_retried_and_its_key_stays(serve):
    def fail(number, context):
        if number == 1:
            refuse(context, grpc.StatusCode.RESOURCE_EXHAUSTED, Reason.REASON_OVERLOADED)
        if number == 3:
            refuse(context, grpc.StatusCode.UNKNOWN, Reason.REASON_OUTCOME_UNKNOWN)

    server = Recorder(fail)
    append_together(serve(**server.methods), [[part(name)] for name in "abc"])
    assert server.streams() == [["a"], ["a"], ["b", "c"], ["b", "c"]]
    assert server.calls[0::2] == server.calls[1::2]
    assert len({append.idempotency_key for call in server.calls for append in call}) == 3


def test_a_cancelled_append_touches_no_other(serve):
    arrived, go_on = threading.Event(), threading.Event()

    def hold_the_batch(number, context):
        if number == 2:
            arrived.set()
            go_on.wait()

    server = Recorder(hold_the_batch)

    async def main():
        async with quipu.aio.Client(serve(**server.methods)) as client:

            def start(name):
                return asyncio.create_task(client.append(name, [EVENT], expect=0))

            first, sent, beside = map(start, "abc")
            await asyncio.to_thread(arrived.wait)
            queued, behind = map(start, "de")
            await asyncio.sleep(0)
            sent.cancel()
            queued.cancel()
            await asyncio.wait([sent, queued])
            go_on.set()
            await asyncio.gather(first, beside, behind)

    asyncio.run(main())
    assert server.streams() == [["a"], ["b", "c"], ["e"]]


def test_an_error_after_a_doubtful_attempt_says_so_and_gives_the_key(serve):
    def fail(number, context):
        if number == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "cut off")
        refuse(context, grpc.StatusCode.RESOURCE_EXHAUSTED, 999)

    server = Recorder(fail)
    with quipu.Client(serve(**server.methods)) as client:
        with pytest.raises(quipu.OutcomeUnknownError) as doubtful:
            client.append("a", [EVENT], expect=0)
        with pytest.raises(quipu.QuipuError) as certain:
            client.append("a", [EVENT], expect=0)
    assert pickle.loads(pickle.dumps(doubtful.value)).key == server.calls[0][0].idempotency_key
    error = certain.value
    assert (type(error), error.reason, str(error)) == (quipu.QuipuError, "999", "no room")
    assert error.code == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_an_append_that_gets_no_answer_ends_at_its_deadline(serve):
    ended = threading.Event()
    with quipu.Client(serve(Append=lambda *_: ended.wait())) as client:
        with pytest.raises(quipu.OutcomeUnknownError, match="'sale-1'"):
            client.append("a", [EVENT], expect=0, key="sale-1", timeout=0.2)
        ended.set()
