/* Where a record is durable from its commit until RocksDB has it in a table. This stands in for
 * RocksDB's write-ahead log, which would also carry the indexes, add a checksum to what is already
 * hashed, and pay for a growing file at every sync.
 *
 * The folder `journal` holds segments, each named by its first position in 20 digits. A segment is
 * reserved whole, filled from its start, and never continued after a restart. It may be an old one
 * under a new name, whose records the hash chain then rejects:
 *
 *   | size (8, big-endian) | record | size | record | ... | zeros, or old records |
 */
#pragma once

#include "store/log/record.h"

struct journal;

/* Lists the segments in the data folder `folder`, and changes nothing. Close it even after a
 * failure. */
MUST_USE enum status journal_open(const char *folder, struct journal **journal,
                                  struct error *error);
void journal_close(struct journal *journal);

bool journal_is_empty(const struct journal *journal);

typedef enum status record_fn(void *context, const struct record *record, struct error *error);

/* Moves `head` over the records that follow it, and calls `visit` with each unless that is NULL.
 * A segment ends with its last whole append, as a power cut may have torn the next. */
MUST_USE enum status journal_replay(struct journal *journal, struct head *head, record_fn *visit,
                                    void *context, struct error *error);

/* Visits whatever looks like a record, sound or not. */
MUST_USE enum status journal_salvage(struct journal *journal, record_fn *visit, void *context,
                                     struct error *error);

/* Queues closed records, which follow those queued before. One thread at a time. */
void journal_add(struct journal *journal, const struct records *records);

/* Makes all that is queued durable, unless `position` is already, and says if that took a new
 * segment. This and the two below are for one thread at a time, which may run beside `journal_add`.
 */
MUST_USE enum status journal_sync(struct journal *journal, uint64_t position, bool *has_grown,
                                  struct error *error);

/* The last position of the oldest segment that takes no more records; 0 if there is none. */
uint64_t journal_oldest_end(const struct journal *journal);

/* Gives up the segments that hold nothing beyond `position`. Unless that is all of them, a few stay
 * on the disk to be written over. */
MUST_USE enum status journal_drop(struct journal *journal, uint64_t position, struct error *error);
