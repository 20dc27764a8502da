/* Checks an append, and seals and encodes its events: all the work that does not need the writer.
 * Any thread. */
#pragma once

#include "base/schema/chain.h"
#include "quipu/v1/append.pb-c.h"
#include "store/log/submission.h"
#include "store/privacy/boxer.h"
#include "store/store.h"

/* Prepares some appends under one schema. One thread, and not for long: an Erase waits for it. */
struct preparer {
    struct store *store;
    const struct caller *caller;
    struct arena *arena;
    struct schema *schema;
    uint64_t schema_revision;
    struct buffer body;
    struct chain chain;
    struct buffer hidden;
    struct cutter cutter;
    struct boxer *boxer; /* made when it is first needed */
};

struct preparer preparer_start(struct store *store, const struct caller *caller,
                               struct arena *arena);
void preparer_end(struct preparer *preparer);

/* Fills `append` from `request`, which it borrows and whose metadata it sorts. It is ready
 * after `prepare_seal`, which is quickest once all the appends have come this far. */
MUST_USE enum status prepare_append(struct preparer *preparer,
                                    const Quipu__V1__AppendRequest *request, struct append *append,
                                    struct error *error);
MUST_USE enum status prepare_seal(struct preparer *preparer, const struct append *append,
                                  struct error *error);

/* Fills `append` with one event of the store's own `stream`. `origin` may be NULL. */
MUST_USE enum status prepare_own(struct store *store, const char *stream, Quipu__V1__NewEvent event,
                                 const Quipu__V1__Origin *origin, struct arena *arena,
                                 struct append *append, struct error *error);
