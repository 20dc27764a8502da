/* Encodes an event that is not sent as it is stored. Any thread. */
#pragma once

#include "store/read/upcast.h"

/* Adds the `Event` with the values of `opened` in their places, its marks, and the version and the
 * payload of `upcast`. Either may be NULL. */
void render_event(const struct entry *entry, const struct opened *opened,
                  const struct upcast *upcast, struct buffer *output);
