/* Erasure. The backup folder gets its tombstone first, so if that fails nothing has changed, and
 * after a crash the start finds it there. Then, with all appends held back:
 *
 *   1. the erasure event is synced, but not yet shown;
 *   2. the key's slot is overwritten with a tombstone, and synced;
 *   3. the event is shown.
 *
 * So whoever hears of an erasure can no longer read what it erased. After a crash between 1 and 2
 * the event says which slot to overwrite, even if that is torn. Any thread; these block. */
#pragma once

#include "quipu/v1/privacy.pb-c.h"
#include "store/store.h"

/* Returns once no thread has a copy of the key. */
MUST_USE enum status erase_subject(struct store *store, const Quipu__V1__EraseRequest *request,
                                   const struct caller *caller, struct arena *arena,
                                   Quipu__V1__EraseResponse *response, struct error *error);

/* At start: gives every erasure event its tombstone, and every tombstone its event. */
MUST_USE enum status erase_reconcile(struct store *store, struct error *error);
