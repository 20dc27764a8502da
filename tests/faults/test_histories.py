import signal

from rig.audit import audit
from rig.clients import work
from rig.history import History


def test_a_long_history_through_kills_errors_and_dropped_connections(machine, rng, tally):
    history = History()
    for fault in rng.sample(["kill", "kill", "error", "full"], 4):
        if store := machine.try_start(fault=fault, step=rng.randrange(100, 700), drop=40):
            work(store, history, rng, calls=50)
        machine.stop(allowed=(0, 1, -signal.SIGKILL))
    audit(machine.start(), history, rng)
    tally("calls in long histories", len(history.calls))


def test_a_disk_that_fills_under_load_aborts_nothing(machine, rng, tally):
    """RocksDB aborts if it is given more to log after one write of its log has failed."""
    for _ in range(4):
        machine.boot({})
        if store := machine.try_start(fault="full", step=rng.randrange(100, 500), drop=40):
            work(store, History(), rng, calls=40)
        machine.stop(allowed=(0, 1))
        tally("disks filled under load")
