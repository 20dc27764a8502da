/* The indexes. They are made from records alone, with no clock, randomness or key, so the log can
 * always rebuild them. They point to whole records; a reader then picks the entries it wants.
 *
 *   streams   | stream's term (16) | record (8) |  ->  | last version (varint) | entries ... |
 *   terms     | term (16) | record (8) |           ->  nothing
 *             | idempotency key's term (16) |      ->  | first position (8) | last position (8) |
 *   names     | stream's name |                    ->  nothing
 *
 * A record is named by its last position, big-endian. `streams` holds a copy of the stream's
 * entries in that record if they are small, so that a stream loads without touching the log. In
 * each family a key of 16 zero bytes says that it is complete. */
#pragma once

#include "store/log/db.h"
#include "store/log/record.h"
#include "store/log/term.h"

/* Makes index keys. One thread at a time. */
struct indexer;

/* `key` is borrowed. */
struct indexer *indexer_new(const struct term_key *key);
void indexer_free(struct indexer *indexer);

/* Puts the index keys of `record` in `batch`. Unless `touched` is NULL, adds to it each
 * `struct term` that a query could find the record by. */
MUST_USE enum status indexer_apply(struct indexer *indexer, const struct record *record,
                                   struct db_batch *batch, struct buffer *touched,
                                   struct error *error);

MUST_USE enum status index_is_complete(struct db *db, bool *complete, struct error *error);
void index_mark_complete(struct db_batch *batch);

/* The positions of the append that used an idempotency key; `*first` is 0 if none did. */
MUST_USE enum status index_find_key(struct db *db, struct term key, uint64_t *first, uint64_t *last,
                                    struct error *error);

/* That a record holds a term. */
struct posting {
    uint64_t record;    /* 0 if there is no such posting */
    uint64_t version;   /* of a stream: its last in that record */
    struct span copied; /* of a stream: its entries, if they were copied; until the next look-up */
};

/* Looks up postings in one family, as it was at the first look-up. Set `db` and `family`, and zero
 * the rest. */
struct postings {
    struct db *db;
    enum family family;
    struct db_iterator iterator;
    enum db_direction direction;
};

/* Finds the posting of `term` for `record`, or the nearest in that direction. */
MUST_USE enum status postings_seek(struct postings *postings, struct term term, uint64_t record,
                                   enum db_direction direction, struct posting *posting,
                                   struct error *error);

/* Releases what it holds. It can be used again, and then sees the present. */
void postings_close(struct postings *postings);
