/* How far answers have gone, kept in a small file of its own.
 *
 * A journal that a power cut tore looks like one that was damaged, cut or lost: either way it ends
 * early. So does RocksDB's write-ahead log. A mark for each tells them apart. It is written after
 * each sync and never synced itself, so it may lag behind but never leads.
 *
 *   | a mark (8, big-endian) | its complement (8) | the next ...
 */
#pragma once

#include "base/status.h"

enum answered_mark {
    ANSWERED_POSITION,
    ANSWERED_UNUSED, /* where a store without the family "syncs" has numbered them */
    ANSWERED_WRITES, /* to the write-ahead log: see `db_check_tally` */
    ANSWERED_MARK_COUNT,
};

/* Opens or makes the file in `folder`. A mark that it does not hold whole is 0. */
MUST_USE enum status answered_open(const char *folder, int *file,
                                   uint64_t marks[ANSWERED_MARK_COUNT], struct error *error);

/* For a new folder, which no server has open. */
MUST_USE enum status answered_set(const char *folder, uint64_t position, struct error *error);

/* A write that fails only makes the mark lag. */
void answered_note(int file, enum answered_mark which, uint64_t value);
