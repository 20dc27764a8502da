"""Faults to plant in a copy of the source. The variable PLANTED switches one of them on."""

import shutil
import subprocess
from typing import NamedTuple

from harness.server import ROOT

SOURCES = ["base", "crypto", "packaging", "proto", "service", "store"]
SOURCES += ["clients/c", "clients/cli", "clients/console"]
PRELUDE = """
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define IS_PLANTED(name) (strcmp(getenv("PLANTED"), name) == 0)
"""


class Plant(NamedTuple):
    checker: str  # the one that must catch it
    file: str
    old: str
    new: str  # in which OLD stands for `old`, and PLANTED for whether this is the chosen fault


PLANTS = {
    "no_sync_of_the_journal": Plant(
        "durable", "store/log/journal.c", "fdatasync(journal->file) != 0", "(!PLANTED && OLD)"
    ),
    "no_sync_of_a_segments_name": Plant(
        "durable",
        "store/log/journal.c",
        "return file_sync_entry(path, error);",
        "if (PLANTED) return STATUS_OK; OLD",
    ),
    "no_sync_of_acknowledgements": Plant(
        "durable",
        "store/groups/consume.c",
        "TRY(db_sync(log_db(member->store->log), error));",
        "{ if (!PLANTED) OLD }",
    ),
    "publishing_before_the_sync": Plant(
        "durable",
        "store/log/writer.c",
        "if (!answers_early)\n        apply_group(writer, progress);",
        """answers_early &= !PLANTED;
        OLD
        if (PLANTED && progress->failure == NULL) {
            struct commit early = progress->commit;
            log_publish(writer->log, &early);
            usleep(5000);
        }""",
    ),
    "publishing_a_large_group_before_the_sync": Plant(
        "durable",
        "store/log/writer.c",
        "turns_advance(writer->turns, &turn);",
        """if (PLANTED && progress->failure == NULL) {
            struct commit early = progress->commit;
            log_publish(writer->log, &early);
            usleep(20000);
        }
        OLD""",
    ),
    "recovering_half_an_append": Plant(
        "atomic", "store/log/journal.c", "record_ends_append(&record)", "PLANTED || OLD"
    ),
    "taking_a_stale_version": Plant(
        "one_winner",
        "store/log/decide.c",
        "stream->expected_version == stream->version",
        "OLD || (PLANTED && stream->expected_version + 1 == stream->version)",
    ),
    "forgetting_a_key_in_use": Plant(
        "once",
        "store/log/decide.c",
        "append->key_was_used = append->first_position > 0;",
        "if (PLANTED) append->first_position = 0; OLD",
    ),
    "skipping_a_version": Plant(
        "ordered",
        "store/log/decide.c",
        "parts.version = ++stream->version;",
        "stream->version += PLANTED && parts.position == 50; OLD",
    ),
    "reading_before_the_indexes_are_ready": Plant(
        "read_your_writes",
        "store/log/writer.c",
        "log_promise(writer->log, &progress->commit);\n    answer(turn->group, NULL);",
        "if (PLANTED) { answer(turn->group, NULL); usleep(5000); } else { OLD }",
    ),
    "taking_any_checkpoint": Plant(
        "resumable",
        "store/read/checkpoint.c",
        "strcmp(ours, text) == 0",
        "OLD || (PLANTED && ours[0] != 0)",
    ),
    "tidying_a_number": Plant(
        "exact",
        "store/log/decide.c",
        "parts.data = stream->drafts[j].data;",
        """OLD
        char *number = memmem(parts.data.data, parts.data.size, "1.50", 4);
        if (PLANTED && number != NULL)
            number[3] = ' ';""",
    ),
    "skipping_the_tombstone": Plant(
        "forgotten",
        "store/privacy/erase.c",
        "keys_destroy(store->keys, slot, subject, error)",
        "(!PLANTED && OLD)",
    ),
    "no_sync_of_the_tombstone": Plant(
        "forgotten", "store/privacy/erase.c", "keys_sync(store->keys, error)", "(!PLANTED && OLD)"
    ),
    "starting_with_a_shorter_log": Plant(
        "honest", "store/log/log.c", "log->head.position >= answered", "PLANTED || OLD"
    ),
    "telling_a_loser_a_stale_version": Plant(
        "linearizable",
        "store/log/decide.c",
        "error->actual_version = stream->version;",
        "OLD error->actual_version -= PLANTED && stream->version > 0;",
    ),
}


def planted_sources():
    texts = {}
    for name, plant in PLANTS.items():
        text = texts.get(plant.file) or PRELUDE + (ROOT / plant.file).read_text()
        assert text.count(plant.old) == 1, f"{name} no longer fits {plant.file}"
        new = plant.new.replace("PLANTED", f'IS_PLANTED("{name}")').replace("OLD", plant.old)
        texts[plant.file] = text.replace(plant.old, new)
    return texts


def build_with_plants(folder):
    """Gives the folder that has its quipud."""
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    for file, text in planted_sources().items():
        (folder / file).write_text(text)
    quickly = ["-DCMAKE_BUILD_TYPE=Quick", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION_QUICK=OFF"]
    quickly.append("-DCMAKE_C_FLAGS=-w")
    subprocess.run(["cmake", "-B", "build", "-G", "Ninja", *quickly], cwd=folder, check=True)
    subprocess.run(["ninja", "-C", "build", "quipud"], cwd=folder, check=True)
    return folder / "build"
