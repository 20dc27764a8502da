"""A short life of the server, with each of its changes to the disk failing in turn."""

import random
import signal
import time

import pytest

from rig.audit import audit, audit_after_cut
from rig.clients import Client
from rig.disk import read_image
from rig.history import History

SHARES = 40


def live_briefly(store, history):
    """Makes the same calls each time, and one of each that writes."""
    client = Client(store, history, random.Random(0))
    client.append(["order-1"], subject="person-1")
    client.apply()
    client.append(["order-1", "cart-1"], subject="person-2")
    client.consume()
    client.take_snapshot("order-1")
    client.back_up()
    client.erase("person-1")
    client.append_bulk()
    client.append(["order-2"], subject="person-3")
    client.read({})


def live_through(machine, history, **fault):
    machine.boot({})
    if store := machine.try_start(**fault):
        live_briefly(store, history)
    machine.stop(allowed=(0, 1, -signal.SIGKILL) if fault else (0,))


def carry_on(machine, history, rng):
    """The machine was not switched off, so the next start sees what never reached the disk. What
    it then answers must survive a power cut all the same."""
    client = Client(machine.start(), history, rng)
    client.erase("person-1")
    for subject in ("person-2", "person-3"):
        client.append(["order-1"], subject=subject)
    audit(client.store, history, rng)
    moment = time.monotonic_ns()
    machine.stop()
    image = machine.disk(until=moment).image(rng)
    with machine.trying(image, "a power cut after that"):
        audit_after_cut(machine, history, moment, image, rng)


def steps(machine, seed):
    """This seed's share of the changes in the trace. The seeds of a long run cover them all."""
    return range(1 + seed * 11 % SHARES, len(machine.changes()) + 1, SHARES)


@pytest.mark.parametrize("fault", ["error", "full"])
def test_a_failure_at_any_step_of_a_life_breaks_no_promise(machine, fault, seed, rng, tally):
    live_through(machine, History())
    for step in steps(machine, seed):
        history = History()
        live_through(machine, history, fault=fault, step=step)
        print(step, machine.fault())
        carry_on(machine, history, rng)
        tally(f"steps failed with '{fault}'")


@pytest.mark.parametrize("fault", ["error", "full"])
def test_a_failure_at_any_step_of_a_recovery_breaks_no_promise(machine, fault, seed, rng, tally):
    history = History()
    live_briefly(machine.start(), history)
    machine.switch_off()
    crashed = read_image(machine.folder)
    machine.boot(crashed)
    machine.start()
    for step in steps(machine, seed):
        machine.boot(crashed)
        machine.try_start(fault=fault, step=step)
        machine.stop(allowed=(0, 1))
        print(step, machine.fault())
        carry_on(machine, History(history.calls), rng)
        tally(f"steps failed with '{fault}'")
