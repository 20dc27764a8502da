/* Encodes an event that is not sent as it is stored. Any thread. */
#pragma once

#include "store/privacy/unseal.h"

/* Adds the `Event` with the values of `opened` in their places, and its marks. */
void render_event(const struct entry *entry, const struct opened *opened, struct buffer *output);
