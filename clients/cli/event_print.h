/* Events as users see them. import/line.c reads the JSON lines back. */
#pragma once

#include "clients/cli/output.h"
#include "quipu/v1/event_store.pb-c.h"

/* A table row, or a JSON line in which a JSON payload has lost its line breaks. */
void event_print(struct output *output, const Quipu__V1__Event *event);

/* The same, and says which delivery by a group this is, unless it is the first. */
void event_print_delivery(struct output *output, const Quipu__V1__Event *event, uint32_t delivery);

/* A JSON line from which the payload's very bytes can be had back. */
void event_print_exact(struct output *output, const Quipu__V1__Event *event);

/* What a read with a `snapshot_kind` starts from: a JSON line, or for a table a message. */
void snapshot_print(struct output *output, const Quipu__V1__ReadResponse *first);

/* The erasures of a response that are yet to be printed. */
struct erasures {
    Quipu__V1__Erasure *const *next;
    size_t count;
};

/* Prints those before `position` as their events, less the version and the id, which a response
 * does not tell. Drops one at `position`: the caller has its event. */
void erasures_print_before(struct output *output, struct erasures *erasures, uint64_t position);
