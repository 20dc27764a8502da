"""The driver of the asyncio client: a task for each operation."""

import asyncio
import sys

import grpc.aio
from bench import CHANNEL_OPTIONS, Bench
from protocol import CALLS, Ledger, Operation, connecting

import quipu
from quipu.v1.event_store_pb2 import ReadRequest
from quipu.v1.event_store_pb2_grpc import EventStoreStub

OPTIONS = connecting()
tasks: dict[int, asyncio.Task[None]] = {}


async def with_library(client: quipu.aio.Client, bench: Bench, worker: int) -> None:
    events = touched = 0
    for stream in bench.turns(worker):
        if bench.action == "append":
            data, version = bench.next_append(stream)
            await client.append(stream, [quipu.event("ItemAdded", data)], expect=version)
            events += 1
        else:
            async for event in client.read(stream or None):
                touched += event.version + len(event.data)
                events += 1
    bench.events[worker] = events


async def with_stubs(stub: EventStoreStub, bench: Bench, worker: int) -> None:
    events = touched = 0
    for stream in bench.turns(worker):
        if bench.action == "append":
            await stub.Append(bench.next_request(stream))
            events += 1
        else:
            async for response in stub.Read(ReadRequest(stream=stream)):
                for event in response.events:
                    touched += event.version + len(event.data)
                    events += 1
    bench.events[worker] = events


async def measure(client: quipu.aio.Client, bench: Bench) -> object:
    async with grpc.aio.insecure_channel(OPTIONS["address"], CHANNEL_OPTIONS) as channel:
        stub = EventStoreStub(channel)
        if bench.bare:
            await asyncio.gather(*(with_stubs(stub, bench, worker) for worker in bench.workers))
        else:
            await asyncio.gather(*(with_library(client, bench, worker) for worker in bench.workers))
    return bench.result()


async def perform(client: quipu.aio.Client, operation: Operation) -> object:
    if items := operation.items(client):
        async for item in items:
            operation.give(item)
        return None
    match operation.op:
        case "append":
            return await client.append_to_streams(**operation.appending())
        case "consume":
            await client.consume(**operation.consuming())
        case "cancel":
            tasks[operation.fields["target"]].cancel()
        case "execute":
            ledger = Ledger(operation.fields)
            return ledger.result(await client.execute(**ledger.arguments))
        case "bench":
            return await measure(client, Bench(operation.fields))
        case _:
            method, request, _ = CALLS[operation.op]
            return await getattr(client, method)(**operation.arguments(request))
    return None


async def serve(client: quipu.aio.Client, operation: Operation) -> None:
    try:
        operation.done(await perform(client, operation))
    except asyncio.CancelledError:
        operation.done(None)
    except Exception as error:
        operation.failed(error)


async def main() -> None:
    async with asyncio.TaskGroup() as group, quipu.aio.Client(**OPTIONS) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            operation = Operation(line)
            tasks[operation.id] = group.create_task(serve(client, operation))


asyncio.run(main())
