"""Runs the same workloads on Quipu and its peers, and compares them."""

import argparse
import json
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from subprocess import CalledProcessError

from .report import Result, summarize, table
from .store import Phase, fresh_store, require_disk
from .systems import SYSTEMS, BenchError, System
from .workloads import FULL, QUICK, WORKLOADS, Scale, Workload

WORKLOAD_NAMES = ", ".join(workload.name for workload in WORKLOADS)


def workload_named(name: str) -> Workload:
    for workload in WORKLOADS:
        if workload.name == name:
            return workload
    raise argparse.ArgumentTypeError(f"{name!r} is not one of {WORKLOAD_NAMES}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        type=workload_named,
        metavar="WORKLOAD",
        help=f"any of {WORKLOAD_NAMES} (default: all)",
    )
    parser.add_argument("--quick", action="store_true", help="one short run on a small store")
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="write a line for each workload and system"
    )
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


def compare(
    workload: Workload, systems: Sequence[System], scale: Scale, parent: Path
) -> list[Result]:
    """The systems take turns, and turns at going first, so that drift falls on all alike."""
    runs: dict[System, list[Phase]] = {system: [] for system in systems}
    for number in range(scale.runs):
        for system in reversed(systems) if number % 2 else systems:
            print(f"{workload.name} on {system.name}, {number + 1}/{scale.runs}", file=sys.stderr)
            with fresh_store(system, parent) as store:
                runs[system].append(workload.run(store, scale))
    return [summarize(workload.name, system.name, runs[system]) for system in systems]


def main() -> None:
    arguments = parse_arguments()
    scale = QUICK if arguments.quick else FULL
    parent = arguments.dir.absolute()
    require_disk(parent)
    if arguments.json:
        arguments.json.touch()  # a bad path should fail before the runs
    results: list[Result] = []
    for workload in arguments.workloads or WORKLOADS:
        systems = [
            system
            for system in workload.systems
            if not arguments.system or system.name in arguments.system
        ]
        results += compare(workload, systems, scale, parent)
    print(table(results))
    if arguments.json:
        arguments.json.write_text("".join(json.dumps(asdict(each)) + "\n" for each in results))


if __name__ == "__main__":
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)  # clean up as after Ctrl-C
    try:
        main()
    except (BenchError, CalledProcessError, OSError) as error:
        sys.exit(f"scripts/bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
