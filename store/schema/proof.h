/* Checks a schema change against the stored events that it bears on. One thread at a time; it may
 * block. */
#pragma once

#include "base/schema/schema.h"
#include "quipu/v1/schemas.pb-c.h"
#include "store/read/cursor.h"

struct proof {
    const struct schema_change *change;
    const struct caller *caller;
    struct query query;
    struct cursor cursor;
    uint64_t checked_events;
    struct arena *arena;
    struct upcasting upcasting;
    Quipu__V1__ApplyResult *result; /* gets what is found */
    bool wants_samples;
};

/* Borrows `change`, which must change something, and `result`. */
void proof_start(struct proof *proof, struct store *store, const struct caller *caller,
                 const struct schema_change *change, Quipu__V1__ApplyResult *result,
                 struct arena *arena);

/* Takes a zeroed proof too. */
void proof_end(struct proof *proof);

/* Refuses the change if what was found so far stands in its way. */
MUST_USE enum status proof_judge(const struct proof *proof, bool accept_clear, struct error *error);

/* Goes on towards `head` until `deadline_ms`. */
MUST_USE enum status proof_advance(struct proof *proof, uint64_t head, int64_t deadline_ms,
                                   struct error *error);

static inline uint64_t proof_position(const struct proof *proof)
{
    return proof->cursor.scan.window.after;
}
