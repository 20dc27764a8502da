/* Files and folders that must outlast a power cut. Any thread; all of these may block. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/buffer.h"

/* "folder/name", to be released with free(). */
char *file_path(const char *folder, const char *name);

struct path {
    char text[PATH_MAX];
};

/* The same as a value, which is empty if it would be too long for the system. */
struct path path_in(const char *folder, const char *name);

bool file_exists(const char *path);

/* Makes `path` and its missing parents, for the owner only, and syncs their entries. */
MUST_USE enum status file_make_folder(const char *path, struct error *error);

/* Syncs the folder entry of `path`. */
MUST_USE enum status file_sync_entry(const char *path, struct error *error);

/* Takes the folder for this process until `*lock` is closed. */
MUST_USE enum status file_lock_folder(const char *path, int *lock, struct error *error);

/* The sum of the sizes of the files beneath `path`. */
uint64_t file_folder_bytes(const char *path);

/* How much the file system of `path` has left for others than root. */
MUST_USE enum status file_free_bytes(const char *path, uint64_t *bytes, struct error *error);

/* The names in a folder but "lost+found", in `arena`, with NULL after the last. Numbers come in
 * their order. An absent folder has none. */
MUST_USE enum status file_list(const char *folder, struct arena *arena, char ***names,
                               struct error *error);

/* Renames `from` over `to`, in the same file system, and syncs that. */
MUST_USE enum status file_replace(const char *from, const char *to, struct error *error);

/* Removes `path` if it exists, and syncs that. */
MUST_USE enum status file_remove(const char *path, struct error *error);

/* The same for a folder and all in it. */
MUST_USE enum status file_remove_tree(const char *path, struct error *error);

/* Opens an empty file to write, for the owner only, or returns -1 with errno set. */
MUST_USE int file_create(const char *path);

/* Adds the whole file to `bytes`. */
MUST_USE enum status file_load(const char *path, struct buffer *bytes, struct error *error);

/* Replaces the file all at once and durably, by way of PATH.draft. */
MUST_USE enum status file_save(const char *path, struct span bytes, struct error *error);

/* Writes and syncs `to`, in place. */
MUST_USE enum status file_copy(const char *from, const char *to, struct error *error);

/* Adds the rest of `file` to `bytes`, or returns false with errno set. */
MUST_USE bool file_read_all(int file, struct buffer *bytes);

/* Adds a file of settings, which has at most 16 MiB, to `bytes`. */
MUST_USE enum status file_read_small(const char *path, struct buffer *bytes, struct error *error);

/* Writes all of `bytes`, or returns false with errno set. */
MUST_USE bool file_write_at(int file, struct span bytes, off_t offset);
