/* One JSON line as an append. Whatever the line holds is either kept or refused. */
#pragma once

#include "clients/cli/one_event.h"

struct line {
    struct one_event *append; /* NULL for a blank line */
    uint64_t number;
    unsigned zoneless_times;
};

/* Sets all of `line` but its number. The append is in `arena`, and does not need `text`. */
MUST_USE enum status line_parse(struct span text, struct arena *arena, struct line *line,
                                struct error *error);
