/* Where a master key comes from. It is 32 bytes, given as they are, in hex or in base64. Errors
 * never quote it, nor the command, which may hold a credential. These may block. */
#pragma once

#include "crypto/secret.h"

MUST_USE enum status master_read_file(const char *path, struct secret *master, struct error *error);

/* Runs `command` in the shell, and reads the key from its output. */
MUST_USE enum status master_read_command(const char *command, struct secret *master,
                                         struct error *error);

/* Writes the key, in hex, to a synced file for the owner only. */
MUST_USE enum status master_write_file(const char *path, const struct secret *master,
                                       struct error *error);

/* The same with a new key. */
MUST_USE enum status master_make_file(const char *path, struct secret *master, struct error *error);
