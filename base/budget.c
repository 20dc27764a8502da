#include "base/budget.h"

#include <stdlib.h>

enum {
    FIXED_BYTES = 64 * 1024 * 1024, /* for code, stacks and the tables that never grow */
    ALL_SHARES = 56
};

static const size_t SHARES[BUDGET_USE_COUNT] = {
    [BUDGET_STREAM_CACHE] = 24, [BUDGET_BLOCK_CACHE] = 6, [BUDGET_MEMTABLES] = 9,
    [BUDGET_RECENT_KEYS] = 3,   [BUDGET_WRITE_QUEUE] = 4, [BUDGET_REQUESTS] = 6,
    [BUDGET_RESPONSES] = 4,
};

/* An open call takes about this much, most of it in gRPC. */
enum {
    CALL_BYTES = 24 * 1024,
    MAX_CALLS = 20000
};

enum {
    LARGE_REQUEST_BYTES = 8 * 1024,
    SMALL_RESPONSE_BYTES = 4 * 1024,
    LARGE_RESPONSE_BYTES = 64 * 1024
};

/* Responses halve with each step of their room that is held, so a few slow readers cost the others
 * little. A step is larger than a response, or a lone reader would halve its own. */
enum {
    LARGEST_PART_OF_ROOM = 16,
    STEPS_OF_ROOM = 14
};

static size_t total_bytes = (size_t)512 * 1024 * 1024;
static _Atomic size_t request_bytes;
static _Atomic size_t held_bytes;

void budget_set(size_t bytes)
{
    total_bytes = bytes;
}

size_t budget_total_bytes(void)
{
    return total_bytes;
}

size_t budget_bytes(enum budget_use use)
{
    return (total_bytes - FIXED_BYTES) / ALL_SHARES * SHARES[use];
}

size_t budget_key_cache_bytes(void)
{
    return total_bytes / 8;
}

size_t budget_max_calls(void)
{
    return smaller(total_bytes / CALL_BYTES, MAX_CALLS);
}

enum status budget_admit_request(size_t *counted, size_t size, struct error *error)
{
    if (size < LARGE_REQUEST_BYTES || size <= *counted)
        return STATUS_OK;
    if (request_bytes >= budget_bytes(BUDGET_REQUESTS))
        return error_set(error, STATUS_OVERLOADED,
                         "too many large requests are under way; try again shortly");
    request_bytes += size - *counted;
    *counted = size;
    return STATUS_OK;
}

void budget_release_request(size_t counted)
{
    if (counted > 0)
        request_bytes -= counted;
}

void budget_hold_response(size_t size)
{
    held_bytes += size;
}

void budget_free_response(void *response, size_t size)
{
    held_bytes -= size;
    free(response);
}

void budget_count_built(size_t *counted, size_t size)
{
    if (size != *counted)
        held_bytes += size - *counted;
    *counted = size;
}

size_t budget_held_response_bytes(void)
{
    return held_bytes;
}

size_t budget_response_target(size_t wanted)
{
    size_t room = budget_bytes(BUDGET_RESPONSES);
    size_t halvings = smaller(held_bytes / (room / STEPS_OF_ROOM), STEPS_OF_ROOM);
    return smaller(wanted, larger(room / LARGEST_PART_OF_ROOM >> halvings, SMALL_RESPONSE_BYTES));
}

enum status budget_admit_response(struct buffer *response, struct error *error)
{
    if (response->size < LARGE_RESPONSE_BYTES || held_bytes < budget_bytes(BUDGET_RESPONSES))
        return STATUS_OK;
    buffer_free(response);
    return error_set(error, STATUS_OVERLOADED,
                     "too many responses are waiting for their readers; try again shortly");
}

bool budget_is_borrowing(void)
{
    return held_bytes > 2 * budget_bytes(BUDGET_RESPONSES);
}

bool budget_has_room(void)
{
    return held_bytes < 5 * budget_bytes(BUDGET_RESPONSES);
}
