/* Checks an append and encodes its events: all the work that does not need the writer. Any
 * thread. */
#pragma once

#include "quipu/v1/append.pb-c.h"
#include "store/log/submission.h"
#include "store/store.h"

enum {
    EVENT_MAX_BYTES = 2 * 1024 * 1024
};

/* Fills `append` from `request`, which it borrows and whose metadata it sorts. */
MUST_USE enum status prepare_append(struct store *store, const Quipu__V1__AppendRequest *request,
                                    struct arena *arena, struct append *append,
                                    struct error *error);
