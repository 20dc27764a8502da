#include "crypto/key_folder.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "crypto/key_merge.h"
#include "crypto/master.h"

struct paths {
    char keys[PATH_MAX];
    char next_keys[PATH_MAX];
    char master[PATH_MAX];
    char next_master[PATH_MAX];
};

static struct paths paths_in(const char *folder)
{
    struct paths paths;
    snprintf(paths.keys, PATH_MAX, "%s/keys", folder);
    snprintf(paths.next_keys, PATH_MAX, "%s/keys.draft", folder);
    snprintf(paths.master, PATH_MAX, "%s/master.key", folder);
    snprintf(paths.next_master, PATH_MAX, "%s/master.key.draft", folder);
    return paths;
}

bool key_folder_has_keys(const char *folder)
{
    struct paths paths = paths_in(folder);
    return file_exists(paths.keys);
}

bool key_folder_has_master(const char *folder)
{
    struct paths paths = paths_in(folder);
    return file_exists(paths.master);
}

enum status key_folder_create(const char *folder, const struct secret *outside,
                              const uint8_t store_id[KEY_ID_BYTES], struct error *error)
{
    struct paths paths = paths_in(folder);
    if (outside != NULL)
        return key_file_create(paths.keys, outside, store_id, error);
    struct secret master;
    enum status status = file_exists(paths.master)
                             ? master_read_file(paths.master, &master, error)
                             : master_make_file(paths.next_master, &master, error);
    if (status == STATUS_OK)
        status = key_file_create(paths.keys, &master, store_id, error);
    secret_wipe(&master, sizeof master);
    return status;
}

/* A copied folder may have come with wider modes. */
static enum status keep_to_owner(const char *path, struct error *error)
{
    struct stat about;
    if (stat(path, &about) == 0 && (about.st_mode & (S_IRWXG | S_IRWXO)) != 0 &&
        chmod(path, S_IRUSR | S_IWUSR) != 0)
        return error_system(error, "cannot keep %s to its owner", path);
    return STATUS_OK;
}

static enum status open_with_file(const struct paths *paths, const char *master_path,
                                  struct secret *master, struct key_file *file, struct error *error)
{
    TRY(master_read_file(master_path, master, error));
    return key_file_open(paths->keys, master, file, error);
}

static enum status open_with_own(const struct paths *paths, struct secret *master,
                                 struct key_file *file, struct error *error)
{
    if (file_exists(paths->next_master) &&
        open_with_file(paths, paths->next_master, master, file, error) == STATUS_OK)
        return file_replace(paths->next_master, paths->master, error);
    if (!file_exists(paths->master))
        return error_set(error, STATUS_INVALID,
                         "the master key is missing: there is no %s, and neither "
                         "--master-key-file nor --master-key-command is given",
                         paths->master);
    TRY(keep_to_owner(paths->master, error));
    TRY(open_with_file(paths, paths->master, master, file, error));
    return file_remove(paths->next_master, error);
}

enum status key_folder_open(const char *folder, const struct secret *outside, struct secret *master,
                            struct key_file *file, struct error *error)
{
    struct paths paths = paths_in(folder);
    *file = (struct key_file){.descriptor = -1};
    TRY(keep_to_owner(paths.keys, error));
    if (outside != NULL)
        *master = *outside;
    enum status status = outside != NULL ? key_file_open(paths.keys, master, file, error)
                                         : open_with_own(&paths, master, file, error);
    /* No erasure would reach a draft that was left behind. */
    if (status == STATUS_OK)
        status = file_remove(paths.next_keys, error);
    if (status != STATUS_OK)
        key_file_close(file);
    return status;
}

enum status key_folder_mend(const char *folder, const struct secret *outside,
                            const uint8_t store_id[KEY_ID_BYTES], struct error *error)
{
    struct paths paths = paths_in(folder);
    if (outside != NULL)
        return key_file_mend(paths.keys, outside, store_id, error);
    /* Opening the folder says what is wrong with its master key. */
    struct secret master;
    enum status status = master_read_file(paths.master, &master, error) == STATUS_OK
                             ? key_file_mend(paths.keys, &master, store_id, error)
                             : STATUS_OK;
    secret_wipe(&master, sizeof master);
    return status;
}

/* Mirrors */

enum likeness {
    NO_KEY,
    SAME_KEY,
    OTHER_KEY
};

static enum likeness compare_master(const char *path, const struct secret *master)
{
    struct secret found;
    struct error ignored;
    enum likeness likeness = NO_KEY;
    if (master_read_file(path, &found, &ignored) == STATUS_OK)
        likeness = memcmp(&found, master, sizeof found) == 0 ? SAME_KEY : OTHER_KEY;
    secret_wipe(&found, sizeof found);
    return likeness;
}

/* The operator may have put the new key there, as it is or encrypted. */
static enum status remove_old_master(const struct paths *paths, const struct secret *next,
                                     struct error *error)
{
    return compare_master(paths->master, next) == OTHER_KEY ? file_remove(paths->master, error)
                                                            : STATUS_OK;
}

static enum status open_mirror_file(const char *path, const struct key_file *original,
                                    struct key_file *file, struct error *error)
{
    enum status status = key_file_open(path, original->master, file, error);
    if ((status != STATUS_OK && status != STATUS_INVALID) ||
        memcmp(file->store_id, original->store_id, KEY_ID_BYTES) == 0)
        return status;
    key_file_close(file);
    return error_set(error, STATUS_INVALID, "it belongs to another store");
}

