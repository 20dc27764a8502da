/* Opens boxes (holes.h). It keeps the last, which the next events may share, and goes to the log
 * for one whose host it has not met. Set `log`, and zero the rest. One thread at a time; it may
 * block. */
#pragma once

#include "store/log/log.h"
#include "store/privacy/holes.h"
#include "store/privacy/memo.h"

struct opener {
    struct log *log;
    struct buffer context;

    /* Set these two while one stream is loaded in order. The memo is for its first subject. */
    struct stream_cache *cache;
    struct term stream;
    struct memo memo;

    /* Of the last box. */
    struct buffer plain;
    uint64_t host;               /* its position if it has guests, or 0 */
    struct buffer guest_context; /* the key, stream and marks that they must have */
    struct span guests;
    struct span next_guests; /* those after the one that was found last */

    /* Of the last record that a host was fetched from. */
    struct db_iterator records;
    struct record record;
    struct span entries;
    struct buffer room;
};

/* Gives the values of a part that has a box or is a guest, each after its length. They last until
 * the next call. */
MUST_USE enum status opener_open(struct opener *opener, const struct slot *key,
                                 const struct entry *entry, const struct sealed_part *part,
                                 struct span *values, struct error *error);

/* Stores the memo, if `key` is the one for that. */
void opener_close(struct opener *opener, const struct slot *key);

static inline enum status sealed_damaged(const struct entry *entry, struct error *error)
{
    return error_set(error, STATUS_DAMAGED,
                     "the sealed values at position %" PRIu64 " are damaged, or their key is not "
                     "in the key file",
                     entry->position);
}
