"""One file of a store is damaged. It then gives its whole history or an error."""

import shutil

import pytest

from rig.audit import audit, audit_restored
from rig.damage import damaged, is_noticed, make_store, repair
from rig.disk import read_image
from rig.history import History
from rig.machine import without_data

DAMAGES_PER_STORE = 16


@pytest.mark.parametrize("ending", ["stopped", "killed"])
def test_damage_gives_the_whole_history_or_an_error(machine, ending, rng, tally):
    history = History()
    log = make_store(machine, history, rng, is_killed=ending == "killed")
    sound = read_image(machine.folder)
    newest = max(int(path.name) for path in machine.backups.glob("generations/*[0-9]"))
    for _ in range(DAMAGES_PER_STORE):
        image, what = damaged(sound, rng)
        with machine.trying(image, what):
            outcome = "no error, and the whole history"
            if is_noticed(machine, History(history.calls), log, rng):
                outcome = repair(machine, History(history.calls), log, rng)

        is_in_backup = " backups/" in what
        if is_in_backup and not outcome:
            with machine.trying(image, f"replacing the backup folder after {what}"):
                shutil.rmtree(machine.backups)
                assert machine.run("forget-backups").returncode == 0
                audit(machine.start(), History(history.calls), rng)
            outcome = "replaced"
        if is_in_backup or not outcome:
            with machine.trying(without_data(image), f"a restore after {what}"):
                restored = machine.restore()
                if restored.returncode == 0 and (not is_in_backup or machine.try_start()):
                    machine.switch_off()
                    is_newest_lost = what == f"remove on backups/generations/{newest}"
                    audit_restored(machine, history, log, rng, is_newest_lost)
                else:
                    assert is_in_backup, restored.stderr
        tally(f"damaged {'backups' if is_in_backup else 'stores'}: {outcome or 'restored'}")
