"""The commands of quipud that work on a stopped store, and what a check of a running one finds."""

import json
import shutil
import signal

from harness.faults import shim_environment
from harness.server import run
from harness.store import refused


def quipud(command, *flags, status=0):
    """Gives all that it prints."""
    result = run("quipud", command, *flags)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def restore(backups, data, generation=None, status=0):
    choice = ["--generation", generation] if generation else []
    return quipud("restore", "--from", backups, "--data", data, *choice, status=status)


def lose_and_restore(server, backups, generation=None):
    server.stop()
    shutil.rmtree(server.data)
    restore(backups, server.data, generation)
    server.start()


def is_killed(step, *arguments):
    """Runs quipud with a kill at that step. False if it had fewer."""
    result = run("quipud", *arguments, env=shim_environment(FAULTS_DIE_AT=step))
    assert result.returncode in (0, -signal.SIGKILL), result.stderr
    return result.returncode != 0


def problems(store, **fields):
    """The part, and the first and last position, of each that a check finds."""
    found = []
    with refused("DAMAGED"):
        for response in store.begin_verify(**fields):
            assert not response.HasField("result")
            found += response.problems
    return [(each.part, each.first_position, each.last_position) for each in found]


def emails(store):
    """By stream."""
    return {e.stream: json.loads(e.data)["email"] for e in store.read() if e.type == "SignedUp"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
