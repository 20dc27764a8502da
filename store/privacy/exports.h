/* The events of the stream "$exports", which say who has asked for a subject's data. Their type is
 * "SubjectExported", and their data is
 *
 *   {"subject": "...", "caller": "..."}
 */
#pragma once

#include "store/store.h"

/* Returns once the event is durable. Any thread; blocks. */
MUST_USE enum status exports_record(struct store *store, const struct caller *caller,
                                    struct span subject, struct arena *arena, struct error *error);
