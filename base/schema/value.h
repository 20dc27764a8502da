/* Whole JSON values, from text that has been checked. Any thread. */
#pragma once

#include "base/json.h"

/* As JSON Patch compares: numbers by value, strings unescaped, members in any order. */
bool value_equals(struct span left, struct span right);

/* Adds `value` without the space between its tokens. */
void value_add_compact(struct buffer *output, struct span value);
