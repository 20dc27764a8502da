/* Waiting for a server that has gone away. A zeroed outage is ready. */
#pragma once

#include <stdbool.h>

#include "base/status.h"

struct outage {
    bool was_there;
    bool is_away;
};

/* Call it at each response. */
void outage_end(struct outage *outage);

/* After a call that ended with `status`: pauses and returns true, if it is worth calling again. A
 * server that was never there is a mistake to report, not one to wait for. */
MUST_USE bool outage_wait(struct outage *outage, enum status status, const struct error *error);
