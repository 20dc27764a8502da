/* Moves a group's events between the log, the tracker and the shelf. All need the group's lock and
 * may block. After a failure the group must be retired. */
#pragma once

#include "store/groups/group.h"

/* Taking in stops at whichever is reached first. */
struct wanted {
    size_t ready_count;
    size_t count; /* of all tracked events; at most TRACKER_MAX_EVENTS */
};

/* Does a bounded piece of work towards what is wanted, first from what is set aside
 * and then from beyond the frontier. Sets `*has_more` if another piece would get further. */
MUST_USE enum status flow_take_in(struct group *group, struct wanted wanted, bool *has_more,
                                  struct error *error);

/* Sets aside `event` and the rest of its stream, which no hand may hold. */
MUST_USE enum status flow_park(struct group *group, struct tracked *event, bool timed_out,
                               struct error *error);

/* Lets a parked stream go on, with or without its first event. */
void flow_release(struct group *group, struct aside *aside, bool skip);