/* At each step, one of the master keys in the folder opens `keys`, if the folder is to have one. */
static enum status settle_mirror(const struct paths *paths, const struct secret *master,
                                 bool has_own_master, bool takes_draft, struct error *error)
{
    bool takes_master = has_own_master && compare_master(paths->master, master) != SAME_KEY;
    if (takes_master && compare_master(paths->next_master, master) != SAME_KEY)
        TRY(master_write_file(paths->next_master, master, error));
    TRY(takes_draft ? file_replace(paths->next_keys, paths->keys, error)
                    : file_remove(paths->next_keys, error));
    TRY(takes_master ? file_replace(paths->next_master, paths->master, error)
                     : file_remove(paths->next_master, error));
    return remove_old_master(paths, master, error);
}

enum status key_folder_open_mirror(const char *mirror, const struct key_file *original,
                                   bool has_own_master, struct key_file *file, struct error *error)
{
    struct paths paths = paths_in(mirror);
    struct error ignored;
    *file = (struct key_file){.descriptor = -1};
    if (!file_exists(paths.keys))
        TRY(key_file_create(paths.keys, original->master, original->store_id, error));
    TRY(key_file_mend(paths.keys, original->master, original->store_id, error));
    enum status status = open_mirror_file(paths.keys, original, file, error);
    bool takes_draft = status == STATUS_INVALID &&
                       open_mirror_file(paths.next_keys, original, file, &ignored) == STATUS_OK;
    if (status == STATUS_OK || takes_draft)
        status = settle_mirror(&paths, original->master, has_own_master, takes_draft, error);
    if (status != STATUS_OK)
        key_file_close(file);
    return status;
}

/* A mirror that has diverged gives nothing, not even its tombstones. */
static enum status recall(struct key_file *file, const char *mirror, bool has_own_master,
                          struct error *error)
{
    struct key_file other;
    struct key_merge merge = {.from = &other, .to = file, .is_trial = true};
    enum status status = key_folder_open_mirror(mirror, file, has_own_master, &other, error);
    if (status == STATUS_OK)
        status = key_merge(&merge, 0, other.room - 1, error);
    merge.is_trial = false;
    if (status == STATUS_OK)
        status = key_merge(&merge, 0, other.room - 1, error);
    key_file_close(&other);
    if (status != STATUS_OK)
        return error_set(error, STATUS_INVALID,
                         "cannot use the backup folder %s: %s. It may know of erasures "
                         "that the store does not; to do without it, run \"quipud forget-backups\"",
                         mirror, error->message);
    return key_file_sync(file, error);
}

enum status key_folder_recall(const char *folder, const char *mirror, const struct secret *outside,
                              struct error *error)
{
    struct secret *master = secret_memory_new(sizeof *master);
    struct key_file file;
    enum status status = key_folder_open(folder, outside, master, &file, error);
    if (status == STATUS_OK)
        status = recall(&file, mirror, outside == NULL, error);
    key_file_close(&file);
    secret_memory_free(master);
    return status;
}

enum status key_folder_restore(const char *folder, const char *mirror, struct error *error)
{
    struct paths to = paths_in(folder);
    struct paths from = paths_in(mirror);
    if (file_exists(from.next_master))
        TRY(file_copy(from.next_master, to.next_master, error));
    if (file_exists(from.master))
        TRY(file_copy(from.master, to.master, error));
    return file_copy(from.keys, to.keys, error);
}

/* Rotation */

/* The copy would drop a damaged slot, and with it what could still be saved. */
static enum status refuse_damage(void *context, const struct slot *slot, struct error *error)
{
    (void)context;
    if (slot->state != SLOT_DAMAGED)
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED,
                     "slot %u of the key file is damaged; start and stop the server first",
                     slot->number);
}

static enum status rewrap(const struct paths *paths, const char *mirror,
                          const struct key_file *file, const struct secret *next, bool is_own,
                          struct error *error)
{
    TRY(key_file_rewrap(file, paths->next_keys, next, error));
    if (mirror != NULL)
        TRY(file_copy(paths->next_keys, paths_in(mirror).next_keys, error));
    TRY(file_replace(paths->next_keys, paths->keys, error));
    TRY(is_own ? file_replace(paths->next_master, paths->master, error)
               : remove_old_master(paths, next, error));
    if (mirror == NULL)
        return STATUS_OK;
    struct paths mirror_paths = paths_in(mirror);
    return settle_mirror(&mirror_paths, next, is_own, true, error);
}

/* `masters` has room for the old key and a new one. */
static enum status rotate(const char *folder, const char *mirror, const struct secret *outside,
                          const struct secret *next, struct secret masters[2],
                          struct key_file *file, struct error *error)
{
    struct paths paths = paths_in(folder);
    struct error ignored;
    enum status status = key_folder_open(folder, outside, &masters[0], file, error);
    if (status == STATUS_OK && next != NULL && memcmp(next, &masters[0], sizeof *next) == 0)
        return error_set(error, STATUS_INVALID, "the new master key is the same as the old one");
    /* An earlier run may have got as far as replacing the key file. */
    if (status != STATUS_OK &&
        (next == NULL || key_folder_open(folder, next, &masters[0], file, &ignored) != STATUS_OK))
        return status;
    if (mirror != NULL)
        TRY(recall(file, mirror, status == STATUS_OK && outside == NULL, error));
    TRY(key_file_each(file, refuse_damage, NULL, error));
    if (next == NULL)
        TRY(master_make_file(paths.next_master, &masters[1], error));
    return rewrap(&paths, mirror, file, next != NULL ? next : &masters[1], next == NULL, error);
}

enum status key_folder_rotate(const char *folder, const char *mirror, const struct secret *outside,
                              const struct secret *next, struct error *error)
{
    struct secret *masters = secret_memory_new(2 * sizeof *masters);
    struct key_file file = {.descriptor = -1};
    enum status status = rotate(folder, mirror, outside, next, masters, &file, error);
    key_file_close(&file);
    secret_memory_free(masters);
    return status;
}
