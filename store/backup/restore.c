/* A restore changes nothing in the backup folder. While it runs, a mark in the data folder keeps a
 * server from starting on half a store, and tells the next restore that all there is its own. */
#include <unistd.h>

#include "crypto/key_folder.h"
#include "crypto/random.h"
#include "store/backup/backup.h"
#include "store/backup/generation.h"
#include "store/backup/transfer.h"
#include "store/log/answered.h"
#include "store/parts.h"

static void describe(const Quipu__V1__Generation *about, FILE *output)
{
    char time[INSTANT_TEXT_BYTES] = "";
    struct instant second = {about->taken_at->seconds, 0};
    if (instant_is_valid(second))
        instant_format(second, time);
    fprintf(output, "generation %" PRIu64 ": taken %s, up to position %" PRIu64 ", %.1f MiB\n",
            about->number, time, about->head, (double)about->size_bytes / (1024 * 1024));
}

static enum status list(const char *folder, struct arena *arena, FILE *output, struct error *error)
{
    struct generations all;
    TRY(generations_list(folder, arena, &all, error));
    if (all.count == 0)
        return error_set(error, STATUS_NOT_FOUND, "there is no backup in %s", folder);
    for (size_t i = 0; i < all.count; i++) {
        struct generation generation;
        if (generation_read(folder, all.numbers[i], arena, &generation, error) == STATUS_OK)
            describe(generation.about, output);
        else
            fprintf(output, "generation %" PRIu64 ": %s\n", all.numbers[i], error->message);
    }
    return STATUS_OK;
}

enum status backup_list(const char *folder, FILE *output, struct error *error)
{
    struct arena arena = {0};
    TRY(random_start(error));
    enum status status = list(folder, &arena, output, error);
    arena_free(&arena);
    return status;
}

/* Removes all that a restore makes, the mark last. */
static enum status undo(const char *data, struct error *error)
{
    static const char *const MADE[] = {"db",         "answered",         "keys",
                                       "master.key", "master.key.draft", "backup-dir.draft",
                                       RESTORE_MARK};
    TRY(vault_remember(data, NULL, error));
    for (size_t i = 0; i < COUNT_OF(MADE); i++)
        TRY(file_remove_tree(path_in(data, MADE[i]).text, error));
    return STATUS_OK;
}

static enum status claim(const char *data, struct arena *arena, struct error *error)
{
    struct path mark = path_in(data, RESTORE_MARK);
    if (file_exists(mark.text))
        return undo(data, error) ? error->status : file_make_folder(mark.text, error);
    char **names;
    TRY(file_list(data, arena, &names, error));
    if (names[0] != NULL)
        return error_set(error, STATUS_INVALID,
                         "%s is not empty, and a restore overwrites nothing: move it away, or "
                         "name another folder",
                         data);
    return file_make_folder(mark.text, error);
}

static enum status copy_file(const char *folder, const char *name, const char *database,
                             struct error *error)
{
    struct transfer transfer;
    enum status status =
        transfer_open(&transfer, TRANSFER_FROM_BACKUP, database, folder, name, error);
    while (status == STATUS_OK && transfer.is_open)
        status = transfer_step(&transfer, error);
    transfer_close(&transfer);
    return status;
}

static enum status fill(const char *folder, const struct generation *generation, const char *data,
                        struct error *error)
{
    struct path database = path_in(data, "db");
    TRY(file_make_folder(database.text, error));
    struct span files = generation->files;
    for (char name[NAME_MAX + 1]; generation_next_file(&files, name);)
        TRY(copy_file(folder, name, database.text, error));
    TRY(key_folder_restore(data, folder, error));
    TRY(answered_set(data, generation->about->head, error));
    TRY(vault_remember(data, folder, error));
    return file_remove_tree(path_in(data, RESTORE_MARK).text, error);
}

static enum status restore(const char *folder, uint64_t number, const char *data, int *lock,
                           struct arena *arena, FILE *output, struct error *error)
{
    struct generation generation;
    TRY(random_start(error));
    TRY(generation_read(folder, number, arena, &generation, error));
    TRY(file_make_folder(data, error));
    TRY(file_lock_folder(data, lock, error));
    TRY(claim(data, arena, error));
    if (fill(folder, &generation, data, error) != STATUS_OK) {
        struct error later;
        if (undo(data, &later) != STATUS_OK)
            fprintf(output, "%s\n", later.message);
        return error->status;
    }
    fputs("Restored ", output);
    describe(generation.about, output);
    if (!key_folder_has_master(data))
        fputs("The backup has no master key: start the server with the present one.\n", output);
    fprintf(output,
            "The store will write its backups and erasures to %s. If it is only a trial, run "
            "\"quipud forget-backups\" on it first.\n",
            folder);
    return STATUS_OK;
}

enum status backup_restore(const char *folder, uint64_t generation, const char *data, FILE *output,
                           struct error *error)
{
    struct arena arena = {0};
    int lock = -1;
    enum status status = restore(folder, generation, data, &lock, &arena, output, error);
    if (lock >= 0)
        close(lock);
    arena_free(&arena);
    return status;
}

enum status backup_forget(const char *data, FILE *output, struct error *error)
{
    int lock;
    struct vault vault;
    TRY(file_lock_folder(data, &lock, error));
    enum status status = vault_choose(&vault, &(struct store_settings){.folder = data}, error);
    if (status == STATUS_OK)
        status = vault_remember(data, NULL, error);
    if (status == STATUS_OK && vault.folder == NULL)
        fputs("The store has no backup folder.\n", output);
    else if (status == STATUS_OK)
        fprintf(output,
                "The store has forgotten %s. Its erasures no longer reach the keys there.\n",
                vault.folder);
    vault_close(&vault);
    close(lock);
    return status;
}
