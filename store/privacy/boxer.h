/* Writes the sealed parts of one stream's new events (holes.h). An event's last box stays open for
 * guests until another is needed. Set `arena`, and zero the rest. One thread at a time. */
#pragma once

#include "base/arena.h"
#include "crypto/box_series.h"
#include "store/log/submission.h"
#include "store/privacy/holes.h"

struct boxer {
    struct arena *arena;
    struct box_series series;
    uint32_t slot; /* whose key the series has */

    struct draft *host; /* whose parts are being written, or NULL */
    struct buffer parts;

    /* Of the open box. `plain` is empty if there is none. */
    struct buffer plain;
    struct buffer context;
    struct buffer marks;
};

/* Adds a part to `draft`, with `values` in a box under `key`, or with no box if that is NULL.
 * Drafts come in their order, from one array. */
void boxer_add(struct boxer *boxer, struct draft *draft, const struct sealed_part *part,
               struct span values, const struct slot *key, struct span stream);

/* Gives `draft` its only part as a guest of the open box. False if it cannot be one. */
bool boxer_add_guest(struct boxer *boxer, struct draft *draft, struct sealed_part part,
                     struct span values);

/* Completes the drafts so far. The next may be another stream's. */
void boxer_finish(struct boxer *boxer);

void boxer_free(struct boxer *boxer);
