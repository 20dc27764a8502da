/* The `snapshots` family. A rack has the labels of one stream's snapshots of one kind, the newest
 * first. Their bodies lie apart, so a load takes two keys and a save rewrites no other body.
 *
 *   rack:   | kind's term (16) | 0 | stream's term (16) |  ->  | label ... |
 *   label:  | version | its position | read's head | hash of the log at the later of those (32) |
 *   body:   | kind's term (16) | 1 | stream's term (16) | version | read's head |  ->  see body.h
 *
 * Numbers are 8 bytes, big-endian. Any thread; these may block. */
#pragma once

#include "store/log/log.h"
#include "store/store.h"

enum {
    RACK_PLACES = 3,
    RACK_KEY_BYTES = 2 * sizeof(struct term) + 1
};

struct label {
    uint64_t version;
    uint64_t position;
    uint64_t read_head;
    uint8_t hash[HASH_BYTES];
};

struct rack {
    struct store *store;
    uint8_t key[RACK_KEY_BYTES];
    struct label labels[RACK_PLACES];
    size_t count;
};

struct body_key {
    uint8_t bytes[RACK_KEY_BYTES + 2 * sizeof(uint64_t)];
};

/* Sets the label's hash from its positions. */
MUST_USE enum status label_stamp(struct label *label, struct log *log, struct error *error);

/* False if the log is older than the label, or differs. */
MUST_USE enum status label_fits_log(const struct label *label, struct log *log, bool *fits,
                                    struct error *error);

/* True if its read began before an upcaster was replaced, or before the position `last_erasure`. */
bool label_is_retired(const struct label *label, const struct store *store, uint64_t last_erasure);

MUST_USE enum status rack_read(struct store *store, struct span kind, struct span stream,
                               struct rack *rack, struct error *error);

struct body_key rack_body_key(const struct rack *rack, const struct label *label);

/* The body is absent if it has been displaced or dropped since the rack was read. */
MUST_USE enum status rack_get_body(const struct rack *rack, const struct label *label,
                                   struct db_value *body, struct error *error);

/* The rest change a rack that was read under `snapshots_lock`, and add that change to `batch`. */

void rack_remove(struct rack *rack, size_t place, struct db_batch *batch);

/* Displaces the same version, or else the oldest if there is no room. False if that is this one. */
bool rack_add(struct rack *rack, const struct label *label, struct span body,
              struct db_batch *batch);

/* Removes all of a kind's racks, and counts their labels. */
MUST_USE enum status racks_remove(struct store *store, struct span kind, struct db_batch *batch,
                                  uint64_t *count, struct error *error);

/* Calls `change` under `snapshots_lock`, and makes what it adds to the batch durable. */
typedef enum status racks_change_fn(void *context, struct db_batch *batch, struct error *error);
MUST_USE enum status racks_change(struct store *store, racks_change_fn *change, void *context,
                                  struct error *error);
