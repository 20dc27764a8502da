/* What the files behind db.h share. */
#pragma once

#include <rocksdb/c.h>

#include "store/log/db.h"

/* These two set `*fault` as RocksDB does. Destroy the options even then. */
rocksdb_options_t *db_common_options(rocksdb_cache_t *cache, char **fault);
rocksdb_options_t *db_family_options(const rocksdb_options_t *common, enum family family,
                                     char **fault);

/* Takes RocksDB's error text, which is NULL on success. */
MUST_USE enum status db_outcome(char *text, struct error *error);

struct opening {
    const char *path;
    const char *manifest_path; /* the folder with the manifest, which need not be `path` */
    enum family only;
    bool is_strict;
};

/* Opens all the families with FAMILY_COUNT. Otherwise opens that one and the default, which RocksDB
 * allows only for reading. */
MUST_USE enum status db_open_families(struct opening opening, struct db **result,
                                      struct error *error);

/* How many logged writes the database has. */
MUST_USE enum status db_count_writes(struct db *db, uint64_t *count, struct error *error);
