#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "crypto/key_folder.h"
#include "crypto/random.h"
#include "store/groups/roster.h"
#include "store/integrity/lost_keys.h"
#include "store/parts.h"
#include "store/privacy/erase.h"
#include "store/read/checkpoint.h"
#include "store/schema/registry.h"

enum {
    SHOWN_ID_BYTES = 16
};

static enum status open_keys(struct store *store, const struct store_settings *settings,
                             bool may_be_lost, struct error *error)
{
    const struct secret *master_key = settings->master_key;
    const uint8_t *id = log_origin(store->log)->hash;
    struct head head = log_head(store->log);
    if (!key_folder_has_keys(store->folder)) {
        /* A log without personal data is a whole store by itself. */
        bool is_lost =
            head.key_slots > 0 || (head.position > 0 && key_folder_has_master(store->folder));
        if (is_lost && !may_be_lost)
            return error_set(error, STATUS_DAMAGED,
                             "the key file %s/keys is missing. If it cannot be put back, see "
                             "\"quipud give-up-keys\"",
                             store->folder);
        TRY(key_folder_create(store->folder, master_key, id, error));
    }
    TRY(key_folder_mend(store->folder, master_key, id, error));
    TRY(vault_recall(&store->vault, settings, error));
    return keys_open(store->folder, master_key, id, &store->keys, error);
}

static enum status check_whole(const char *folder, struct error *error)
{
    bool is_restoring = file_exists(path_in(folder, RESTORE_MARK).text);
    if (!is_restoring && !file_exists(path_in(folder, REPAIR_MARK).text))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "\"quipud %s\" was cut off in %s: run it again",
                     is_restoring ? "restore" : "repair", folder);
}

static enum status open_log(struct store *store, const struct store_settings *settings,
                            struct error *error)
{
    TRY(random_start(error));
    TRY(file_make_folder(store->folder, error));
    TRY(file_lock_folder(store->folder, &store->folder_lock, error));
    TRY(check_whole(store->folder, error));
    TRY(vault_choose(&store->vault, settings, error));
    TRY(log_open(store->folder, &store->log, error));
    return file_remove_tree(path_in(store->folder, SCRATCH_FOLDER).text, error);
}

static enum status open_parts(struct store *store, const struct store_settings *settings,
                              struct error *error)
{
    TRY(open_log(store, settings, error));
    TRY(open_keys(store, settings, false, error));
    store->space = space_new(store->folder, store->log, settings->floor_bytes);
    store->writer = writer_start(store->log, store->keys, store->space);
    TRY(erase_reconcile(store, error));
    TRY(vault_attach(store, error));
    return schema_load(store, error);
}

static struct store *store_new(const struct store_settings *settings)
{
    struct store *store = memory_new(1, sizeof *store);
    store->folder = memory_copy_text(settings->folder);
    pthread_mutex_init(&store->erase_lock, NULL);
    pthread_mutex_init(&store->schema_lock, NULL);
    pthread_mutex_init(&store->snapshots_lock, NULL);
    store->folder_lock = -1;
    store->vault = VAULT_CLOSED;
    store->roster = roster_new();
    return store;
}

enum status store_open(const struct store_settings *settings, struct store **result,
                       struct error *error)
{
    struct store *store = store_new(settings);
    enum status status = open_parts(store, settings, error);
    if (status == STATUS_DAMAGED)
        error_describe(error, status,
                       "%s. \"quipud repair\" tells what can be saved, and \"quipud restore\" "
                       "makes the store again from a backup",
                       error->message);
    if (status == STATUS_OK)
        *result = store;
    else
        store_close(store);
    return status;
}

void store_close(struct store *store)
{
    if (store->writer != NULL)
        writer_stop(store->writer);
    if (store->space != NULL)
        space_free(store->space);
    vault_close(&store->vault);
    if (store->keys != NULL)
        keys_close(store->keys);
    if (store->log != NULL)
        log_close(store->log);
    if (store->folder_lock >= 0)
        close(store->folder_lock);
    roster_free(store->roster);
    schema_release(store->schema);
    pthread_mutex_destroy(&store->snapshots_lock);
    pthread_mutex_destroy(&store->schema_lock);
    pthread_mutex_destroy(&store->erase_lock);
    free(store->folder);
    free(store);
}

enum status store_rotate_key(const struct store_settings *settings, const struct secret *next,
                             struct error *error)
{
    if (next == NULL && settings->master_key != NULL)
        return error_set(
            error, STATUS_INVALID,
            "the old master key comes from outside the data folder, so name the new one too");
    int lock;
    TRY(random_start(error));
    TRY(file_lock_folder(settings->folder, &lock, error));
    struct vault vault;
    enum status status = vault_choose(&vault, settings, error);
    if (status == STATUS_OK && vault.folder != NULL)
        status = vault_lock(&vault, error);
    if (status == STATUS_OK)
        status =
            key_folder_rotate(settings->folder, vault.folder, settings->master_key, next, error);
    vault_close(&vault);
    close(lock);
    return status;
}

static enum status give_up_keys(struct store *store, const struct store_settings *settings,
                                uint64_t consent, FILE *output, struct error *error)
{
    if (!file_exists(path_in(store->folder, "db").text))
        return error_set(error, STATUS_NOT_FOUND, "there is no store in %s", store->folder);
    TRY(open_log(store, settings, error));
    TRY(open_keys(store, settings, true, error));
    /* A backup folder that is away may have them. */
    if (store->vault.folder != NULL)
        TRY(vault_lock(&store->vault, error));
    return lost_keys_give_up(store->log, store->keys, consent, output, error);
}

enum status store_give_up_keys(const struct store_settings *settings, uint64_t consent,
                               FILE *output, struct error *error)
{
    struct store *store = store_new(settings);
    enum status status = give_up_keys(store, settings, consent, output, error);
    store_close(store);
    return status;
}

struct schema *store_schema(struct store *store, uint64_t *revision)
{
    pthread_mutex_lock(&store->schema_lock);
    struct schema *schema = schema_retain(store->schema);
    if (revision != NULL)
        *revision = store->schema_revision;
    pthread_mutex_unlock(&store->schema_lock);
    return schema;
}

void store_set_schema(struct store *store, struct schema *schema, uint64_t revision)
{
    pthread_mutex_lock(&store->schema_lock);
    struct schema *old = store->schema;
    store->schema = schema;
    store->schema_revision = revision;
    pthread_mutex_unlock(&store->schema_lock);
    schema_release(old);
}

char *store_id_text(const struct store *store, struct arena *arena)
{
    char *text = arena_allocate(arena, 2 * SHOWN_ID_BYTES + 1);
    hash_hex(text, span_of(log_origin(store->log)->hash, SHOWN_ID_BYTES));
    return text;
}

bool store_is_healthy(struct store *store)
{
    return writer_is_healthy(store->writer) && db_takes_logged_writes(log_db(store->log));
}

void store_describe(struct store *store, struct arena *arena, Quipu__V1__InfoResponse *info)
{
    struct head head = log_head(store->log);
    info->store_id = store_id_text(store, arena);
    info->format = LOG_FORMAT;
    info->head = head.position;
    info->checkpoint = arena_allocate(arena, CHECKPOINT_TEXT_BYTES);
    checkpoint_format(head.position, &head, info->checkpoint);
    info->events = head.events;
    info->streams = head.streams;
    struct key_counts keys = keys_count(store->keys);
    info->subjects = keys.live;
    info->erasures = keys.erased;
    info->schema_revision = store->schema_revision;
    info->disk_bytes = file_folder_bytes(store->folder);
    info->subscriptions = (uint32_t)watches_count(log_watches(store->log));
}
