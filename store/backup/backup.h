/* Backups, and stores made from them. */
#pragma once

#include <stdio.h>

#include "store/feed.h"
#include "store/store.h"

/* Adds a generation. It lives in `arena`. */
struct feed *backup_feed(struct store *store, struct arena *arena);

/* These work on folders that no server has open, and tell the operator what they did. */

/* Makes the store `data`, where there is none, from a generation; 0 is the newest. */
MUST_USE enum status backup_restore(const char *folder, uint64_t generation, const char *data,
                                    FILE *output, struct error *error);

/* A server may have this folder open. */
MUST_USE enum status backup_list(const char *folder, FILE *output, struct error *error);

/* Makes the store `data` forget its backup folder. */
MUST_USE enum status backup_forget(const char *data, FILE *output, struct error *error);
