/* The event store: a data folder, opened. Its capabilities are in the folders beside this file,
 * and take and give the messages of the API. Any thread. */
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/status.h"
#include "crypto/secret.h"
#include "quipu/v1/admin.pb-c.h"
#include "store/caller.h"

struct store;

struct store_settings {
    const char *folder;
    const struct secret *master_key; /* NULL for the one in the folder */
    const char *backup_folder;       /* NULL for the one that the store remembers, if any */
    uint64_t backup_keep;            /* generations; 0 for as many as before */
    uint64_t floor_bytes;            /* of free space; 0 for one that follows the store's size */
};

/* Opens the store, or makes one. Fails if another process has it open. Keeps nothing of
 * `settings`. */
MUST_USE enum status store_open(const struct store_settings *settings, struct store **store,
                                struct error *error);

/* Puts a store that is not open, and its backups, under the master key `next`, or with NULL under a
 * new one in its folder. */
MUST_USE enum status store_rotate_key(const struct store_settings *settings,
                                      const struct secret *next, struct error *error);

/* For a store that is not open: see store/integrity/lost_keys.h. */
MUST_USE enum status store_give_up_keys(const struct store_settings *settings, uint64_t consent,
                                        FILE *output, struct error *error);

/* Nothing may be using the store. */
void store_close(struct store *store);

/* False once a write to disk has failed. */
bool store_is_healthy(struct store *store);

/* Fills in what `info` says about the store. May block. */
void store_describe(struct store *store, struct arena *arena, Quipu__V1__InfoResponse *info);
