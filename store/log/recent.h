/* The newest index keys that start with a term, on their way into RocksDB. A key at a random place
 * costs RocksDB several times what one in sorted order does. So keys gather in a hash table, and
 * once that is full the next commits pass them on in order, while a second one fills.
 *
 * So RocksDB's indexes lag behind its log. They say by how much (index.h), and a start makes up for
 * it. Any thread may look keys up; one thread at a time does the rest. */
#pragma once

#include "store/log/db.h"
#include "store/log/term.h"

struct recent;

typedef void index_put_fn(void *context, enum family family, struct span key, struct span value);

/* RocksDB has all keys of the records up to `position`. */
struct recent *recent_new(uint64_t position);
void recent_free(struct recent *recent);

/* `key` is a bare term or a posting's. A term's postings must come in order. A posting can be found
 * after the next `recent_written`. */
void recent_put(struct recent *recent, enum family family, struct span key, struct span value);

/* Follows the keys of some records that end at `position`, and adds a share of older keys to
 * `batch`, which must not be written before those records. Call `recent_written` if the batch has
 * been written, and nothing more if that failed. */
void recent_pass_on(struct recent *recent, uint64_t position, size_t record_bytes,
                    struct db_batch *batch);
void recent_written(struct recent *recent, uint64_t position);

/* Makes the next share as large as a table. False if all up to `position` has been passed on. */
bool recent_hurry(struct recent *recent, uint64_t position);

/* About what the keys take in memory. Any thread. */
size_t recent_bytes(struct recent *recent);

struct recent_find {
    bool is_found;
    uint64_t record; /* 0 for a bare term */
    uint64_t stored; /* RocksDB has the keys up to this position, and `recent` all later ones */
};

/* Looks for the key of `term` and `record`, or the nearest in that direction, and replaces `value`
 * with its value. */
struct recent_find recent_find(struct recent *recent, struct term term, uint64_t record,
                               enum db_direction direction, struct buffer *value);

/* Visits every key, and returns `stored` as it was meanwhile. Commits and look-ups wait for it. */
uint64_t recent_visit(struct recent *recent, index_put_fn *visit, void *context);
