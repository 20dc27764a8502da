/* Files and folders that must outlast a power cut. Any thread; all of these may block. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

/* "folder/name", to be released with free(). */
char *file_path(const char *folder, const char *name);

bool file_exists(const char *path);

/* Makes `path` and its missing parents, for the owner only, and syncs their entries. */
MUST_USE enum status file_make_folder(const char *path, struct error *error);

/* Syncs the folder entry of `path`. */
MUST_USE enum status file_sync_entry(const char *path, struct error *error);

/* Takes the folder for this process until `*lock` is closed. */
MUST_USE enum status file_lock_folder(const char *path, int *lock, struct error *error);

/* The sum of the sizes of the files beneath `path`. */
uint64_t file_folder_bytes(const char *path);

/* Renames `from` over `to`, in the same folder, and syncs that. */
MUST_USE enum status file_replace(const char *from, const char *to, struct error *error);

/* Removes `path` if it exists, and syncs that. */
MUST_USE enum status file_remove(const char *path, struct error *error);

/* Adds the rest of `file` to `bytes`, or returns false with errno set. */
MUST_USE bool file_read_all(int file, struct buffer *bytes);

/* Adds a file of settings, which has at most 16 MiB, to `bytes`. */
MUST_USE enum status file_read_small(const char *path, struct buffer *bytes, struct error *error);

/* Writes all of `bytes`, or returns false with errno set. */
MUST_USE bool file_write_at(int file, struct span bytes, off_t offset);
