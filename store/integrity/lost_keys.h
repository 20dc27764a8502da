/* The way out for a store that needs keys of which no copy is left. */
#pragma once

#include <stdio.h>

#include "crypto/keys.h"
#include "store/log/log.h"

/* Names the subjects of the keys that `log` needs and `keys` lacks. If there are `consent` such
 * keys, durably puts tombstones in their place, which the next start records as erasures. */
MUST_USE enum status lost_keys_give_up(struct log *log, struct keys *keys, uint64_t consent,
                                       FILE *output, struct error *error);
