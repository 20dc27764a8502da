/* Takes the personal values out of new events, for boxer.h to seal. A zeroed cutter is ready. One
 * thread at a time. */
#pragma once

#include "store/privacy/marks.h"

/* One subject's values of an event: a sealed part (holes.h) that has no key yet. */
struct clear_part {
    const struct clear_part *next; /* of the same event */
    struct mark owner;
    size_t value_count;
    struct span marks;
    struct span holes;
    struct span values;
    bool has_content; /* not all of them are blank */
    bool may_be_guest;
};

struct cutter {
    struct arena arena;     /* of the clear parts */
    struct buffer subjects; /* struct span: theirs, with few repeats */
    struct marking marking; /* of the last event */
    struct buffer marks;    /* of the part at hand */
    struct span last_marks;
};

struct cut_event {
    Quipu__V1__NewEvent stored;     /* until the next call, but for its payload */
    const struct clear_part *parts; /* as long as the cutter; NULL if there are no values */
};

/* `rules` are the event's type's. The stored payload goes into `arena`. */
MUST_USE enum status cutter_cut(struct cutter *cutter, struct rules rules, struct span stream,
                                const struct checked_event *checked, struct arena *arena,
                                struct cut_event *cut, struct error *error);

void cutter_free(struct cutter *cutter);
