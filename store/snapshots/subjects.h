/* Finds whose personal values a fold of a stream may hold. Any thread; may block. */
#pragma once

#include "store/log/query.h"
#include "store/snapshots/body.h"

/* Sets all of `body` but its state, for the events of `stream` up to `position`. It scans only
 * those after an earlier snapshot on `rack`, if there is one. The slots live in `arena`. An
 * erasure that is not shown yet counts as being at UINT64_MAX. */
MUST_USE enum status subjects_find(const struct rack *rack, const struct query *stream,
                                   uint64_t position, struct arena *arena, struct body *body,
                                   struct error *error);
