/* Whole JSON values, from text that has been checked. Any thread. */
#pragma once

#include "base/json.h"

static inline bool value_is_container(struct span value)
{
    return value.data[0] == '{' || value.data[0] == '[';
}

/* As JSON Patch compares: numbers by value, strings unescaped, members in any order. */
bool value_equals(struct span left, struct span right);

/* Takes the bytes that it goes through from `*work_left`, and gives false once that is spent. */
bool value_equals_within(struct span left, struct span right, int64_t *work_left);

/* Adds bytes that equal values share, and no others. Not for a container. */
void value_add_key(struct buffer *output, struct span value);

/* Adds `value` without the space between its tokens. */
void value_add_compact(struct buffer *output, struct span value);
