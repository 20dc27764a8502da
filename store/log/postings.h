/* Reads the indexes that index.h lays out. These may block. */
#pragma once

#include "store/log/recent.h"

/* Where index keys are. */
struct indexes {
    struct db *db;
    struct recent *recent;
};

enum {
    POSTING_KEY_BYTES = sizeof(struct term) + 8
};

struct span posting_key(uint8_t key[POSTING_KEY_BYTES], struct term term, uint64_t record);

/* What stands for a stream's term in the `streams` family. */
struct term term_by_origin(struct term stream, uint64_t origin);

/* The positions of the append that used an idempotency key; `*first` is 0 if none did. */
MUST_USE enum status postings_find_key(struct indexes indexes, struct term key, uint64_t *first,
                                       uint64_t *last, struct error *error);

/* That a record holds a term. */
struct posting {
    uint64_t record;    /* 0 if there is no such posting */
    uint64_t version;   /* of a stream: its last in that record */
    uint64_t origin;    /* of a stream */
    struct span copied; /* its entries, if they were copied; until the next look-up */
};

/* Looks up the postings of streams, of tags, or of all other terms. It sees at least what there was
 * at the first look-up. Set the first two or three fields, and zero the rest. */
struct postings {
    struct indexes indexes;
    enum term_kind kind;
    bool is_one_off; /* what it reads is not worth a place in RocksDB's cache */

    struct buffer value; /* of a recent key */
    uint64_t stored;     /* the iterator has all keys up to this position */
    struct db_iterator iterator;
    enum db_direction direction;
    struct term_map origins; /* of the streams that were sought, plus one */
};

/* Finds the posting of `term` for `record`, or the nearest in that direction. */
MUST_USE enum status postings_seek(struct postings *postings, struct term term, uint64_t record,
                                   enum db_direction direction, struct posting *posting,
                                   struct error *error);

/* How much has been sealed for a subject. */
struct subject_totals {
    uint64_t events;
    uint64_t values;
};

/* The totals up to and including `record`, from postings of subjects. */
MUST_USE enum status postings_totals(struct postings *postings, struct term subject,
                                     uint64_t record, struct subject_totals *totals,
                                     struct error *error);

/* Releases what it holds. It can be used again, and then sees the present. */
void postings_close(struct postings *postings);
