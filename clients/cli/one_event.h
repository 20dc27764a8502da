/* An append of one event to one stream, with all its messages in one place. */
#pragma once

#include "base/arena.h"
#include "base/status.h"
#include "quipu/v1/append.pb-c.h"

struct one_event {
    Quipu__V1__AppendRequest request;
    Quipu__V1__StreamAppend stream;
    Quipu__V1__NewEvent event;
    Quipu__V1__StreamAppend *streams[1];
    Quipu__V1__NewEvent *events[1];
};

/* It expects any version, until told otherwise. */
struct one_event *one_event_new(struct arena *arena);

void one_event_expect(struct one_event *append, uint64_t version);

void one_event_add_metadata(struct one_event *append, char *key, char *value, struct arena *arena);

/* Adds an empty mark to an event's `personal` or `erased`. */
Quipu__V1__Personal *one_event_add_mark(Quipu__V1__Personal ***marks, size_t *count,
                                        struct arena *arena);

/* Takes the path to the only event, such as "streams[0].events[0].", off the server's message. */
void one_event_shorten_error(struct error *error);
