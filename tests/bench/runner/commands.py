"""Times `quipu` and `quipud` commands, once each, on a small store and on a large one."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .features import UPCAST_STEPS
from .store import Store, fresh_store
from .subjects import TYPES, quipu
from .systems import BUILD, ENVIRONMENT, QUIPU, serve_quipu

SIZES = (10_000, 1_000_000)
EVENTS_PER_STREAM = 10
LARGE_EVENTS = 100
MIB = 1 << 20
WITH_BACKUPS = replace(QUIPU, serve=lambda folder: serve_quipu(folder, "--backup-dir=backups"))


def write_events(path: Path, count: int) -> None:
    """Spread at random over the streams. One in ten is sealed, and one in all has a rare type."""
    rng = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            stream = f"order-{rng.randrange(count // EVENTS_PER_STREAM)}"
            data = {"price": "12.50", "email": "a@example.com", "note": rng.randbytes(100).hex()}
            kind = "Rare" if number == count // 2 else rng.choice(TYPES)
            marks = [{"subject": stream, "paths": ["/email"]}] * (number % 10 == 0)
            line = {"stream": stream, "type": kind, "data": data, "personal": marks}
            print(json.dumps(line), file=file)


def write_one_stream(path: Path, stream: str, count: int, size: int) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        for _ in range(count):
            data = rng.randbytes(size // 2).hex()
            print(json.dumps({"stream": stream, "type": "Noted", "data": data}), file=file)


def commands(store: Store, count: int) -> Iterator[tuple[str, list[str]]]:
    """Each with its name. The one before has run when the next is asked for."""
    write_events(store.folder / "events", count)
    yield "import", ["quipu", "import", "events"]
    yield "the same import again", ["quipu", "import", "events"]
    yield "export", ["quipu", "export", "--personal=include"]
    yield "list all streams", ["quipu", "streams"]
    (rare,) = quipu(store, "read", "--type=Rare")
    yield "read a rare type", ["quipu", "read", "--type=Rare"]
    until = f"--until={rare['recorded_at']}"
    yield "read 100 back from a time", ["quipu", "read", until, "--backwards", "--limit=100"]
    yield "read all backwards", ["quipu", "read", "--backwards"]
    yield "export a subject", ["quipu", "subject", rare["stream"]]
    upcasters = [{"type": name, "from": 1, "steps": UPCAST_STEPS} for name in TYPES]
    (store.folder / "schema").write_text(json.dumps({"upcasters": upcasters}))
    yield "apply upcasters to all", ["quipu", "schema", "apply", "schema"]
    yield "verify", ["quipu", "verify"]
    yield "first backup", ["quipu", "backup"]
    yield "second backup", ["quipu", "backup"]
    yield "restore", ["quipud", "restore", "--from=backups", "--data=copy"]
    yield "repair", ["quipud", "repair", "--data=copy"]
    write_one_stream(store.folder / "hot", "hot-1", count, 200)
    yield "import as many into one stream", ["quipu", "import", "hot"]
    yield "read that stream", ["quipu", "read", "hot-1"]
    write_one_stream(store.folder / "large", "large-1", LARGE_EVENTS, MIB)
    yield f"import {LARGE_EVENTS} events of 1 MiB", ["quipu", "import", "large"]
    yield "read those", ["quipu", "read", "large-1"]


def seconds_for(store: Store, program: str, *arguments: str) -> float:
    began = time.monotonic()
    subprocess.run(
        [BUILD / program, *arguments],
        cwd=store.folder,
        env=ENVIRONMENT | {"QUIPU_SERVER": store.server.address},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.monotonic() - began


def time_commands(parent: Path, is_quick: bool) -> str:
    rows: dict[str, list[str]] = {"seconds, by events in the store": []}
    for count in SIZES[:1] if is_quick else SIZES:
        print(f"timing commands on {count:,} events", file=sys.stderr)
        next(iter(rows.values())).append(f"{count:,}")
        with fresh_store(WITH_BACKUPS, parent) as store:
            for name, command in commands(store, count):
                rows.setdefault(name, []).append(f"{seconds_for(store, *command):.2f}")
    return "\n".join(f"{name:32}" + "".join(f"{c:>11}" for c in row) for name, row in rows.items())
