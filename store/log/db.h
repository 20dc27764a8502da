/* RocksDB with Quipu's families and settings, in our types. A `db` serves any thread; a batch, a
 * value or an iterator serves one at a time. All of these may block. */
#pragma once

#include "base/span.h"
#include "base/status.h"

enum family {
    FAMILY_DEFAULT, /* unused */
    FAMILY_LOG,
    FAMILY_STREAMS,
    FAMILY_TERMS,
    FAMILY_NAMES,
    FAMILY_SNAPSHOTS,
    FAMILY_GROUPS,
    /* Made after every family with logged writes, so that a manifest which ends early loses this
     * one's entries first. */
    FAMILY_SYNCS,
    FAMILY_COUNT,
};

const char *db_family_name(enum family family);

struct db;

/* Makes the database and its families where they are missing. */
MUST_USE enum status db_open(const char *path, struct db **db, struct error *error);

/* Opens just the log, as far as the manifest is whole, and alters none of the database's files. If
 * there is no log, `*db` is NULL. */
MUST_USE enum status db_open_log_only(const char *path, struct db **db, struct error *error);

/* The same for any one family, even if some of its tables are missing or damaged. */
MUST_USE enum status db_open_to_salvage(const char *path, enum family family, struct db **db,
                                        struct error *error);

/* Drops a manifest's torn end for good, unless a family that it lists lacks a table without it. The
 * caller must have checked the log, and that nothing answered is missing. */
MUST_USE enum status db_mend(const char *path, struct error *error);

void db_close(struct db *db);

/* False once a flush or a compaction has failed, after which writes may fail too. */
bool db_is_healthy(struct db *db);

/* Tries to write memory out to tables. Only reads and `db_close` may follow. */
void db_finish(struct db *db);

/* Flushes, and makes the new folder `path` a database of its own, mostly by hard links. Nothing may
 * be written as DB_IN_MEMORY meanwhile: RocksDB 7.8 could then flush only some of the families. */
MUST_USE enum status db_checkpoint(struct db *db, const char *path, struct error *error);

/* So that blocks are read from the tables again, which tests their checksums. */
void db_empty_cache(struct db *db);

struct db_sizes {
    uint64_t memory_bytes;   /* not yet flushed */
    uint64_t levelled_bytes; /* of tables that are merged a few at a time */
    uint64_t tiered_bytes;   /* of those that may be merged all at once */
};

struct db_sizes db_measure(struct db *db);

struct db_batch;

struct db_batch *db_batch_new(struct db *db);
void db_batch_free(struct db_batch *batch);
void db_put(struct db_batch *batch, enum family family, struct span key, struct span value);
void db_delete(struct db_batch *batch, enum family family, struct span key);

/* Deletes the keys from `first` up to but not including `end`. */
void db_delete_range(struct db_batch *batch, enum family family, struct span first,
                     struct span end);
size_t db_batch_bytes(const struct db_batch *batch);

/* A power cut may lose one logged write and keep a later one. So a write that later ones build on
 * is a base. */
enum db_durability {
    DB_IN_MEMORY,      /* until a flush, which takes every family up to the same write */
    DB_LOGGED,         /* durable after `db_sync`; not for the log and its indexes */
    DB_LOGGED_AS_BASE, /* the same, and before the next logged write */
    DB_SYNCED /* for a new store: such a write has no tally, and takes no turn with others */
};

/* Writes the batch whole or not at all, and empties it. If synced, readers see it only once it is
 * on disk. After a failure it may be there at the next start. */
MUST_USE enum status db_write(struct db_batch *batch, enum db_durability durability,
                              struct error *error);

/* False for good once such a write, or a sync, has failed. */
bool db_takes_logged_writes(const struct db *db);

/* Syncs all that was written as DB_LOGGED, and holds up only such writes. */
MUST_USE enum status db_sync(struct db *db, struct error *error);

/* Each logged write carries a tally in FAMILY_SYNCS. It adds one to a count, and notes how many
 * writes were synced before it, under its place (from 0) among those since.
 *
 *   "count"                 ->  | logged writes (8, little-endian) |
 *   place (8, big-endian)   ->  | synced writes (8, big-endian) |
 *
 * Places are never deleted, so a sync is forced after this many writes. */
enum {
    DB_MOST_UNSYNCED_WRITES = 1024
};

/* Fails unless the closed database has every write that a later tally, or `answered`, shows to have
 * been synced. Others may be missing, as after a power cut. */
MUST_USE enum status db_check_tally(const char *path, uint64_t answered, struct error *error);

/* Goes on from the database's count, and notes it at each sync in the borrowed `answered_file`. */
MUST_USE enum status db_resume_tally(struct db *db, int answered_file, struct error *error);

/* True if the key has been flushed, and so has all that was written before it. */
bool db_has_in_table(struct db *db, enum family family, struct span key);

/* A value held in place. A zeroed one holds nothing. */
struct db_value {
    struct span bytes;
    void *pin; /* NULL if the key is absent */
};

/* Releases what `value` held before. */
MUST_USE enum status db_get(struct db *db, enum family family, struct span key,
                            struct db_value *value, struct error *error);
void db_value_release(struct db_value *value);

enum db_reading {
    DB_IN_ORDER,
    DB_IN_BULK,          /* in order, and without pushing anything out of the cache */
    DB_WITHIN_TERM,      /* ends where the term of the key that was sought does */
    DB_WITHIN_TERM_ONCE, /* the same, and leaves the cache as it is */
};

/* It sees the database as it was when opened. A zeroed one is closed. `key` and `value` last
 * until it moves. */
struct db_iterator {
    void *rocks;
    bool valid;
    struct span key;
    struct span value;
};

enum db_direction {
    DB_FORWARDS,
    DB_BACKWARDS
};

/* Does nothing if the iterator is open. */
void db_iterator_open(struct db_iterator *iterator, struct db *db, enum family family,
                      enum db_reading reading);
void db_iterator_close(struct db_iterator *iterator);

/* Goes to `key`, or the nearest in that direction. */
MUST_USE enum status db_seek(struct db_iterator *iterator, struct span key,
                             enum db_direction direction, struct error *error);
MUST_USE enum status db_step(struct db_iterator *iterator, enum db_direction direction,
                             struct error *error);
