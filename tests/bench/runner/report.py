"""Reduces runs to medians, and lays them out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from .store import Phase
from .systems import QUIPU

HEADINGS = (
    "workload",
    "system",
    "events/s",
    "spread",
    "p50 ms",
    "p99 ms",
    "server us/event",
    "client us/event",
    "MiB",
    "disk B/event",
    "append p99",
    "to best peer",
    "to twin",
)
NAME_COLUMNS = 2


@dataclass(frozen=True)
class Result:
    """A line of the JSON output."""

    workload: str
    system: str
    events_per_s: int
    p50_ms: float
    p99_ms: float
    spread: float  # the fastest run's rate less the slowest's, as a share of the median
    server_cpu_us_per_event: float
    client_cpu_us_per_event: float
    memory_mib: int
    runs: int
    disk_bytes_per_event: float | None = None
    append_p99_ms: float | None = None  # where the other latencies are those of deliveries
    twin: str | None = None
    ratio_to_twin: float | None = None  # of the rates


def median_if_any(values: Iterable[float | None], digits: int) -> float | None:
    given = [value for value in values if value is not None]
    return round(median(given), digits) if given else None


def summarize(workload: str, system: str, runs: Sequence[Phase]) -> Result:
    rates = [run.events / run.seconds for run in runs]
    server_us = [run.server_cpu_seconds * 1e6 / run.events for run in runs]
    client_us = [run.client_cpu_seconds * 1e6 / run.events for run in runs]
    return Result(
        workload,
        system,
        events_per_s=round(median(rates)),
        p50_ms=round(median(run.p50_ms for run in runs), 3),
        p99_ms=round(median(run.p99_ms for run in runs), 3),
        spread=round((max(rates) - min(rates)) / median(rates), 3),
        server_cpu_us_per_event=round(median(server_us), 3),
        client_cpu_us_per_event=round(median(client_us), 3),
        memory_mib=round(median(run.memory_mib for run in runs)),
        runs=len(runs),
        disk_bytes_per_event=median_if_any((run.disk_bytes_per_event for run in runs), 0),
        append_p99_ms=median_if_any((run.append_p99_ms for run in runs), 3),
    )


def with_ratio(result: Result, twin: Result) -> Result:
    ratio = round(result.events_per_s / twin.events_per_s, 3)
    return replace(result, twin=twin.workload, ratio_to_twin=ratio)


def ratio_to_best_peer(result: Result, results: Sequence[Result]) -> str:
    peers = [
        other.events_per_s
        for other in results
        if other.workload == result.workload and other.system != QUIPU.name
    ]
    if result.system != QUIPU.name or not peers:
        return ""
    return f"{result.events_per_s / max(peers):.2f}x"


def cells(result: Result, results: Sequence[Result]) -> tuple[str, ...]:
    return (
        result.workload,
        result.system,
        f"{result.events_per_s:,}",
        f"{result.spread:.0%}" if result.runs > 1 else "",
        f"{result.p50_ms:.2f}",
        f"{result.p99_ms:.2f}",
        f"{result.server_cpu_us_per_event:.2f}",
        f"{result.client_cpu_us_per_event:.2f}",
        f"{result.memory_mib:,}",
        f"{result.disk_bytes_per_event:.0f}" if result.disk_bytes_per_event else "",
        f"{result.append_p99_ms:.2f}" if result.append_p99_ms else "",
        ratio_to_best_peer(result, results),
        f"{result.ratio_to_twin:.2f}x" if result.twin else "",
    )


def table(results: Sequence[Result]) -> str:
    rows = [HEADINGS, *(cells(result, results) for result in results)]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    rows = list(zip(*columns, strict=True))
    widths = [max(map(len, column)) for column in columns]
    layout = "  ".join(
        f"{{:{'<' if column < NAME_COLUMNS else '>'}{width}}}"
        for column, width in enumerate(widths)
    )
    return "\n".join(layout.format(*row).rstrip() for row in rows)
