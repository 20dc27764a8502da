/* A group's member whose work is to print: nothing is acknowledged before it is written out. */
#pragma once

#include "clients/c/groups.h"
#include "clients/cli/options.h"

option_take_fn take_window; /* uint32_t */

/* Runs until `limit` events are printed, or SIGINT or SIGTERM comes. With no query in `join`, an
 * existing group's is used. */
MUST_USE enum status member_run(struct cli *cli, Quipu__V1__Join *join, uint64_t limit);
