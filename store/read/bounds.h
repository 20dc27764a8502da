/* What Read and Subscribe have in common: what to select, and where to start. Any thread; may
 * block. */
#pragma once

#include "store/read/cursor.h"

/* The fields of the request. */
struct start_request {
    const char *stream;
    const Quipu__V1__Query *query;
    uint64_t after_position;
    const char *after_checkpoint;
    uint64_t after_version;
};

struct start {
    struct head head;
    struct query query;
    struct posting stream_end; /* at `head`, once `bounds_find_end` has run */
    uint64_t after;
};

/* Refuses a stream or a category that `caller` may not read, before it looks anything up. */
MUST_USE enum status bounds_start(struct store *store, const struct caller *caller,
                                  const struct start_request *request, struct arena *arena,
                                  struct start *start, struct error *error);

/* Sets `stream_end` if the query keeps to one stream. */
MUST_USE enum status bounds_find_end(struct store *store, struct start *start, struct error *error);

/* The position of a `version` of the query's stream, which is 0 for version 0 and the head for one
 * that the stream has not reached. Blames `field` if the query has no single stream. */
MUST_USE enum status bounds_version(struct store *store, struct start *start, uint64_t version,
                                    const char *field, uint64_t *position, struct error *error);

/* The same, but refuses a version that the stream has not reached. */
MUST_USE enum status bounds_reached_version(struct store *store, struct start *start,
                                            uint64_t version, const char *field, uint64_t *position,
                                            struct error *error);

/* Checks a number that a request may leave out, and gives the one to use. */
MUST_USE enum status bounds_setting(uint32_t given, const char *field, uint32_t least,
                                    uint32_t usual, uint32_t most, uint32_t *setting,
                                    struct error *error);

static inline enum status bounds_heartbeat(uint32_t given_ms, uint32_t *heartbeat_ms,
                                           struct error *error)
{
    return bounds_setting(given_ms, "heartbeat_ms", 100, 5000, 3600000, heartbeat_ms, error);
}
