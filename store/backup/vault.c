#include "store/backup/vault.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/report.h"
#include "crypto/key_folder.h"
#include "crypto/key_merge.h"
#include "store/backup/generation.h"
#include "store/parts.h"

#define MEMORY_FILE "backup-dir"

/* Which folder */

/* Links stay as they are, so that an operator can point one elsewhere. */
static enum status make_absolute(const char *folder, char **result, struct error *error)
{
    char here[PATH_MAX];
    if (folder[0] != '/' && getcwd(here, sizeof here) == NULL)
        return error_system(error, "cannot find the working directory");
    char *path = *result = folder[0] == '/' ? memory_copy_text(folder) : file_path(here, folder);
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/'; size--)
        path[size - 1] = '\0';
    return STATUS_OK;
}

enum status vault_remember(const char *data, const char *folder, struct error *error)
{
    struct path memory = path_in(data, MEMORY_FILE);
    if (folder == NULL)
        return file_remove(memory.text, error);
    char *path;
    TRY(make_absolute(folder, &path, error));
    enum status status = file_save(memory.text, span_text(path), error);
    free(path);
    return status;
}

static enum status load_memory(struct vault *vault, const char *data, struct error *error)
{
    struct path memory = path_in(data, MEMORY_FILE);
    if (!file_exists(memory.text))
        return STATUS_OK;
    struct buffer text = {0};
    enum status status = file_load(memory.text, &text, error);
    vault->folder = buffer_text(&text);
    vault->is_remembered = true;
    return status;
}

static bool is_same_file(const struct stat *one, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && one->st_dev == other.st_dev && one->st_ino == other.st_ino;
}

static bool is_same_folder(const char *one, const char *other)
{
    struct stat about;
    return strcmp(one, other) == 0 || (stat(one, &about) == 0 && is_same_file(&about, other));
}

static bool lies_within(const char *folder, const char *data)
{
    for (struct path above = path_in(folder, ""); strchr(above.text, '/') != NULL;) {
        *strrchr(above.text, '/') = '\0';
        if (is_same_folder(data, above.text))
            return strstr(folder + strlen(above.text), "/..") == NULL;
    }
    return false;
}

/* Backups delete files there, so it may hold nothing else. */
static enum status check_new(const char *folder, const char *data, struct error *error)
{
    if (lies_within(folder, data))
        return error_set(error, STATUS_INVALID,
                         "the backup folder %s must lie outside the data folder", folder);
    bool has_keys = key_folder_has_keys(folder);
    if (has_keys && !file_exists(path_in(data, "db").text))
        return error_set(error, STATUS_INVALID,
                         "%s holds no store, and %s is the backup folder of one: run \"quipud "
                         "restore\", or name another folder",
                         data, folder);
    struct arena arena = {0};
    char **names;
    enum status status = file_list(folder, &arena, &names, error);
    for (; status == STATUS_OK && *names != NULL; names++)
        if (has_keys ? strcmp(*names, "db") == 0 : strcmp(*names, "keys.draft") != 0)
            status =
                error_set(error, STATUS_INVALID,
                          "%s is neither empty nor a backup folder: it holds %s", folder, *names);
    arena_free(&arena);
    return status;
}

static enum status check_change(const struct vault *vault, const char *folder, const char *data,
                                struct error *error)
{
    bool has_moved =
        vault->folder != NULL && !key_folder_has_keys(vault->folder) && key_folder_has_keys(folder);
    if (vault->folder == NULL || has_moved)
        return check_new(folder, data, error);
    return error_set(error, STATUS_INVALID,
                     "the store's backup folder is %s, and no erasure would reach the keys there "
                     "if it took %s: move the old folder, or delete it and run \"quipud "
                     "forget-backups\"",
                     vault->folder, folder);
}

enum status vault_choose(struct vault *vault, const struct store_settings *settings,
                         struct error *error)
{
    *vault = VAULT_CLOSED;
    vault->has_own_master = settings->master_key == NULL;
    vault->keep = settings->backup_keep;
    TRY(load_memory(vault, settings->folder, error));
    if (settings->backup_folder == NULL)
        return STATUS_OK;
    char *named;
    TRY(make_absolute(settings->backup_folder, &named, error));
    if (vault->folder != NULL && is_same_folder(vault->folder, named)) {
        free(named);
        return STATUS_OK;
    }
    enum status status = check_change(vault, named, settings->folder, error);
    free(vault->folder);
    vault->folder = named;
    vault->is_remembered = false;
    return status;
}

/* Reaching it */

static bool is_within_reach(const struct vault *vault)
{
    return access(path_in(vault->folder, "keys").text, R_OK | W_OK) == 0;
}

static void let_go(struct vault *vault)
{
    key_file_close(&vault->keys);
    if (vault->lock >= 0)
        close(vault->lock);
    vault->lock = -1;
}

void vault_close(struct vault *vault)
{
    let_go(vault);
    free(vault->folder);
}

enum status vault_lock(struct vault *vault, struct error *error)
{
    let_go(vault);
    if (vault->is_remembered && !is_within_reach(vault)) {
        error_describe_errno(error, "cannot reach the backup folder %s", vault->folder);
        return error_set(error, STATUS_SYSTEM,
                         "%s. Bring it back, or if it is gone for good, stop the server and run "
                         "\"quipud forget-backups\"",
                         error->message);
    }
    if (file_lock_folder(vault->folder, &vault->lock, error) == STATUS_OK)
        return STATUS_OK;
    return error_set(error, STATUS_SYSTEM,
                     "%s. If this store is a trial copy, run \"quipud forget-backups\" on it",
                     error->message);
}

