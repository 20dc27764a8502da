/* A record is a run of entries with consecutive positions, stored in the `log` family under its
 * last position. Its header is the state of the store after it, so the log needs nothing else.
 *
 *   | hash (32) | first position | last position | clock seconds | clock nanos | users' events |
 *   | users' streams | highest key slot in use | body |
 *
 *   body:  | entries ... |   or   | 0x80 | their size (varint) | the same as an LZ4 block |
 *
 * Numbers are 8 bytes, big-endian. The hash is that of the previous record's hash followed by all
 * of this record after its own. Before the first record, the store's id stands in. */
#pragma once

#include <inttypes.h>

#include "base/wire.h"
#include "crypto/hash.h"
#include "store/log/entry.h"

/* The store after some record. */
struct head {
    uint8_t hash[HASH_BYTES];
    uint64_t position;
    struct instant clock; /* the latest `recorded_at` among users' events */
    uint64_t events;
    uint64_t streams;
    uint64_t key_slots; /* the key file must have this many */
};

struct record {
    struct span bytes; /* all of the record */
    struct head head;
    uint64_t first_position;
    struct span body;
};

static inline struct span record_key(uint8_t key[8], uint64_t position)
{
    big_endian_put(key, position);
    return span_of(key, 8);
}

/* False if `bytes` are too short or make no sense as a header. */
MUST_USE bool record_read(struct span bytes, struct record *record);

bool record_is_compressed(const struct record *record);

/* They lie in the record, or else in `room` until that is used again. A damaged body gives bytes
 * that `entry_read` refuses. */
struct span record_entries(const struct record *record, struct buffer *room);

/* True if `record` is the one that comes after `previous`, by position and by hash. */
bool record_follows(const struct record *record, const struct head *previous);

/* False if its last append goes on in the next record. */
bool record_ends_append(const struct record *record);

static inline enum status record_damaged(uint64_t position, struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "the log is damaged at position %" PRIu64, position);
}

/* Records in the making, each after its size. Set `head`, and leave the rest zeroed. */
struct records {
    struct head head; /* after the last entry added; its hash is that of the last closed record */
    struct buffer bytes; /* the closed ones, as they are stored */
    struct buffer plain; /* all of them, uncompressed; the hashes are the stored ones' */
    size_t last_start;
    bool is_open;
    bool is_inside_append;
};

/* Adds the entry at the next position, and starts a new record when the last has grown large. */
void records_add(struct records *records, const struct entry_parts *parts);

/* Ends the last record. */
void records_close(struct records *records);

/* Drops the records and keeps the head. */
void records_clear(struct records *records);
void records_free(struct records *records);

/* Takes the first record from `*bytes`, which start out as one of those two buffers. */
bool records_next(struct span *bytes, struct record *record);
