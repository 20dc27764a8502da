"""Each checker must catch a planted fault, in the trials that the real server passes."""

import random

import pytest

from rig.audit import audit_after_cut
from rig.clients import work
from rig.damage import damaged, is_noticed, make_store
from rig.disk import read_image
from rig.history import History
from rig.plants import PLANTS, build_with_plants, planted_sources
from rig.promises import CHECKERS, Broken

ROUNDS = 40


@pytest.fixture(scope="session")
def planted_build(tmp_path_factory):
    return build_with_plants(tmp_path_factory.mktemp("planted"))


def power_cuts(machine, rng):
    history = History()
    work(machine.start(), history, rng, calls=25, bulk=8)
    machine.stop()
    for change, image in machine.power_cuts(30, rng):
        yield (
            image,
            lambda at=change.time: audit_after_cut(machine, history, at, machine.image, rng),
        )


def damages(machine, rng):
    history = History()
    log = make_store(machine, history, rng, is_killed=True)
    sound = read_image(machine.folder)
    for _ in range(30):
        yield damaged(sound, rng)[0], lambda: is_noticed(machine, History(history.calls), log, rng)


def promises_broken_by(trial):
    try:
        trial()
    except Broken as broken:
        return broken.promises
    except AssertionError:
        pass  # The server noticed the fault first, and refused.
    return set()


def test_every_checker_has_a_plant_that_fits_the_source():
    assert {plant.checker for plant in PLANTS.values()} == {each.__name__ for each in CHECKERS}
    assert set(planted_sources()) == {plant.file for plant in PLANTS.values()}


@pytest.mark.long
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", PLANTS)
def test_a_planted_fault_is_caught(machine, planted_build, name, tally):
    machine.build, machine.env = planted_build, {"PLANTED": name}
    checker, rng = PLANTS[name].checker, random.Random(name)
    trials = damages if checker == "honest" else power_cuts
    for _ in range(ROUNDS):
        machine.boot({})
        for image, trial in trials(machine, rng):
            machine.boot(image)
            if checker in promises_broken_by(trial):
                return tally("planted faults caught")
    pytest.fail(f"{checker} caught nothing")
