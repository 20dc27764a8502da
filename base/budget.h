/* How the server's memory is shared out. Memory belongs to the process, so there is one budget.
 * Any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

enum budget_use {
    BUDGET_STREAM_CACHE,
    BUDGET_BLOCK_CACHE,
    BUDGET_MEMTABLES,
    BUDGET_RECENT_KEYS,
    BUDGET_WRITE_QUEUE,
    BUDGET_REQUESTS,  /* while they arrive, and as much again until their calls end */
    BUDGET_RESPONSES, /* until their clients take them */
    BUDGET_USE_COUNT
};

/* Before anything asks for its share. Without it the budget is 512 MiB. */
void budget_set(size_t bytes);
size_t budget_total_bytes(void);
size_t budget_bytes(enum budget_use use);

/* The most that subjects' keys may take. It is on top of the shares, as many stores have none. */
size_t budget_key_cache_bytes(void);

/* How many calls may be open at once. */
size_t budget_max_calls(void);

/* Raises what a call has `*counted` to `size`, or refuses a large request while the open calls have
 * used their share up. */
MUST_USE enum status budget_admit_request(size_t *counted, size_t size, struct error *error);
void budget_release_request(size_t counted);

/* Counts a response from when it is handed over until `budget_free_response`, which frees it. */
void budget_hold_response(size_t size);
void budget_free_response(void *response, size_t size);
size_t budget_held_response_bytes(void);

/* Counts a response that is not yet handed over, or room for one, in place of `*counted`. */
void budget_count_built(size_t *counted, size_t size);

/* How large to make a response: `wanted`, or less the more room those that wait have taken. */
size_t budget_response_target(size_t wanted);

/* Frees and refuses a large response while those that wait have used their share up. */
MUST_USE enum status budget_admit_response(struct buffer *response, struct error *error);

/* Subscriptions and members go on beyond that share. Past twice the share a response is on borrowed
 * memory, which a stalled client may not keep. At five times they wait for that to come back. */
bool budget_is_borrowing(void);
bool budget_has_room(void);
