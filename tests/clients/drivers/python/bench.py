"""The plan and the figures of a `bench`, for both drivers."""

import itertools
import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator

from protocol import Json

from quipu.v1.append_pb2 import AppendRequest, StreamAppend
from quipu.v1.event_pb2 import NewEvent

CHANNEL_OPTIONS = [("grpc.enable_http_proxy", 0)]


class Bench:
    def __init__(self, fields: Json) -> None:
        self.bare = fields["via"] == "stubs"
        self.action: str = fields["action"]
        self.workers = range(fields["inFlight"])
        self.events = [0 for _ in self.workers]
        self._streams: list[str] = fields["streams"]
        self._payloads = itertools.cycle([text.encode() for text in fields["payloads"]])
        self._versions = Counter[str]()
        self._latencies: list[float] = []
        self._start = time.perf_counter()
        self._end = self._start + fields["seconds"]

    def turns(self, worker: int) -> Iterator[str]:
        """The stream of each operation, or "" for a replay. It times the body of the loop."""
        for stream in itertools.cycle(self._streams[worker :: len(self.workers)]):
            if (began := time.perf_counter()) >= self._end:
                return
            yield "" if self.action == "replay" else stream
            self._latencies.append(time.perf_counter() - began)

    def next_append(self, stream: str) -> tuple[bytes, int]:
        """Its payload, and the version to expect."""
        self._versions[stream] += 1
        return next(self._payloads), self._versions[stream] - 1

    def next_request(self, stream: str) -> AppendRequest:
        data, version = self.next_append(stream)
        events = [NewEvent(type="ItemAdded", data=data)]
        part = StreamAppend(stream=stream, expected_version=version, events=events)
        return AppendRequest(streams=[part], idempotency_key=os.urandom(16).hex())

    def result(self) -> Json:
        seconds = time.perf_counter() - self._start
        latencies = sorted(self._latencies)
        return {
            "events": sum(self.events),
            "seconds": seconds,
            "p50Ms": statistics.median(latencies) * 1000,
            "p99Ms": latencies[len(latencies) * 99 // 100] * 1000,
        }
