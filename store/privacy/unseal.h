/* Puts the personal values that a reader may see back into a stored event. One thread at a time;
 * it may block. An Erase waits while an unsealer exists, so that no response that is finished after
 * the Erase has answered holds what it erased. */
#pragma once

#include "crypto/keys.h"
#include "store/log/log.h"
#include "store/privacy/holes.h"

/* Whose values a reader gets. A zeroed one gets everyone's. */
struct audience {
    bool withhold;
    struct span except; /* a subject whose values are not withheld */
};

enum fate {
    FATE_SHOWN,
    FATE_ERASED,
    FATE_WITHHELD
};

struct opened_part {
    enum fate fate;
    struct span subject;
    struct span marks; /* an encoded `Personal` */
};

struct hole {
    enum hole_kind kind;
    enum fate fate;
    size_t place;
    size_t part;
    struct span value; /* as the reader gets it; of the payload's holes, a piece of `data` */
};

struct opened {
    struct span data;
    const struct opened_part *parts;
    size_t part_count;
    const struct hole *holes; /* the payload's in order, and then the metadata's */
    size_t hole_count;
};

struct unsealer;

struct unsealer *unsealer_new(struct log *log, struct keys *keys, struct audience audience);

/* Says that it will get the events of that one stream, in order, and had better remember them. */
void unsealer_expect_stream(struct unsealer *unsealer, struct stream_cache *cache,
                            struct term stream);

void unsealer_free(struct unsealer *unsealer);

/* `*opened` lasts until the next call, and as long as `entry`. A key that is missing or does not
 * fit is STATUS_DAMAGED, and never taken for an erasure. */
MUST_USE enum status unsealer_open(struct unsealer *unsealer, const struct entry *entry,
                                   const struct opened **opened, struct error *error);
