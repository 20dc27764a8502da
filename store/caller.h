/* Who is asking, and what they may do. The service checks the rights that a call needs as a whole;
 * the store checks whatever depends on the request or on an event. It never changes, and serves any
 * thread. */
#pragma once

#include "base/span.h"
#include "base/status.h"

struct query;

/* None implies another. */
enum right {
    RIGHT_READ = 1 << 0,
    RIGHT_APPEND = 1 << 1,
    RIGHT_UNSEAL = 1 << 2,
    RIGHT_ERASE = 1 << 3,
    RIGHT_ADMIN = 1 << 4
};

enum {
    RIGHT_COUNT = 5,
    ALL_RIGHTS = (1 << RIGHT_COUNT) - 1
};

/* By the number of the right's bit. */
extern const char *const RIGHT_NAMES[RIGHT_COUNT];

/* The categories that a right is limited to, in byte order. With none, it has no limit. */
struct categories {
    const struct span *names;
    size_t count;
};

struct caller {
    const char *name;
    unsigned rights;
    struct categories readable;
    struct categories appendable;
};

/* May do everything: the server itself, and whoever calls one that has no tokens. */
extern const struct caller CALLER_TRUSTED;

/* The caller of an erasure that a start records for a tombstone. No token may have this name. */
#define RECOVERY_CALLER "recovery"

static inline bool caller_has(const struct caller *caller, unsigned rights)
{
    return (caller->rights & rights) == rights;
}

static inline bool caller_reads_all(const struct caller *caller)
{
    return caller_has(caller, RIGHT_READ) && caller->readable.count == 0;
}

/* `right` is RIGHT_READ or RIGHT_APPEND. A category will do for `stream`. */
bool caller_may(const struct caller *caller, enum right right, struct span stream);

/* True if every event that `query` could ever match is one that the caller may read. */
bool caller_covers(const struct caller *caller, const struct query *query);

/* True if `caller` may do all that `other` may. */
bool caller_includes(const struct caller *caller, const struct caller *other);

/* These give STATUS_FORBIDDEN with the cause, which tells nothing of what is stored. */

MUST_USE enum status caller_check(const struct caller *caller, unsigned rights,
                                  struct error *error);

/* That it has `right` for every category. `purpose` starts the message. */
MUST_USE enum status caller_check_unlimited(const struct caller *caller, enum right right,
                                            const char *purpose, struct error *error);

/* Blames the field "stream". */
MUST_USE enum status caller_check_stream(const struct caller *caller, enum right right,
                                         struct span stream, struct error *error);

/* That `query` names no stream or category that the caller may not read. */
MUST_USE enum status caller_check_names(const struct caller *caller, const struct query *query,
                                        struct error *error);

/* For a query that would mean something else if some of its events were left out. */
MUST_USE enum status caller_check_covers(const struct caller *caller, const struct query *query,
                                         struct error *error);
