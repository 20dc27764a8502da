"""One system's store in a temporary folder: puts load on it, and measures."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .systems import BUILD, ENVIRONMENT, BenchError, System
from .usage import cpu_seconds, memory_mib

APPENDS_PER_FILL = 1000
IDLE_SECONDS = 0.2
IDLE_CPU_SHARE = 0.1


@dataclass(frozen=True)
class Load:
    """The driver's arguments, in its order."""

    action: str
    in_flight: int = 1
    streams: int = 1
    events: int = 1  # of each append, or that each read must get, or each erasure reach
    rounds: int = 1  # untimed operations in each slot
    seconds: float = 0  # of timed operations after those
    first_stream: int = 0
    subjects: int = 0  # that the events are about; with 0, each payload keeps its own customer
    first_subject: int = 0
    is_upcast: int = 0  # with 1, every event that is read must have grown
    is_random: int = 0  # with 1, streams are picked at random, and not in turn
    is_tagged: int = 0  # with 1, Quipu's conditions and loads go by tag, as UmaDB's and Tephra's do


@dataclass(frozen=True)
class Phase:
    """What the untimed or the timed part of a load did."""

    events: int
    seconds: float
    p50_ms: float
    p99_ms: float
    client_cpu_seconds: float
    server_cpu_seconds: float
    memory_mib: float  # the server's, at the end
    append_p50_ms: float | None = None  # where the other latencies are those of deliveries
    append_p99_ms: float | None = None
    disk_bytes_per_event: float | None = None


class Store:
    def __init__(self, system: System, folder: Path, serving: ExitStack) -> None:
        self.system = system
        self.folder = folder
        self._serving = serving
        self.restart()

    def restart(self) -> None:
        """Starts the server anew, and waits until neither it nor the disk has work left."""
        self.stop()
        self.start()
        while self._is_busy():
            pass
        subprocess.run(["sync", "--file-system", self.folder], check=True)

    def _is_busy(self) -> bool:
        before = cpu_seconds(self.server.pid)
        time.sleep(IDLE_SECONDS)
        return cpu_seconds(self.server.pid) - before > IDLE_SECONDS * IDLE_CPU_SHARE

    def start(self) -> None:
        self.server = self._serving.enter_context(self.system.serve(self.folder))

    def stop(self) -> None:
        self._serving.close()

    def drive(self, load: Load, client: str | None = None) -> list[Phase]:
        client = client or self.system.client
        arguments = [BUILD / "quipu-bench", client, self.server.address, *astuple(load)]
        phases = []
        before = cpu_seconds(self.server.pid)
        with subprocess.Popen(
            list(map(str, arguments)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT,
            bufsize=0,
        ) as driver:
            assert driver.stdin and driver.stdout
            try:
                for line in driver.stdout:
                    now = cpu_seconds(self.server.pid)
                    memory = memory_mib(self.server.pid)
                    phases.append(
                        Phase(
                            **json.loads(line), server_cpu_seconds=now - before, memory_mib=memory
                        )
                    )
                    before = now
                    driver.stdin.write(b"\n")
            except BaseException:
                driver.kill()
                raise
        if driver.returncode != 0:
            raise BenchError(f"{load.action} failed on {self.system.name}")
        return phases


@contextmanager
def fresh_store(system: System, parent: Path, original: Path | None = None) -> Iterator[Store]:
    """An empty store, or a copy of the stopped one in `original`."""
    with TemporaryDirectory(prefix="quipu-bench-", dir=parent) as folder, ExitStack() as serving:
        if original:
            shutil.copytree(original, folder, dirs_exist_ok=True)
        yield Store(system, Path(folder), serving)


@contextmanager
def served_store(system: System, folder: Path) -> Iterator[Store]:
    """The stopped store in `folder` itself."""
    with ExitStack() as serving:
        yield Store(system, folder, serving)


def require_disk(folder: Path) -> None:
    """A sync costs nothing on a file system in memory."""
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder")
    kind = subprocess.check_output(["stat", "--file-system", "--format=%T", folder], text=True)
    if kind.strip() in ("tmpfs", "ramfs"):
        raise BenchError(f"{folder} is in memory: name a folder on a disk with --dir")
