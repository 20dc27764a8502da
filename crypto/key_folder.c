#include "crypto/key_folder.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "crypto/master.h"

struct paths {
    char keys[PATH_MAX];
    char master[PATH_MAX];
    char next_master[PATH_MAX];
};

static struct paths paths_in(const char *folder)
{
    struct paths paths;
    snprintf(paths.keys, PATH_MAX, "%s/keys", folder);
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
    if (status == STATUS_OK)
        status = key_file_tidy(paths.keys, error);
    if (status != STATUS_OK)
        key_file_close(file);
    return status;
}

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

/* The operator may have put the new key there, as it is or encrypted. */
static enum status remove_old_master(const struct paths *paths, const struct secret *next,
                                     struct secret *scratch, struct error *error)
{
    bool is_old = master_read_file(paths->master, scratch, error) == STATUS_OK &&
                  memcmp(scratch, next, sizeof *next) != 0;
    return is_old ? file_remove(paths->master, error) : STATUS_OK;
}

static enum status rewrap(const struct paths *paths, const struct key_file *file,
                          const struct secret *next, struct secret *made, struct error *error)
{
    TRY(key_file_each(file, refuse_damage, NULL, error));
    if (next != NULL) {
        TRY(key_file_copy(file, paths->keys, next, error));
        return remove_old_master(paths, next, made, error);
    }
    TRY(master_make_file(paths->next_master, made, error));
    TRY(key_file_copy(file, paths->keys, made, error));
    return file_replace(paths->next_master, paths->master, error);
}

enum status key_folder_rotate(const char *folder, const struct secret *outside,
                              const struct secret *next, struct error *error)
{
    struct paths paths = paths_in(folder);
    struct secret *masters = secret_memory_new(2 * sizeof *masters);
    struct key_file file;
    struct error ignored;
    enum status status = key_folder_open(folder, outside, &masters[0], &file, error);
    /* An earlier run may have got as far as replacing the key file. */
    if (status != STATUS_OK && next != NULL &&
        key_folder_open(folder, next, &masters[0], &file, &ignored) == STATUS_OK)
        status = STATUS_OK;
    else if (status == STATUS_OK && next != NULL && memcmp(next, &masters[0], sizeof *next) == 0)
        status = error_set(error, STATUS_INVALID, "the new master key is the same as the old one");
    if (status == STATUS_OK)
        status = rewrap(&paths, &file, next, &masters[1], error);
    key_file_close(&file);
    secret_memory_free(masters);
    return status;
}
