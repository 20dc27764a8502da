/* Remembers which loads from a snapshot were over in a moment, so
 * that they can be repeated without a trip to the pool. It is only a hint, and lapses when the
 * stream grows. Any thread; never blocks. */
#pragma once

#include "quipu/v1/event_store.pb-c.h"
#include "store/store.h"

void quick_load_note(struct store *store, const Quipu__V1__ReadRequest *request,
                     uint64_t stream_version, bool was_quick);

bool quick_load_is_likely(struct store *store, const Quipu__V1__ReadRequest *request,
                          uint64_t stream_version);
