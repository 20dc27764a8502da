/* A backup holds appends back only while RocksDB makes a checkpoint in the scratch folder. Then it
 * copies the keys, the files that the backup folder lacks, and last the list that makes them a
 * generation. So wherever it is cut off, the earlier generations are whole. */
#include "store/backup/backup.h"

#include <sys/stat.h>

#include "base/message.h"
#include "base/report.h"
#include "store/backup/generation.h"
#include "store/backup/transfer.h"
#include "store/parts.h"
#include "store/read/checkpoint.h"

enum {
    SLICE_MS = 100,
    SLOTS_PER_STEP = 16384,
    /* On a disk of its own, for the key file to grow into when an erasure needs it. */
    SPARE_BYTES = 16 * 1024 * 1024
};

struct backing_up {
    struct feed feed;
    struct store *store;
    struct arena *arena;
    const char *folder;
    struct path checkpoint;
    bool has_turn;

    Quipu__V1__Generation about;
    uint64_t slots;
    uint64_t copied_slots;
    struct buffer files;     /* all, as a generation lists them */
    struct buffer missing;   /* those that the folder lacks */
    struct span waiting;     /* of those */
    struct buffer shared;    /* those that it has */
    struct span unchecked;   /* of those */
    char name[NAME_MAX + 1]; /* of the one at hand */
    struct transfer transfer;
    Quipu__V1__BackupResponse response;
};

static bool shares_disk(const struct backing_up *backup)
{
    struct stat data;
    struct stat folder;
    return stat(backup->store->folder, &data) == 0 && stat(backup->folder, &folder) == 0 &&
           data.st_dev == folder.st_dev;
}

static enum status check_room(const struct backing_up *backup, struct error *error)
{
    uint64_t free_bytes;
    TRY(file_free_bytes(backup->folder, &free_bytes, error));
    uint64_t needed = backup->response.bytes_to_copy - backup->response.copied_bytes;
    uint64_t spare = shares_disk(backup) ? space_floor_bytes(backup->store->space) : SPARE_BYTES;
    if (free_bytes >= needed + spare)
        return STATUS_OK;
    return error_set(error, STATUS_DISK_FULL,
                     "the disk of %s has %" PRIu64 " MiB free, and the backup needs %" PRIu64
                     " MiB beyond the %" PRIu64 " MiB that must stay free",
                     backup->folder, free_bytes >> 20, needed >> 20, spare >> 20);
}

static enum status check_vault(struct store *store, struct error *error)
{
    pthread_mutex_lock(&store->erase_lock);
    enum status status = vault_check(store, error);
    pthread_mutex_unlock(&store->erase_lock);
    return status;
}

/* Under the lock of erasures, so that no key is copied over its tombstone. Slots that were copied
 * before are compared, which mends any that have been damaged since. */
static enum status copy_keys(struct backing_up *backup, struct error *error)
{
    uint64_t after = backup->copied_slots;
    backup->copied_slots = smaller(after + SLOTS_PER_STEP, backup->slots);
    pthread_mutex_lock(&backup->store->erase_lock);
    enum status status = vault_copy_keys(backup->store, after, backup->copied_slots, error);
    pthread_mutex_unlock(&backup->store->erase_lock);
    return status;
}

static enum status take_checkpoint(struct backing_up *backup, struct error *error)
{
    struct store *store = backup->store;
    struct path scratch = path_in(store->folder, SCRATCH_FOLDER);
    backup->checkpoint = path_in(scratch.text, "db");
    TRY(file_remove_tree(scratch.text, error));
    TRY(file_make_folder(scratch.text, error));

    TRY(writer_enter(store->writer, error));
    struct head head = log_head(store->log);
    struct instant now = instant_now();
    enum status status = db_checkpoint(log_db(store->log), backup->checkpoint.text, error);
    writer_leave(store->writer);

    backup->slots = head.key_slots;
    backup->about.head = head.position;
    backup->about.checkpoint = arena_allocate(backup->arena, CHECKPOINT_TEXT_BYTES);
    checkpoint_format(head.position, &head, backup->about.checkpoint);
    backup->about.taken_at = instant_message(now, backup->arena);
    return status;
}

static enum status list_files(struct backing_up *backup, struct error *error)
{
    char **names;
    struct buffer stored = {0};
    enum status status = file_list(backup->checkpoint.text, backup->arena, &names, error);
    for (; status == STATUS_OK && *names != NULL; names++) {
        uint64_t size = 0;
        status = transfer_name(path_in(backup->checkpoint.text, *names).text, *names, &stored,
                               &size, error);
        wire_add_bytes(&backup->files, buffer_span(&stored));
        backup->about.size_bytes += size;
        if (!transfer_is_done(backup->folder, buffer_text(&stored), size)) {
            wire_add_bytes(&backup->missing, buffer_span(&stored));
            backup->response.bytes_to_copy += size;
        } else {
            wire_add_bytes(&backup->shared, buffer_span(&stored));
        }
    }
    backup->unchecked = buffer_span(&backup->shared);
    backup->waiting = buffer_span(&backup->missing);
    buffer_free(&stored);
    return status;
}

