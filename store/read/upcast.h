/* Upcasts stored events for a reader. What it makes is sent, and never stored. One thread at a
 * time. */
#pragma once

#include "base/schema/chain.h"
#include "store/privacy/unseal.h"

/* An event at a later version, or why it stays at its own. */
struct upcast {
    uint64_t version;
    struct span data;
    const struct span *marks; /* for each part of the opened event: its `Personal`, or nothing */
    const char *failure;      /* if this is set, nothing else is */
};

/* A zeroed one is ready. */
struct upcasting {
    struct chain chain;
    struct upcast upcast;
    struct buffer personal;
    struct error error;
};

/* `opened` is NULL if nothing in the entry is sealed. `event_bytes` is what the whole event may
 * grow to. The result lasts until the next call. */
const struct upcast *upcasting_run(struct upcasting *upcasting, struct rules rules,
                                   const struct entry *entry, const struct opened *opened,
                                   uint64_t to_version, size_t event_bytes);

void upcasting_free(struct upcasting *upcasting);
