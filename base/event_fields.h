/* The field numbers of `Event` and `Timestamp`, for code that reads them where they lie. */
#pragma once

#include "base/instant.h"
#include "base/wire.h"

enum event_field {
    EVENT_STREAM = 1,
    EVENT_VERSION,
    EVENT_POSITION,
    EVENT_RECORDED_AT,
    EVENT_TYPE,
    EVENT_SCHEMA_VERSION,
    EVENT_CONTENT_TYPE,
    EVENT_ID,
    EVENT_OCCURRED_AT,
    EVENT_TAGS,
    EVENT_METADATA,
    EVENT_DATA,
    EVENT_PERSONAL,
    EVENT_ERASED,
    EVENT_WITHHELD,
    EVENT_STORED_SCHEMA_VERSION,
    EVENT_UPCAST_ERROR,
};

enum {
    TIMESTAMP_SECONDS = 1,
    TIMESTAMP_NANOS
};

/* `rest` follows an event of `size` bytes. Neighbours are often of one size, so this asks for the
 * place where the one after the next may well start. */
static inline void event_prefetch(struct span rest, size_t size)
{
    const size_t line_bytes = 64;
    if (rest.size > size + 2 * line_bytes)
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch(rest.data + size + line * line_bytes);
}

static inline struct instant timestamp_read(struct span fields)
{
    struct instant instant = {0};
    for (struct wire_field other; fields.size > 0;) {
        size_t left = fields.size;
        uint64_t number;
        if (wire_take_integer(&fields, TIMESTAMP_SECONDS, &number))
            instant.seconds = (int64_t)number;
        if (wire_take_integer(&fields, TIMESTAMP_NANOS, &number))
            instant.nanos = (int32_t)number;
        if (fields.size == left && !wire_read_field(&fields, &other))
            break;
    }
    return instant;
}
