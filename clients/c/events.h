/* Reads the events of an encoded Read, Subscribe or Consume response where they lie. It copies and
 * allocates nothing, so it is several times as fast as unpacking the response. Any thread. */
#pragma once

#include "base/instant.h"
#include "base/span.h"

/* The spans point into the response. */
struct quipu_event {
    struct span stream;
    uint64_t version;
    uint64_t position;
    struct instant recorded_at;
    struct span type;
    uint32_t schema_version;
    struct span content_type;
    struct span id;
    struct span data;
    struct span encoded; /* all of the `Event`, to unpack for its other fields */
};

/* Takes the next event from `*response`. When that returns false, `*response` is left with the
 * fields that follow the events, which unpack as a response. In a subscription's, more events may
 * follow an erasure. */
bool quipu_event_next(struct span *response, struct quipu_event *event);
