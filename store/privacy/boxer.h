/* Puts new events' personal values into boxes under their subjects' keys, and writes the sealed
 * parts (holes.h). One thread at a time. An Erase waits while a boxer exists, as it may hold a key.
 */
#pragma once

#include "crypto/keys.h"
#include "store/log/submission.h"
#include "store/privacy/cut.h"

struct boxer;

/* Sealed parts go into `arena`. */
struct boxer *boxer_new(struct keys *keys, struct arena *arena);
void boxer_free(struct boxer *boxer);

/* Gives each draft with clear parts its sealed ones. Makes keys for new subjects. */
MUST_USE enum status boxer_seal(struct boxer *boxer, const struct stream_append *stream,
                                struct error *error);
