/* A small file, read whole. */
#pragma once

#include "clients/cli/cli.h"

/* `path` may be "-" for standard input. The bytes last for the run. `limit` completes the message
 * "PATH is over ..." for more than `max_bytes`. */
MUST_USE enum status input_read(struct cli *cli, const char *path, size_t max_bytes,
                                const char *limit, struct span *bytes);

/* The same for a file that must be UTF-8 without a NUL. It drops a byte-order mark. */
MUST_USE enum status input_read_text(struct cli *cli, const char *path, size_t max_bytes,
                                     const char *limit, struct span *text);

/* Puts the file's name and the error's field in front of its message. */
void input_blame(struct error *error, const char *path);
