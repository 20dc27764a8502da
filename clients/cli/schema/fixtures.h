/* A fixtures file: a JSON array of payloads, each before and after its type's upcasters. */
#pragma once

#include "base/schema/schema.h"

struct fixture {
    size_t line; /* where it starts */
    struct span type;
    uint32_t from;
    uint32_t to;
    struct span before;
    struct span after; /* no data if the upcasters must refuse `before` */
};

struct fixtures {
    struct fixture *items;
    size_t count;
};

/* Borrows `text`. Refuses a fixture for which `rules` have no upcaster. */
MUST_USE enum status fixtures_read(struct span text, struct rules rules, struct arena *arena,
                                   struct fixtures *fixtures, struct error *error);
