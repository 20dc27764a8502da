/* The events that every system gets. A stream's number and a version decide an event, so each
 * system and each run stores the same ones. One thread. */
#pragma once

#include "base/arena.h"

enum {
    EVENT_DATA_BYTES = 256,
    STREAM_NAME_BYTES = sizeof "order-0123456789abcdef",
    SUBJECT_NAME_BYTES = sizeof "0123456789abcdef"
};

struct event {
    const char *type;
    struct span data;
};

/* Makes the payloads ahead of time, so that no timed operation pays for them. Call it first. */
void events_prepare(void);

/* Names are scattered as random ids are: neighbours in number are not neighbours in an index. */
void events_name_stream(uint64_t stream, char name[STREAM_NAME_BYTES]);

void events_name_subject(uint64_t subject, char name[SUBJECT_NAME_BYTES]);

/* Looks random, and no two inputs give the same output. */
uint64_t events_scatter(uint64_t value);

/* The event stays valid for good. */
struct event events_get(uint64_t stream, uint64_t version);

/* A copy of an event's data, with `subject` as its customer. */
struct span events_with_subject(struct span data, const char *subject, struct arena *arena);
