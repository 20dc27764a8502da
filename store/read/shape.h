/* The shape in which a reader wants events. */
#pragma once

#include "base/arena.h"
#include "store/privacy/unseal.h"

struct version_cap {
    struct span type;
    uint32_t version;
};

/* A zeroed one is the latest version, with all personal values. */
struct shape {
    struct audience audience;
    bool is_raw;
    const struct version_cap *caps; /* in the order of their types */
    size_t cap_count;
};

/* Takes the `max_versions` of any request, and borrows its types. */
MUST_USE enum status shape_set_caps(struct shape *shape, const void *max_versions, size_t count,
                                    struct arena *arena, struct error *error);

/* The version to take an event of `type` to, where its chain leads to `latest`. */
uint64_t shape_version(const struct shape *shape, struct span type, uint64_t latest);
