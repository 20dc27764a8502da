/* The log on disk with its indexes. Any thread may read; one thread at a time commits. These may
 * block.
 *
 * Under the key 0, before the records, the `log` family holds the store's identity:
 *
 *   | format (8, big-endian) | store id (32) | term key (16) |
 */
#pragma once

#include "store/log/index.h"
#include "store/log/stream_cache.h"
#include "store/log/unpacked.h"
#include "store/log/watch.h"

enum {
    LOG_FORMAT = 3
};

struct log;

/* Opens the log in `folder`, which the caller has locked, or starts one. Rebuilds indexes that are
 * missing. Refuses, before it changes anything, a log of a newer format or one that has lost an
 * answered append. */
MUST_USE enum status log_open(const char *folder, struct log **log, struct error *error);
void log_close(struct log *log);

/* The store before its first record, from its identity. Refuses a newer format. */
MUST_USE enum status log_read_origin(struct span identity, struct head *origin,
                                     struct error *error);

/* These last as long as the log. */
struct db *log_db(const struct log *log);
struct indexes log_indexes(const struct log *log);
const struct term_key *log_term_key(const struct log *log);
struct watches *log_watches(const struct log *log);
struct stream_cache *log_stream_cache(const struct log *log);
struct unpacked *log_unpacked(const struct log *log);

/* The store before its first record. Its hash is the store's id. */
const struct head *log_origin(const struct log *log);

/* Everything up to the head is on disk and in every index. Readers go no further. It waits for a
 * commit that has been answered and not yet published. */
struct head log_head(struct log *log);

/* True if `log_head` would not have had to wait. Never blocks. */
bool log_head_is_ready(struct log *log);

/* The store after the record that holds `position`, which may not lie beyond the head. */
MUST_USE enum status log_head_at(struct log *log, uint64_t position, struct head *head,
                                 struct error *error);

/* The error for a request whose `field` names a position that the log has not reached. */
enum status log_beyond_head(const char *field, uint64_t position, uint64_t head,
                            struct error *error);

/* Loads the record with that last position into `value`, which `record` then points into. */
MUST_USE enum status log_get(struct log *log, uint64_t last_position, struct db_value *value,
                             struct record *record, struct error *error);

/* Moves `iterator`, which is open on the log's family, to the record that holds `position`. */
MUST_USE enum status log_seek(struct db_iterator *iterator, uint64_t position,
                              struct record *record, struct error *error);

/* Records on their way from being decided to being seen: begun, then applied and synced in either
 * order, then published. Commits pass each step in the same order. A zeroed one is ready; the owner
 * frees `touched`. */
struct commit {
    bool has_records;
    struct head head;
    struct buffer touched; /* their terms */
};

/* Queues closed records for the journal. */
void log_begin(struct log *log, const struct records *records, struct commit *commit);

/* Gives RocksDB the records, whole or not at all, and indexes them. No reader sees them yet. */
MUST_USE enum status log_apply(struct log *log, const struct records *records,
                               struct commit *commit, struct error *error);

/* Also covers the later commits that are begun by now, and may run beside those. */
MUST_USE enum status log_sync(struct log *log, const struct commit *commit, struct error *error);

/* Makes readers wait for the commit, so that it can be answered before it is published. */
void log_promise(struct log *log, const struct commit *commit);

/* Moves the head past the records, and wakes the watches that they may match. */
void log_publish(struct log *log, struct commit *commit);

/* Spares the next start from replaying the journal and making recent index keys again. No commit
 * may follow, or have failed. */
void log_finish(struct log *log);
