"""Runs the same workloads on Quipu and its peers, and compares them."""

import argparse
import json
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from subprocess import CalledProcessError

from .chart import chart
from .clients import CLIENT_WORKLOADS
from .commands import time_commands
from .features import FEATURES
from .growth import grow
from .report import Result, summarize, table, with_ratio
from .store import Phase, Store, fresh_store, require_disk, served_store
from .systems import SYSTEMS, BenchError, System
from .workloads import COMPARISONS, FULL, QUICK, Scale, Workload

WORKLOADS = COMPARISONS + FEATURES
SETS = {"peers": COMPARISONS, "features": FEATURES, "clients": CLIENT_WORKLOADS}
WORKLOAD_NAMES = ", ".join(workload.name for workload in WORKLOADS)


def workloads_named(name: str) -> Sequence[Workload]:
    if name in SETS:
        return SETS[name]
    for workload in WORKLOADS + CLIENT_WORKLOADS:
        if workload.name == name or (workload.twin and workload.twin.name == name):
            return [workload]
    raise argparse.ArgumentTypeError(f"{name!r} is not one of {WORKLOAD_NAMES}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        type=workloads_named,
        metavar="WORKLOAD",
        help=f"any of {WORKLOAD_NAMES} (default: all of those), one of the sets {', '.join(SETS)}, "
        "or a row of clients",
    )
    parser.add_argument("--quick", action="store_true", help="one short run on a small store")
    parser.add_argument(
        "--runs",
        type=int,
        choices=range(1, 100),
        metavar="N",
        help=f"of each workload and system; a noisy machine needs more (default: {FULL.runs})",
    )
    parser.add_argument(
        "--seconds",
        type=int,
        choices=range(1, 601),
        metavar="N",
        help=f"of each run; longer ones even out compactions (default: {FULL.seconds}, or "
        f"{FULL.long_seconds} for sealed appends)",
    )
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="write a line for each workload and system"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the comparisons as SVG")
    parser.add_argument(
        "--growth",
        action="store_true",
        help="grow a Quipu store to 50 million events, in place of the default workloads",
    )
    parser.add_argument("--commands", action="store_true", help="only time the command line")
    parser.add_argument(
        "--system",
        action="append",
        choices=[system.name for system in SYSTEMS],
        help="run only this system; may be repeated",
    )
    parser.add_argument(
        "--dir",
        type=Path,
        default=Path("/var/tmp"),
        help="a folder on the disk to measure, for the temporary stores (default: %(default)s)",
    )
    return parser.parse_intermixed_args()


class Bench:
    """Runs workloads. The stores that it copies from last until `cleanup` ends."""

    def __init__(self, scale: Scale, parent: Path, cleanup: ExitStack) -> None:
        self.scale = scale
        self.parent = parent
        self.cleanup = cleanup
        self.originals: dict[tuple[Callable[[Store, Scale], None], System], Path] = {}

    def original(self, prepare: Callable[[Store, Scale], None], system: System) -> Path:
        if (prepare, system) not in self.originals:
            print(f"filling a store on {system.name}", file=sys.stderr)
            store = self.cleanup.enter_context(fresh_store(system, self.parent))
            prepare(store, self.scale)
            store.restart()
            store.stop()
            self.originals[prepare, system] = store.folder
        return self.originals[prepare, system]

    def run(self, workload: Workload, system: System) -> Phase:
        if not workload.prepare:
            with fresh_store(system, self.parent) as store:
                return workload.run(store, replace(self.scale, subjects=0))
        original = self.original(workload.prepare, system)
        with (
            served_store(system, original)
            if workload.only_reads
            else fresh_store(system, self.parent, original)
        ) as store:
            return workload.run(store, self.scale)

    def compare(self, workload: Workload, systems: Sequence[System]) -> list[Result]:
        """Systems and twins take turns, and turns at going first, so that drift falls on all."""
        pair = [workload.twin, workload] if workload.twin else [workload]
        runs: dict[tuple[Workload, System], list[Phase]] = {
            (each, system): [] for system in systems for each in pair
        }
        for number in range(self.scale.runs):
            for each, system in reversed(runs) if number % 2 else runs:
                progress = f"{number + 1}/{self.scale.runs}"
                print(f"{each.name} on {system.name}, {progress}", file=sys.stderr)
                runs[each, system].append(self.run(each, system))
        results = [summarize(each.name, system.name, runs[each, system]) for each, system in runs]
        if workload.twin:
            results[1::2] = map(with_ratio, results[1::2], results[::2])
        return results


def main() -> None:
    arguments = parse_arguments()
    scale = QUICK if arguments.quick else FULL
    scale = replace(
        scale,
        runs=arguments.runs or scale.runs,
        seconds=arguments.seconds or scale.seconds,
        long_seconds=arguments.seconds or scale.long_seconds,
    )
    parent = arguments.dir.absolute()
    require_disk(parent)
    if arguments.commands:
        print(time_commands(parent, arguments.quick))
        return
    for path in filter(None, (arguments.json, arguments.chart)):
        path.touch()  # a bad path should fail before the runs
    results = grow(parent, arguments.quick) if arguments.growth else []
    defaults = () if arguments.growth else WORKLOADS
    with ExitStack() as cleanup:
        bench = Bench(scale, parent, cleanup)
        for workload in dict.fromkeys(chain(*arguments.workloads or [defaults])):
            systems = [
                system
                for system in workload.systems
                if not arguments.system or system.name in arguments.system
            ]
            results += bench.compare(workload, systems)
    print(table(results))
    if arguments.json:
        arguments.json.write_text("".join(json.dumps(asdict(each)) + "\n" for each in results))
    if arguments.chart:
        arguments.chart.write_text(chart(results))


if __name__ == "__main__":
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)  # clean up as after Ctrl-C
    try:
        main()
    except (BenchError, CalledProcessError, OSError) as error:
        sys.exit(f"scripts/bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
