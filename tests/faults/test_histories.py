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
