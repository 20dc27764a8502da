/* Checks a schema change against the stored events that it bears on. One thread at a time; it may
 * block. */
#pragma once

#include "base/schema/schema.h"
#include "store/read/cursor.h"

struct proof {
    const struct schema_change *change;
    struct query query;
    struct cursor cursor;
    uint64_t checked_events;
    uint64_t clear_events; /* that hold in clear what a changed policy seals */
};

/* Borrows `change`, which must change something. */
void proof_start(struct proof *proof, struct store *store, const struct schema_change *change,
                 struct arena *arena);

/* Goes on towards `head` until `deadline_ms`. */
MUST_USE enum status proof_advance(struct proof *proof, uint64_t head, int64_t deadline_ms,
                                   struct error *error);

static inline uint64_t proof_position(const struct proof *proof)
{
    return proof->cursor.scan.window.after;
}
