/* Lines that travel to the server together, and what became of them. */
#pragma once

#include "clients/c/quipu.h"
#include "clients/cli/import/line.h"

enum {
    BATCH_MAX_LINES = 1000,
    /* A batch ends at the line that passes this, so with the largest event it is under 4 MiB. */
    BATCH_FULL_BYTES = 1024 * 1024
};

/* A zeroed batch is empty and ready. */
struct batch {
    struct arena arena;
    struct line lines[BATCH_MAX_LINES];
    size_t count;
    size_t bytes;
    size_t settled; /* how many lines are known to be in the store */
    bool is_probe;
    struct quipu_call *call; /* while it is in flight */
};

struct tally {
    uint64_t stored;
    uint64_t own_stored; /* schema changes and erasures, which `stored` leaves out */
    uint64_t already_there;
    uint64_t times_raised;
    uint64_t zoneless_times;
    uint64_t failed_line; /* 0 if none failed */
};

/* `line` must be in the batch's arena, and the batch not full. */
MUST_USE enum status batch_add(struct batch *batch, struct line line, struct error *error);

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->count == BATCH_MAX_LINES || batch->bytes >= BATCH_FULL_BYTES;
}

/* Does nothing with an empty batch. */
void batch_send(struct batch *batch, struct quipu *client, const struct tally *tally);

/* Waits for a batch in flight, counts its outcomes, and empties it. */
MUST_USE enum status batch_settle(struct batch *batch, struct quipu *client, struct tally *tally,
                                  struct error *error);
