"""Each language's client against its own bare stubs, through the drivers of tests/clients."""

import json
import os
import random
import subprocess
from collections.abc import Iterator
from functools import partial

from .store import Phase, Store
from .subjects import quipu
from .systems import BUILD, QUIPU, BenchError
from .usage import cpu_seconds, memory_mib
from .workloads import Scale, Workload, fill

LANGUAGES = os.environ.get("QUIPU_CLIENTS", "python typescript go java").split()
NAMES = LANGUAGES + ["python-asyncio"] * ("python" in LANGUAGES)
SHAPES = {
    "append-1x1": ("append", 1),
    "append-64x1": ("append", 64),
    "load-100": ("load", 1),
    "replay": ("replay", 1),
}
APPEND_STREAMS = 1024
# A just-in-time compiler needs this long to settle.
WARM_UP_SECONDS = {"java": 5.0, "typescript": 1.5}


def payloads() -> list[str]:
    rng = random.Random(0)
    return [json.dumps({"note": rng.randbytes(122).hex()}) for _ in range(256)]


def run(store: Store, scale: Scale, name: str, via: str, action: str, in_flight: int) -> Phase:
    filled = []
    if action != "append":
        fill(store, scale)
        filled = [line["stream"] for line in quipu(store, "streams")]
    command = [str(BUILD / "clients" / name / "driver"), store.server.address]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as driver:
        assert driver.stdin and driver.stdout
        for number, seconds in enumerate((WARM_UP_SECONDS.get(name, 0.5), scale.seconds), 1):
            request = {
                "id": number,
                "op": "bench",
                "via": via,
                "action": action,
                "inFlight": in_flight,
                "streams": filled or [f"cart{number}-{n}" for n in range(APPEND_STREAMS)],
                "payloads": payloads(),
                "seconds": seconds,
            }
            client_before, server_before = cpu_seconds(driver.pid), cpu_seconds(store.server.pid)
            print(json.dumps(request), file=driver.stdin, flush=True)
            reply = json.loads(driver.stdout.readline() or "{}")
            if "done" not in reply:
                raise BenchError(f"{action} failed in the {name} client: {reply}")
        done = reply["done"]
        return Phase(
            done["events"],
            done["seconds"],
            done["p50Ms"],
            done["p99Ms"],
            cpu_seconds(driver.pid) - client_before,
            cpu_seconds(store.server.pid) - server_before,
            memory_mib(store.server.pid),
        )


def client_workloads() -> Iterator[Workload]:
    for name in NAMES:
        for shape, (action, in_flight) in SHAPES.items():
            timed = partial(run, name=name, action=action, in_flight=in_flight)
            stubs = Workload(f"{name}-{shape}-stubs", partial(timed, via="stubs"), (QUIPU,))
            yield Workload(f"{name}-{shape}", partial(timed, via="library"), (QUIPU,), twin=stubs)


CLIENT_WORKLOADS = tuple(client_workloads())
