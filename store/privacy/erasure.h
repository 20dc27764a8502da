/* The events of the stream "$erasures". Their type is "SubjectErased", and their data is
 *
 *   {"subject": "...", "caller": "...", "events": 25, "values": 25}
 *
 * An imported one has the first caller there, and the importer in the metadata key "imported_by".
 * Any thread. */
#pragma once

#include "store/log/query.h"
#include "store/store.h"

struct query erasures_query(const struct store *store, struct arena *arena);

/* Borrows `subject`. */
struct query erasure_query(const struct store *store, struct span subject, struct arena *arena);

struct span erasure_data(const Quipu__V1__Erasure *erasure, struct arena *arena);

MUST_USE enum status erasure_read(const struct entry *entry, struct arena *arena,
                                  Quipu__V1__Erasure **erasure, struct error *error);

/* Whether `caller` is to be told of the erasure in `entry`: it may read "$erasures", or an event
 * that had values of that subject. Adds what that took to a scan's `work`. May block. */
MUST_USE enum status erasure_concerns(struct store *store, const struct caller *caller,
                                      const struct entry *entry, size_t *work, bool *concerns,
                                      struct error *error);

/* Leaves `*erasure` NULL if the log shows none for the subject. May block. */
MUST_USE enum status erasure_find(struct store *store, struct span subject, struct arena *arena,
                                  Quipu__V1__Erasure **erasure, struct error *error);
