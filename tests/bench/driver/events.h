/* The events that every system gets. A stream's number and a version decide an event, so each
 * system and each run stores the same ones. One thread. */
#pragma once

#include "base/span.h"

enum {
    EVENT_DATA_BYTES = 256,
    STREAM_NAME_BYTES = sizeof "order-0123456789abcdef"
};

struct event {
    const char *type;
    struct span data;
};

/* Makes the payloads ahead of time, so that no timed operation pays for them. Call it first. */
void events_prepare(void);

/* Names are scattered as random ids are: neighbours in number are not neighbours in an index. */
void events_name_stream(uint64_t stream, char name[STREAM_NAME_BYTES]);

/* The event stays valid for good. */
struct event events_get(uint64_t stream, uint64_t version);
