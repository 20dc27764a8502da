/* The lines of a file or a pipe, in bounded memory. */
#pragma once

#include "base/buffer.h"

struct source {
    int descriptor;
    uint64_t size;   /* of a regular file, else 0 */
    uint64_t offset; /* of the next line */
    uint64_t line;   /* the number of the line last returned, or that failed */
    bool is_regular;
    bool is_drained;
    struct buffer bytes;
    size_t start;    /* of the next line in `bytes` */
    size_t searched; /* how much of it is known to hold no line end */
};

enum source_result {
    SOURCE_LINE,
    SOURCE_SLOW,
    SOURCE_END,
    SOURCE_FAILED
};

#define NO_DEADLINE INT64_MAX

/* `path` may be "-" for standard input. */
MUST_USE enum status source_open(struct source *source, const char *path, struct error *error);
void source_close(struct source *source);

/* Sets `line`, without its "\n", until the next call. SOURCE_SLOW if it would have to wait past
 * `deadline_ms`, a time of `monotonic_ms`. */
MUST_USE enum source_result source_next(struct source *source, int64_t deadline_ms,
                                        struct span *line, struct error *error);
