"""What a server uses of the machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def family(pid: int) -> Iterator[Path]:
    """A process and its living descendants, in /proc."""
    process = Path("/proc", str(pid))
    yield process
    with suppress(FileNotFoundError, ProcessLookupError):
        for child in (process / "task" / str(pid) / "children").read_text().split():
            yield from family(int(child))


def cpu_seconds(pid: int) -> float:
    """Of a process and its descendants. One that has ended counts towards its parent."""
    ticks = 0
    for process in family(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            ticks += sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def status_mib(pid: int, field: str) -> Iterator[float]:
    for process in family(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            for line in (process / "status").read_text().splitlines():
                if line.startswith(f"{field}:"):
                    yield int(line.split()[1]) / 1024


def memory_mib(pid: int) -> float:
    """Resident, without mapped files. What the processes share counts once."""
    return sum(status_mib(pid, "RssAnon")) + max(status_mib(pid, "RssShmem"))


def data_files(folder: Path) -> list[Path]:
    """Without PostgreSQL's write-ahead log, whose size follows its settings and not its data."""
    return [path for path in folder.rglob("*") if path.is_file() and "pg_wal" not in path.parts]


def disk_bytes(folder: Path) -> int:
    total = 0
    for path in data_files(folder):
        with suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


def drop_from_page_cache(folder: Path) -> None:
    for path in data_files(folder):
        with suppress(FileNotFoundError), path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def bring_into_page_cache(folder: Path) -> None:
    piece = bytearray(1 << 20)
    for path in data_files(folder):
        with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            while file.readinto(piece):
                pass
