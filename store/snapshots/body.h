/* A snapshot's state, with the subjects that its stream had when it was saved.
 *
 *   | position of the last erasure among its subjects, or 0 | slots (length, slot ...) | state |
 *
 * Numbers are varints. The slots are those of the subjects who were not erased, in order. If there
 * are any, the state is in a box. Its key is stored nowhere: it is a hash of the body's key in the
 * database and of the key in each slot, so it is lost with any of them. Any thread; may block. */
#pragma once

#include "crypto/keys.h"
#include "store/snapshots/rack.h"

struct body {
    uint64_t last_erasure;
    struct span slots;
    struct span state;
};

/* False if `bytes` are absent or malformed. `body` points into them. */
MUST_USE bool body_read(struct span bytes, struct body *body);

/* Call these two within a loan of the keys. They give STATUS_SUBJECT_ERASED if one is gone. */

/* Adds the stored form of `body`, whose state is in clear, to the empty `output`. */
MUST_USE enum status body_seal(const struct body *body, const struct body_key *name,
                               struct keys *keys, struct buffer *output, struct error *error);

/* Adds the state of a stored body to `state`. */
MUST_USE enum status body_open(const struct body *body, const struct body_key *name,
                               struct keys *keys, struct buffer *state, struct error *error);
