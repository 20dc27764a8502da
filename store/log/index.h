/* The indexes. They are made from records alone, with no clock, randomness or key, so the log can
 * always rebuild them. They point to whole records; a reader then picks the entries it wants.
 *
 *   streams   | origin (8) | half of the stream's term (8) | record (8) |
 *                                                   ->  | last version | entries ... |
 *             | tag's term (16) | record (8) |      ->  | 0 | entries ... |
 *   terms     | term (16) | record (8) |            ->  nothing
 *             | stream's term (16) |                ->  | origin (8) |
 *             | subject's term (16) | record (8) |  ->  | events | values | are running totals |
 *             | idempotency key's term (16) |       ->  | first position (8) | last (8) |
 *   names     | stream's name |                     ->  nothing
 *
 * Other numbers are varints. A subject's counts are those of the record, or else of all so far.
 * A record is named by its last position, big-endian. `streams` holds a copy of a stream's or a
 * tag's entries in that record if they are small, so that it loads without touching the log.
 * Streams are in the order in which they began, so compactions leave those that have fallen quiet
 * alone.
 *
 * In each family a key of 16 zero bytes says that it is present. In `terms` its value is the
 * position (8) up to which the indexes have every key; recent.h has the later ones. */
#pragma once

#include "store/log/postings.h"
#include "store/log/record.h"

/* Makes index keys. One thread at a time. */
struct indexer;

/* Borrows `indexes` and `key`. The keys that it makes go to `put`. */
struct indexer *indexer_new(struct indexes indexes, const struct term_key *key, index_put_fn *put,
                            void *context);
void indexer_free(struct indexer *indexer);

/* Puts the index keys of `record`. Unless `touched` is NULL, adds to it each
 * `struct term` that a query could find the record by. */
MUST_USE enum status indexer_apply(struct indexer *indexer, const struct record *record,
                                   struct buffer *touched, struct error *error);

/* Call it once all that was put is in `indexes`. Until then the indexer remembers it. */
void indexer_written(struct indexer *indexer);

/* The position up to which RocksDB has every index key; 0 if a family is missing. */
MUST_USE enum status index_read_reach(struct db *db, uint64_t *position, struct error *error);

void index_mark_reach(struct db_batch *batch, uint64_t position);

/* Marks the families as present, and as reaching to 0. */
void index_mark_empty(struct db_batch *batch);
bool index_is_mark(struct span key);

/* A position in the record that the key was made from; 0 for a name, or if it is malformed. */
uint64_t index_position(enum family family, struct span key, struct span value);
