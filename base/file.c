#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

char *file_path(const char *folder, const char *name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    return buffer_text(&path);
}

struct path path_in(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= PATH_MAX)
        path.text[0] = '\0';
    return path;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

/* False, with `errno` set, if it fails. */
static bool sync_parent(const char *path)
{
    char *copy = memory_copy_text(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    int cause = errno;
    if (folder >= 0)
        close(folder);
    free(copy);
    errno = cause;
    return is_synced;
}

/* Whoever made it may not have got as far as the sync. Where we cannot sync, it was not us. */
static enum status adopt_folder(const char *path, struct error *error)
{
    if (sync_parent(path) || errno == EACCES || errno == EINVAL || errno == EROFS)
        return STATUS_OK;
    return error_system(error, "cannot sync the folder of %s", path);
}

enum status file_make_folder(const char *path, struct error *error)
{
    if (file_exists(path))
        return adopt_folder(path, error);
    char *copy = memory_copy_text(path);
    enum status status = file_make_folder(dirname(copy), error);
    free(copy);
    TRY(status);
    if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return error_system(error, "cannot make the folder %s", path);
    return file_sync_entry(path, error);
}

enum status file_sync_entry(const char *path, struct error *error)
{
    return sync_parent(path) ? STATUS_OK
                             : error_system(error, "cannot sync the folder of %s", path);
}

enum status file_replace(const char *from, const char *to, struct error *error)
{
    if (rename(from, to) != 0)
        return error_system(error, "cannot rename %s", from);
    return file_sync_entry(to, error);
}

enum status file_remove(const char *path, struct error *error)
{
    if (unlink(path) == 0)
        return file_sync_entry(path, error);
    return errno == ENOENT ? STATUS_OK : error_system(error, "cannot remove %s", path);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about;
    (void)kind;
    (void)place;
    return remove(path);
}

enum status file_remove_tree(const char *path, struct error *error)
{
    enum {
        OPEN_FOLDERS = 8
    };
    if (!file_exists(path))
        return STATUS_OK;
    if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        return error_system(error, "cannot remove %s", path);
    return file_sync_entry(path, error);
}

enum status file_load(const char *path, struct buffer *bytes, struct error *error)
{
    enum status status = STATUS_OK;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || !file_read_all(file, bytes))
        status = error_system(error, "cannot read %s", path);
    if (file >= 0)
        close(file);
    return status;
}

int file_create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

enum status file_save(const char *path, struct span bytes, struct error *error)
{
    struct buffer draft = {0};
    buffer_printf(&draft, "%s.draft", path);
    int file = file_create(buffer_text(&draft));
    enum status status = file < 0 || !file_write_at(file, bytes, 0) || fsync(file) != 0
                             ? error_system(error, "cannot write %s", path)
                             : file_replace(buffer_text(&draft), path, error);
    if (file >= 0)
        close(file);
    buffer_free(&draft);
    return status;
}

enum status file_copy(const char *from, const char *to, struct error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_system(error, "cannot read %s", from);
    int target = file_create(to);
    ssize_t sent = -1;
    while (target >= 0 && (sent = sendfile(target, source, NULL, INT32_MAX)) > 0)
        continue;
    enum status status = sent < 0 || fsync(target) != 0
                             ? error_system(error, "cannot copy %s to %s", from, to)
                             : file_sync_entry(to, error);
    if (target >= 0)
        close(target);
    close(source);
    return status;
}

enum status file_free_bytes(const char *path, uint64_t *bytes, struct error *error)
{
    struct statvfs about;
    if (statvfs(path, &about) != 0)
        return error_system(error, "cannot find the free space of %s", path);
    *bytes = (uint64_t)about.f_bavail * about.f_frsize;
    return STATUS_OK;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           strcmp(entry->d_name, "lost+found") != 0;
}

enum status file_list(const char *folder, struct arena *arena, char ***names, struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_child, versionsort);
    if (count < 0 && errno != ENOENT)
        return error_system(error, "cannot list %s", folder);
    *names = arena_new(arena, count < 0 ? 1 : (size_t)count + 1, sizeof **names);
    for (int i = 0; i < count; i++) {
        (*names)[i] = arena_text(arena, span_text(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return STATUS_OK;
}

enum status file_lock_folder(const char *path, int *lock, struct error *error)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_system(error, "cannot open the folder %s", path);
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
        *lock = folder;
        return STATUS_OK;
    }
    if (errno == EWOULDBLOCK)
        error_describe(error, STATUS_SYSTEM, "the folder %s is in use by another quipud", path);
    else
        error_describe_errno(error, "cannot lock the folder %s", path);
    close(folder);
    return STATUS_SYSTEM;
}

uint64_t file_folder_bytes(const char *path)
{
    uint64_t bytes = 0;
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return 0;
    for (FTSENT *file; (file = fts_read(walk)) != NULL;)
        if (file->fts_info == FTS_F)
            bytes += (uint64_t)file->fts_statp->st_size;
    fts_close(walk);
    return bytes;
}

bool file_read_all(int file, struct buffer *bytes)
{
    enum {
        STEP_BYTES = 64 * 1024
    };
    ssize_t got;
    while ((got = read(file, buffer_reserve(bytes, STEP_BYTES), STEP_BYTES)) > 0)
        bytes->size += (size_t)got;
    return got == 0;
}

enum status file_read_small(const char *path, struct buffer *bytes, struct error *error)
{
    enum {
        STEP_BYTES = 4096,
        MAX_BYTES = 16 * 1024 * 1024
    };
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    while (file >= 0 && bytes->size <= MAX_BYTES &&
           (got = read(file, buffer_reserve(bytes, STEP_BYTES), STEP_BYTES)) > 0)
        bytes->size += (size_t)got;
    enum status status = got < 0 ? error_system(error, "cannot read %s", path) : STATUS_OK;
    if (file >= 0)
        close(file);
    return got > 0 ? error_set(error, STATUS_INVALID, "%s is larger than 16 MiB", path) : status;
}

bool file_write_at(int file, struct span bytes, off_t offset)
{
    while (bytes.size > 0) {
        ssize_t written = pwrite(file, bytes.data, bytes.size, offset);
        if (written < 0)
            return false;
        bytes = span_from(bytes, (size_t)written);
        offset += written;
    }
    return true;
}
