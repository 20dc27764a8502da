/* RocksDB's manifest and write-ahead logs, where a disk has kept later sectors and lost earlier
 * ones.
 *
 * RocksDB refuses such a manifest. And in either file it passes over a zeroed header in silence,
 * and goes on at the next block. So we make each end at its first bad record, as the journal does.
 * Only `answered` can then show that nothing that counts was lost. These block, and `folder` is the
 * database's. */
#pragma once

#include "base/file.h"

struct manifest {
    char name[sizeof "MANIFEST-18446744073709551615"];
    bool is_torn;
    size_t whole_bytes; /* before the first bad record */
};

/* A manifest that cannot be found is left for RocksDB to report. */
MUST_USE enum status tears_examine_manifest(const char *folder, struct manifest *manifest,
                                            struct error *error);

/* Makes the whole part the manifest of `to`, which may be `folder` itself. */
MUST_USE enum status tears_save_manifest(const char *folder, const struct manifest *manifest,
                                         const char *to, struct error *error);

/* Gives the first zeroed header of each write-ahead log a type, so that RocksDB stops there. */
MUST_USE enum status tears_mark_wals(const char *folder, struct error *error);
