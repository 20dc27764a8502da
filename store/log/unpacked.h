/* The entries of the last few large records that were read, uncompressed. A group goes through each
 * record once to take it in, and then once for each member. Any thread. */
#pragma once

#include "store/log/record.h"

struct unpacked;

struct unpacked *unpacked_new(void);
void unpacked_free(struct unpacked *unpacked);

/* As `record_entries`. */
struct span unpacked_entries(struct unpacked *unpacked, const struct record *record,
                             struct buffer *room);
