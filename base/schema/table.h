/* The table of a "map" step, sorted for looking up. It never changes, so any thread may use it. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

struct table {
    const struct table_row *rows;
    size_t count;
};

/* Takes an object, or an array of [old, new] pairs, and borrows it. */
MUST_USE enum status table_read(struct span values, struct arena *arena, struct table *table,
                                struct error *error);

/* The new value for `old`, or an empty span if there is none. Overwrites `scratch`. */
struct span table_find(const struct table *table, struct span old, struct buffer *scratch);
