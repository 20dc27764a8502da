/* Turns versions and times into positions, so that a scan needs no other bounds. `head` is the
 * position of a head, and nothing beyond it counts. Any thread; these may block. */
#pragma once

#include "store/log/scan.h"

/* The last posting of `stream`, without its copy. Its version is 0 if there is none. */
MUST_USE enum status locate_stream_end(struct log *log, struct term stream, uint64_t head,
                                       struct posting *last, struct error *error);

/* The position of the event of `stream` with that version, which must exist. */
MUST_USE enum status locate_version(struct log *log, const struct query_term *stream,
                                    uint64_t version, uint64_t head, uint64_t *position,
                                    struct error *error);

/* The position just before the first user's event that was recorded after `time`, or `head`. */
MUST_USE enum status locate_time(struct log *log, struct instant time, uint64_t head,
                                 uint64_t *position, struct error *error);
