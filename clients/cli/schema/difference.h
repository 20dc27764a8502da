/* How two JSON values differ, by JSON Patch's rules: numbers compare by value, strings unescaped,
 * and members in any order. */
#pragma once

#include "base/json.h"

/* Says the first few differences on standard error, a line each. */
void difference_say(struct span expected, struct span actual);
