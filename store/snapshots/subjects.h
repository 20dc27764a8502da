/* Finds the subjects of a stream. Any thread; may block. */
#pragma once

#include "store/snapshots/body.h"

/* Sets all of `body` but its state, for the events of `stream` up to the head. It scans only those
 * after the newest snapshot on `rack`, if there is one. The slots live in `arena`. An erasure that
 * is not shown yet counts as being at UINT64_MAX. */
MUST_USE enum status subjects_find(const struct rack *rack, struct span stream, struct arena *arena,
                                   struct body *body, struct error *error);
