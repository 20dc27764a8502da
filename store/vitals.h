/* What an operator watches, beyond `store_describe`. Any thread; may block. */
#pragma once

#include "store/store.h"

struct vitals {
    uint64_t subscriptions;
    /* Of the subscription that is furthest behind: the log after it, and the age of that. */
    uint64_t lag_events;
    uint64_t lag_seconds;
    uint64_t free_disk_bytes;
    uint64_t floor_bytes;
    uint64_t last_backup_seconds; /* since 1970; 0 if none is known */
};

MUST_USE enum status store_vitals(struct store *store, struct vitals *vitals, struct error *error);
