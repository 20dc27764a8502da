"""quipud's commands, cut off or failing at any step. Running one again finishes it."""

import pytest

from rig.audit import audit, audit_restored
from rig.damage import make_store
from rig.disk import read_image
from rig.history import History
from rig.machine import without_data

TRIALS = 3


class Command:
    def __init__(self, name, machine, rng):
        self.name, self.machine, self.rng = name, machine, rng
        self.history = History()
        self.log = make_store(machine, self.history, rng, is_killed=rng.random() < 0.5)
        self.image = read_image(machine.folder)
        if name == "restore":
            self.image = without_data(self.image)
        machine.boot(self.image)
        assert self.run().returncode == 0

    def run(self, **fault):
        if self.name == "restore":
            return self.machine.restore(**fault)
        return self.machine.run(self.name, **fault)

    def finish(self):
        """A restore that had got to its end is refused the second time."""
        again = self.run()
        assert again.returncode == 0 or "is not empty" in again.stderr, again.stderr
        self.audit()

    def audit(self):
        if self.name == "restore":
            audit_restored(self.machine, self.history, self.log, self.rng)
        else:
            audit(self.machine.start(), History(self.history.calls), self.rng)


@pytest.mark.parametrize("name", ["restore", "repair", "rotate-key"])
def test_a_command_survives_power_cuts_and_failing_io(machine, name, rng, tally):
    command = Command(name, machine, rng)
    steps = len(machine.changes())
    at_the_end = machine.disk().image(rng)
    for change, image in machine.power_cuts(TRIALS, rng):
        with machine.trying(image, f"a power cut before {change.kind.name} {change.path}"):
            command.finish()
        tally("power cuts in a command")
    with machine.trying(at_the_end, "a power cut just after the command"):
        command.audit()

    for fault in ("error", "full"):
        step = rng.randint(1, steps)
        with machine.trying(command.image, f"'{fault}' at step {step}"):
            result = command.run(fault=fault, step=step)
            print(machine.fault(), result.stderr)
            assert result.returncode in (0, 1)
            command.audit() if result.returncode == 0 else command.finish()
        tally("steps failed in a command")


def test_a_restore_that_fails_near_its_end_leaves_nothing_in_the_way(machine):
    store = machine.start()
    store.backup()
    machine.stop()
    image = without_data(read_image(machine.folder))
    machine.boot(image)
    assert machine.restore().returncode == 0
    for step in range(len(machine.changes()))[-12:]:
        machine.boot(image)
        if machine.restore(fault="error", step=step + 1).returncode != 0:
            assert machine.restore().returncode == 0, machine.fault()