static enum status blame(const struct vault *vault, struct error *error)
{
    return error_set(error, error->status == STATUS_DAMAGED ? STATUS_DAMAGED : STATUS_SYSTEM,
                     "cannot use the backup folder %s: %s", vault->folder, error->message);
}

/* Only the writer's turn may sync the keys. */
static enum status count_synced_slots(struct store *store, uint64_t *slots, struct error *error)
{
    TRY(writer_enter(store->writer, error));
    *slots = keys_count(store->keys).slots;
    enum status status = keys_sync(store->keys, error);
    if (status != STATUS_OK)
        status = writer_fail(store->writer, error);
    writer_leave(store->writer);
    return status;
}

static struct key_merge merge_into_mirror(struct store *store)
{
    return (struct key_merge){.from = keys_file(store->keys), .to = &store->vault.keys};
}

/* What a failed sync has lost must look missing, or no later merge would write it again. */
static enum status sync_mirror(struct vault *vault, struct error *error)
{
    enum status status = key_file_sync(&vault->keys, error);
    if (status != STATUS_OK)
        key_file_drop_cached(&vault->keys);
    return status;
}

static enum status bring_up_to_date(struct store *store, uint64_t slots, struct error *error)
{
    struct vault *vault = &store->vault;
    uint8_t next[KEY_SLOT_BYTES];
    TRY(key_folder_open_mirror(vault->folder, keys_file(store->keys), vault->has_own_master,
                               &vault->keys, error));
    TRY(key_file_read_stored(&vault->keys, (uint32_t)slots + 1, 1, next, error));
    if (next[0] != SLOT_UNUSED)
        return error_set(error, STATUS_SYSTEM,
                         "it has keys that the store lacks: restart the server");
    if (!vault->is_remembered)
        TRY(vault_remember(store->folder, vault->folder, error));
    vault->is_remembered = true;

    struct key_merge merge = merge_into_mirror(store);
    TRY(key_merge(&merge, 0, slots, error));
    vault->copied_slots = slots;
    return sync_mirror(vault, error);
}

/* A key file that is open may have been deleted or unmounted since. */
static enum status reach(struct store *store, struct error *error)
{
    struct vault *vault = &store->vault;
    struct stat about;
    if (fstat(vault->keys.descriptor, &about) == 0 &&
        is_same_file(&about, path_in(vault->folder, "keys").text))
        return STATUS_OK;
    uint64_t slots;
    TRY(count_synced_slots(store, &slots, error));
    TRY(vault_lock(vault, error));
    if (bring_up_to_date(store, slots, error) != STATUS_OK) {
        let_go(vault);
        return blame(vault, error);
    }
    vault->last_backup_seconds = generations_newest_seconds(vault->folder);
    return STATUS_OK;
}

enum status vault_recall(struct vault *vault, const struct store_settings *settings,
                         struct error *error)
{
    if (vault->folder == NULL || !is_within_reach(vault))
        return STATUS_OK;
    TRY(vault_lock(vault, error));
    return key_folder_recall(settings->folder, vault->folder, settings->master_key, error);
}

enum status vault_attach(struct store *store, struct error *error)
{
    struct vault *vault = &store->vault;
    if (vault->folder == NULL)
        return STATUS_OK;
    if (!vault->is_remembered) {
        TRY(file_make_folder(vault->folder, error));
        TRY(reach(store, error));
    } else if (reach(store, error) != STATUS_OK) {
        report(REPORT_ERROR, "backups and erasures will fail: %s", error->message);
    }
    if (!vault->has_own_master && key_folder_has_master(vault->folder))
        report(REPORT_WARNING, "the backup folder %s holds a master.key", vault->folder);
    return STATUS_OK;
}

/* Writing to it */

enum status vault_check(struct store *store, struct error *error)
{
    struct vault *vault = &store->vault;
    struct key_file mirror;
    TRY(reach(store, error));
    if (key_folder_open_mirror(vault->folder, keys_file(store->keys), vault->has_own_master,
                               &mirror, error))
        return blame(vault, error);
    key_file_close(&mirror);
    return STATUS_OK;
}

enum status vault_copy_keys(struct store *store, uint64_t after, uint64_t last, struct error *error)
{
    struct vault *vault = &store->vault;
    TRY(reach(store, error));
    struct key_merge merge = merge_into_mirror(store);
    if (key_merge(&merge, after, last, error) || sync_mirror(vault, error))
        return blame(vault, error);
    if (merge.lost == 0)
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED, "slot %" PRIu64 " of the key file is damaged",
                     merge.lost);
}

enum status vault_erase(struct store *store, struct span subject, struct error *error)
{
    struct vault *vault = &store->vault;
    if (vault->folder == NULL)
        return STATUS_OK;
    TRY(reach(store, error));
    uint64_t slots;
    struct slot slot;
    enum status status = keys_obtain(store->keys, subject, &slot, error);
    secret_wipe(&slot.key, sizeof slot.key);
    TRY(status);

    TRY(count_synced_slots(store, &slots, error));
    slot.state = SLOT_ERASED;
    memset(slot.id, 0, sizeof slot.id);
    struct key_merge merge = merge_into_mirror(store);
    if (key_merge(&merge, vault->copied_slots, slots, error) ||
        key_file_write(&vault->keys, &slot, error) || sync_mirror(vault, error))
        return blame(vault, error);
    vault->copied_slots = slots;
    return STATUS_OK;
}
