/* Times as people and programs write them. */
#pragma once

#include "base/arena.h"
#include "base/instant.h"

/* Sets `*time` to a message in `arena` and returns NULL, or returns what is wrong, as the end of a
 * sentence. A time without a zone is in UTC, so that it means the same on every machine. */
const char *time_text_parse(const char *text, struct arena *arena,
                            Google__Protobuf__Timestamp **time, bool *has_zone);
