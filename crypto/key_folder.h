/* The keys of a data folder: the key file `keys`, and `master.key` unless the master key comes from
 * outside. The caller has locked the folder. These may block.
 *
 * Each file is written as NAME.draft and renamed. A rotation renames the key file first, so after a
 * crash either the old master key or the new one opens it, and the next start tidies up.
 *
 * A backup folder has the same files, as a mirror. A rotation puts its draft there before it
 * renames anything, and whoever next opens the mirror with the new master key renames that one too.
 */
#pragma once

#include "crypto/key_file.h"

bool key_folder_has_keys(const char *folder);
bool key_folder_has_master(const char *folder);

/* In all of these, a master key that is NULL stands for the folder's own. */

MUST_USE enum status key_folder_create(const char *folder, const struct secret *outside,
                                       const uint8_t store_id[KEY_ID_BYTES], struct error *error);

/* See `key_file_mend`. */
MUST_USE enum status key_folder_mend(const char *folder, const struct secret *outside,
                                     const uint8_t store_id[KEY_ID_BYTES], struct error *error);

/* Sets `master`, which `file` borrows. */
MUST_USE enum status key_folder_open(const char *folder, const struct secret *outside,
                                     struct secret *master, struct key_file *file,
                                     struct error *error);

/* Opens the key file in the folder `mirror`, or makes one without keys. Puts the master key beside
 * it if that is the data folder's own. `file` borrows it from `original`. */
MUST_USE enum status key_folder_open_mirror(const char *mirror, const struct key_file *original,
                                            bool has_own_master, struct key_file *file,
                                            struct error *error);

/* Gives `folder` the keys and tombstones that only `mirror` has. */
MUST_USE enum status key_folder_recall(const char *folder, const char *mirror,
                                       const struct secret *outside, struct error *error);

/* Copies the files of `mirror` into `folder`, with no need for the master key. */
MUST_USE enum status key_folder_restore(const char *folder, const char *mirror,
                                        struct error *error);

/* Rewraps every key under `next`, and removes the old master key, also in `mirror` unless that is
 * NULL. If it is interrupted, it can be run again. */
MUST_USE enum status key_folder_rotate(const char *folder, const char *mirror,
                                       const struct secret *outside, const struct secret *next,
                                       struct error *error);
