/* The server calls an append a duplicate if its key, stream, type and data were seen before. Lines
 * of two files with one name can agree in those and still be other events, at other times or with
 * other ids. So an import reads its duplicates back and compares the rest. */
#pragma once

#include "clients/c/quipu.h"
#include "clients/cli/import/line.h"

struct repeat {
    const struct line *line;
    uint64_t position; /* of the event stored under the line's key */
};

/* Sets `confirmed` to how many of the first `repeats` are the events stored. STATUS_KEY_REUSED if
 * the next is not. */
MUST_USE enum status repeats_confirm(struct quipu *client, const struct repeat *repeats,
                                     size_t count, size_t *confirmed, struct error *error);