static enum status begin(struct backing_up *backup, struct error *error)
{
    if (backup->folder == NULL)
        return error_set(error, STATUS_NOT_FOUND,
                         "the server has no backup folder: start it with --backup-dir");
    if (atomic_exchange(&backup->store->vault.is_backing_up, true))
        return error_set(error, STATUS_OVERLOADED, "another backup is running");
    backup->has_turn = true;
    TRY(check_vault(backup->store, error));
    TRY(file_make_folder(path_in(backup->folder, "files").text, error));
    TRY(take_checkpoint(backup, error));
    TRY(list_files(backup, error));
    return generations_sweep(backup->folder, buffer_span(&backup->files), error);
}

static enum status commit(struct backing_up *backup, struct error *error)
{
    struct vault *vault = &backup->store->vault;
    struct generation generation = {&backup->about, vault->keep, buffer_span(&backup->files)};
    TRY(generations_add(backup->folder, &generation, backup->arena, error));
    vault->last_backup_seconds = backup->about.taken_at->seconds;
    backup->response.generation = &backup->about;
    backup->feed.state = FEED_ENDED;
    report(REPORT_INFO, "backed up to position %" PRIu64 " as generation %" PRIu64,
           backup->about.head, backup->about.number);
    return STATUS_OK;
}

static enum status open_transfer(struct backing_up *backup, enum transfer_direction direction,
                                 struct error *error)
{
    return transfer_open(&backup->transfer, direction, backup->checkpoint.text, backup->folder,
                         backup->name, error);
}

/* A damaged file would spoil this generation too, so it is copied again, which mends the others. */
static enum status check_piece(struct backing_up *backup, struct error *error)
{
    if (transfer_step(&backup->transfer, error) == STATUS_OK)
        return STATUS_OK;
    report(REPORT_WARNING, "%s; copying it again", error->message);
    transfer_close(&backup->transfer);
    backup->response.bytes_to_copy += backup->transfer.size;
    return open_transfer(backup, TRANSFER_TO_BACKUP, error);
}

static enum status step(struct backing_up *backup, struct error *error)
{
    struct transfer *transfer = &backup->transfer;
    if (backup->copied_slots < backup->slots)
        return copy_keys(backup, error);
    if (transfer->is_open && transfer->direction == TRANSFER_CHECK)
        return check_piece(backup, error);
    if (transfer->is_open) {
        uint64_t before = transfer->copied;
        TRY(transfer_step(transfer, error));
        backup->response.copied_bytes += transfer->copied - before;
        return STATUS_OK;
    }
    if (generation_next_file(&backup->waiting, backup->name))
        return open_transfer(backup, TRANSFER_TO_BACKUP, error);
    if (generation_next_file(&backup->unchecked, backup->name))
        return open_transfer(backup, TRANSFER_CHECK, error);
    return commit(backup, error);
}

static enum status work(struct backing_up *backup, struct error *error)
{
    if (!backup->has_turn)
        TRY(begin(backup, error));
    TRY(check_room(backup, error));
    for (int64_t end_ms = monotonic_ms() + SLICE_MS;
         backup->feed.state != FEED_ENDED && monotonic_ms() < end_ms;)
        TRY(step(backup, error));
    return STATUS_OK;
}

static void end(struct feed *feed)
{
    struct backing_up *backup = (struct backing_up *)feed;
    if (!backup->has_turn)
        return;
    struct error error;
    transfer_close(&backup->transfer);
    buffer_free(&backup->files);
    buffer_free(&backup->missing);
    buffer_free(&backup->shared);
    if (file_remove_tree(path_in(backup->store->folder, SCRATCH_FOLDER).text, &error))
        report(REPORT_WARNING, "%s", error.message);
    backup->has_turn = false;
    backup->store->vault.is_backing_up = false;
}

/* What a backup copied before it was cancelled stays, and spares the next one that work. One that
 * failed may have done so for lack of room, and leaves nothing. */
static enum status next(struct feed *feed, struct buffer *output, struct error *error)
{
    struct backing_up *backup = (struct backing_up *)feed;
    enum status status = work(backup, error);
    if (status != STATUS_OK || feed->state == FEED_ENDED) {
        struct error failure;
        if (backup->files.size > 0 && generations_sweep(backup->folder, (struct span){0}, &failure))
            report(REPORT_WARNING, "%s", failure.message);
        end(feed);
    }
    TRY(status);
    message_pack(&backup->response, output);
    return STATUS_OK;
}

struct feed *backup_feed(struct store *store, struct arena *arena)
{
    struct backing_up *backup = arena_allocate(arena, sizeof *backup);
    *backup = (struct backing_up){.feed = {.next = next, .close = end},
                                  .store = store,
                                  .arena = arena,
                                  .folder = store->vault.folder,
                                  .about = QUIPU__V1__GENERATION__INIT,
                                  .response = QUIPU__V1__BACKUP_RESPONSE__INIT};
    backup->response.folder = store->vault.folder;
    return &backup->feed;
}
