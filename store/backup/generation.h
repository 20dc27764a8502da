/* The generations in a backup folder. Each is the files of a RocksDB checkpoint, which lie in
 * `files/` as NAME.FINGERPRINT, so that generations share the tables that they have in common.
 * `generations/NUMBER` lists them, and is written last:
 *
 *   | hash of the rest (32) | Generation (length, bytes) | how many to keep (varint) |
 *   | a name in files/ (length, bytes) | ...
 *
 * Whoever changes these has locked the folder. They may block. */
#pragma once

#include "base/file.h"
#include "quipu/v1/admin.pb-c.h"

struct generation {
    Quipu__V1__Generation *about;
    uint64_t keep;
    struct span files;
};

/* Takes the first name from `*files`. False at their end. */
bool generation_next_file(struct span *files, char name[NAME_MAX + 1]);

/* Where the file with that name lies. */
struct path generation_file_path(const char *folder, const char *name);

/* Their numbers in order, in `arena`. */
struct generations {
    uint64_t *numbers;
    size_t count;
};

MUST_USE enum status generations_list(const char *folder, struct arena *arena,
                                      struct generations *list, struct error *error);

/* With the number 0 it takes the newest. The result lives in `arena`. */
MUST_USE enum status generation_read(const char *folder, uint64_t number, struct arena *arena,
                                     struct generation *generation, struct error *error);

/* When the newest was taken; 0 if that cannot be told. */
int64_t generations_newest_seconds(const char *folder);

/* Gives `generation` the next number and writes it. Then forgets the oldest beyond its `keep`, or
 * if that is 0, beyond what the one before it kept. */
MUST_USE enum status generations_add(const char *folder, struct generation *generation,
                                     struct arena *arena, struct error *error);

/* Removes the files that neither a generation nor `spared` lists. */
MUST_USE enum status generations_sweep(const char *folder, struct span spared, struct error *error);
