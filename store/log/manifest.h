/* RocksDB's manifest, the file that lists its tables, after a power cut.
 *
 * A disk may keep later sectors of the last write and lose earlier ones. RocksDB then refuses to
 * open, or skips to the next block and may take half a flush. So we end the manifest at its first
 * bad record, as we do the journal. Only `answered` can show that no more was lost than that write.
 *
 * These block, and `folder` is the database's. */
#pragma once

#include "base/file.h"

struct manifest {
    char name[sizeof "MANIFEST-18446744073709551615"];
    bool is_torn;
    size_t whole_bytes; /* before the first bad record */
};

/* A manifest that cannot be found is left for RocksDB to report. */
MUST_USE enum status manifest_examine(const char *folder, struct manifest *manifest,
                                      struct error *error);

/* Saves the whole part in the folder `to`, which may be `folder` itself. */
MUST_USE enum status manifest_save_whole(const char *folder, const struct manifest *manifest,
                                         const char *to, struct error *error);
