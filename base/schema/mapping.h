/* The table of a "map" step, sorted for looking up. It never changes, so any thread may use it. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

struct mapping {
    const struct mapping_row *rows;
    size_t count;
};

/* Takes an object, or an array of [old, new] pairs, and borrows it. */
MUST_USE enum status mapping_read(struct span values, struct arena *arena, struct mapping *mapping,
                                  struct error *error);

/* The new value for `old`, or an empty span if there is none. Overwrites `scratch`. */
struct span mapping_find(const struct mapping *mapping, struct span old, struct buffer *scratch);
