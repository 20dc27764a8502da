"""Gives a Quipu store its subjects, with or without the policy that seals their data."""

import json
import subprocess
from typing import Any

from .store import APPENDS_PER_FILL, Load, Store
from .systems import BUILD, ENVIRONMENT, BenchError

FIRST_STREAM = 10**9  # beyond those of any workload
TYPES = ("OrderPlaced", "ItemAdded", "ItemRemoved", "AddressChosen", "PaymentTaken", "OrderShipped")
POLICIES = [
    {"type": name, "subject": "{/customerId}", "paths": ["/email", "/address"]} for name in TYPES
]


def quipu(store: Store, *arguments: str, text: str = "") -> list[Any]:
    """The lines that the command prints."""
    command = [str(BUILD / "quipu"), *arguments, "--server", store.server.address]
    output = subprocess.check_output(command, input=text, text=True, env=ENVIRONMENT)
    return [json.loads(line) for line in output.splitlines()]


def apply_schema(store: Store, **document: object) -> None:
    quipu(store, "schema", "apply", "-", text=json.dumps(document))


def require(store: Store, what: str, count: int) -> None:
    found = quipu(store, "info")[0][what]
    if found != count:
        raise BenchError(f"the store has {found} {what} in place of {count}")


def enrol_plain(store: Store, subjects: int) -> None:
    """Gives each subject a stream with one event."""
    rounds = subjects // APPENDS_PER_FILL
    store.drive(Load("fill", 1, subjects, 1, rounds, first_stream=FIRST_STREAM, subjects=subjects))


def enrol_sealed(store: Store, subjects: int) -> None:
    apply_schema(store, personal=POLICIES)
    enrol_plain(store, subjects)
    require(store, "subjects", subjects)
