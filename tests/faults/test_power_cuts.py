import signal

from rig.audit import cut_power
from rig.clients import work
from rig.disk import read_image
from rig.history import History


def test_the_recorder_sees_every_change(machine, rng):
    for _ in range(2):
        work(machine.start(), History(), rng, calls=20)
        machine.stop()
    assert machine.run("rotate-key").returncode == 0

    def files(image):
        return {path: c and (c.data.rstrip(b"\0"), c.size) for path, c in image.items()}

    assert files(machine.disk().image()) == files(read_image(machine.folder))


def test_power_cuts_break_no_promise(machine, rng, tally):
    """Each life goes on from a cut in the one before, so its trace begins with a recovery. In the
    second, the server is also killed, and starts again on what is not yet synced."""
    history = History()
    for life in range(3):
        if life == 1:
            if store := machine.try_start(fault="kill", step=rng.randrange(1, 400)):
                work(store, history, rng, calls=15)
            machine.stop(allowed=(0, -signal.SIGKILL))
        work(machine.start(drop=rng.choice([0, 60])), history, rng, calls=25)
        machine.stop()
        image, history = cut_power(machine, history, rng, 9, tally)
        machine.boot(image)


def test_power_cuts_among_flushes_and_compactions_break_no_promise(machine, rng, tally):
    """Each stop leaves a table, so that the first flush under load brings on a compaction."""
    history = History()
    for _ in range(3):
        work(machine.start(), history, rng, calls=5)
        machine.stop()
    machine.boot(machine.disk().image())
    work(machine.start(), history, rng, calls=60, bulk=150)
    running = {change.sort for change in machine.changes()}
    machine.stop()
    tally("runs that wrote over an old journal segment", ("RENAME", "data/journal/") in running)
    tally("runs that compacted under load", ("REMOVE", "data/db/.sst") in running)
    cut_power(machine, history, rng, 4, tally)
