"""The driver of the blocking client: a thread for each operation."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
from bench import CHANNEL_OPTIONS, Bench
from protocol import CALLS, Ledger, Operation, connecting

import quipu
from quipu.v1.event_store_pb2 import ReadRequest
from quipu.v1.event_store_pb2_grpc import EventStoreStub

OPTIONS = connecting()
operations: dict[int, Operation] = {}


def with_library(client: quipu.Client, bench: Bench, worker: int) -> None:
    events = touched = 0
    for stream in bench.turns(worker):
        if bench.action == "append":
            data, version = bench.next_append(stream)
            client.append(stream, [quipu.event("ItemAdded", data)], expect=version)
            events += 1
        else:
            for event in client.read(stream or None):
                touched += event.version + len(event.data)
                events += 1
    bench.events[worker] = events


def with_stubs(stub: EventStoreStub, bench: Bench, worker: int) -> None:
    events = touched = 0
    for stream in bench.turns(worker):
        if bench.action == "append":
            stub.Append(bench.next_request(stream))
            events += 1
        else:
            for response in stub.Read(ReadRequest(stream=stream)):
                for event in response.events:
                    touched += event.version + len(event.data)
                    events += 1
    bench.events[worker] = events


def measure(client: quipu.Client, bench: Bench) -> object:
    with (
        grpc.insecure_channel(OPTIONS["address"], CHANNEL_OPTIONS) as channel,
        ThreadPoolExecutor(len(bench.workers)) as pool,
    ):
        stub = EventStoreStub(channel)
        if bench.bare:
            list(pool.map(lambda worker: with_stubs(stub, bench, worker), bench.workers))
        else:
            list(pool.map(lambda worker: with_library(client, bench, worker), bench.workers))
    return bench.result()


def perform(client: quipu.Client, operation: Operation) -> object:
    if items := operation.items(client):
        for item in items:
            if operation.stop.is_set():
                break
            operation.give(item)
        return None
    match operation.op:
        case "append":
            return client.append_to_streams(**operation.appending())
        case "consume":
            client.consume(**operation.consuming())
        case "cancel":
            operations[operation.fields["target"]].stop.set()
        case "execute":
            ledger = Ledger(operation.fields)
            return ledger.result(client.execute(**ledger.arguments))
        case "bench":
            return measure(client, Bench(operation.fields))
        case _:
            method, request, _ = CALLS[operation.op]
            return getattr(client, method)(**operation.arguments(request))
    return None


def serve(client: quipu.Client, operation: Operation) -> None:
    try:
        operation.done(perform(client, operation))
    except Exception as error:
        operation.failed(error)


def main() -> None:
    with quipu.Client(**OPTIONS) as client:
        for operation in map(Operation, sys.stdin):
            operations[operation.id] = operation
            threading.Thread(target=serve, args=[client, operation]).start()


main()
