/* The store's backup folder, and the one key file in it.
 *
 *   keys, master.key   a mirror of the data folder's (crypto/key_folder.h)
 *   generations/       see generation.h
 *   files/
 *
 * The mirror has the store's slots up to some number, with no gap, and only ones that the store has
 * synced. So a store that is restored from it never gives one of them to another subject.
 *
 * The data folder names the backup folder in its file `backup-dir`. A folder that is out of reach
 * is never made anew, as it may only be unmounted, with keys in it. These may block. */
#pragma once

#include <stdatomic.h>

#include "crypto/key_file.h"
#include "store/store.h"

struct vault {
    char *folder; /* NULL if the store has none */
    bool is_remembered;
    bool has_own_master;
    uint64_t keep; /* generations; 0 for as many as the last backup kept */

    /* Under the store's `erase_lock`. */
    int lock;
    struct key_file keys;
    uint64_t copied_slots;

    atomic_bool is_backing_up;
    _Atomic int64_t last_backup_seconds; /* when the newest generation was taken, or 0 */
};

#define VAULT_CLOSED ((struct vault){.lock = -1, .keys.descriptor = -1})

/* A start has three steps: before the log is opened, before the keys are, and after they are
 * reconciled with the log. */
MUST_USE enum status vault_choose(struct vault *vault, const struct store_settings *settings,
                                  struct error *error);
MUST_USE enum status vault_recall(struct vault *vault, const struct store_settings *settings,
                                  struct error *error);
MUST_USE enum status vault_attach(struct store *store, struct error *error);

void vault_close(struct vault *vault);

/* Takes the folder for this process, if it is within reach. */
MUST_USE enum status vault_lock(struct vault *vault, struct error *error);

/* Makes the store in `data` remember `folder`, or with NULL forget its own. */
MUST_USE enum status vault_remember(const char *data, const char *folder, struct error *error);

/* The caller of these three holds the store's `erase_lock`. */

/* Fails unless the mirror can still be opened, and puts back its master key if that is lost. */
MUST_USE enum status vault_check(struct store *store, struct error *error);

/* Durably brings the slots after `after`, up to `last`, into the mirror. The log uses them. */
MUST_USE enum status vault_copy_keys(struct store *store, uint64_t after, uint64_t last,
                                     struct error *error);

/* Durably writes the subject's tombstone to the mirror, if the store has one. */
MUST_USE enum status vault_erase(struct store *store, struct span subject, struct error *error);
