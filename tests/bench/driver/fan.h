/* Appends to Quipu at a steady rate while subscribers follow, and times each delivery from when its
 * append was sent. */
#pragma once

#include "tests/bench/driver/system.h"

/* There are `load->in_flight` subscribers. If that is the number of streams each follows its own,
 * and otherwise everything. Reports a warm-up, and then `seconds` more. */
void fan_run(const char *address, const struct load *load, double seconds);
