/* A point in time, as protobuf's Timestamp counts it. Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/status.h"
#include "google/protobuf/timestamp.pb-c.h"

struct instant {
    int64_t seconds; /* since 1970-01-01T00:00:00Z */
    int32_t nanos;
};

/* The first and last instants of the years 1 to 9999. */
#define INSTANT_MIN ((struct instant){-62135596800, 0})
#define INSTANT_MAX ((struct instant){253402300799, 999999999})

enum {
    INSTANT_TEXT_BYTES = sizeof "9999-12-31T23:59:59.999999999Z"
};

/* In whole microseconds, which every client language can hold and send back exactly. */
struct instant instant_now(void);

/* Milliseconds on a clock that never jumps, for timers. */
int64_t monotonic_ms(void);
int64_t monotonic_us(void);

bool instant_is_valid(struct instant instant);

/* Refuses a `timestamp` that is present and not valid, blaming `field`. */
MUST_USE enum status instant_check(const Google__Protobuf__Timestamp *timestamp, const char *field,
                                   struct error *error);

/* RFC 3339 in UTC, with 0, 3, 6 or 9 decimals. `instant` must be valid. */
void instant_format(struct instant instant, char text[INSTANT_TEXT_BYTES]);

static inline bool instant_before(struct instant left, struct instant right)
{
    return left.seconds != right.seconds ? left.seconds < right.seconds : left.nanos < right.nanos;
}

static inline struct instant instant_of(const Google__Protobuf__Timestamp *timestamp)
{
    return (struct instant){timestamp->seconds, timestamp->nanos};
}

static inline Google__Protobuf__Timestamp instant_timestamp(struct instant instant)
{
    Google__Protobuf__Timestamp timestamp = GOOGLE__PROTOBUF__TIMESTAMP__INIT;
    timestamp.seconds = instant.seconds;
    timestamp.nanos = instant.nanos;
    return timestamp;
}

/* The same in `arena`, for a field of a message. */
static inline Google__Protobuf__Timestamp *instant_message(struct instant instant,
                                                           struct arena *arena)
{
    Google__Protobuf__Timestamp *timestamp = arena_allocate(arena, sizeof *timestamp);
    *timestamp = instant_timestamp(instant);
    return timestamp;
}
