/* A repair alters no file of the damaged database. It builds another in the scratch folder from
 * what is sound, and renames that folder to the mark of a repair. From then on no server starts
 * until the two have changed places, which a second run can finish. */
#include <unistd.h>

#include "base/file.h"
#include "crypto/random.h"
#include "store/groups/shelf.h"
#include "store/integrity/integrity.h"
#include "store/integrity/survey.h"
#include "store/integrity/walk.h"
#include "store/log/answered.h"
#include "store/parts.h"

enum {
    BATCH_BYTES = 4 * 1024 * 1024,
    SPARE_BYTES = 128 * 1024 * 1024
};

/* Building */

static enum status put_pair(void *batch, enum family family, struct span key, struct span value,
                            struct error *error)
{
    db_put(batch, family, key, value);
    return db_batch_bytes(batch) > BATCH_BYTES ? db_write(batch, DB_IN_MEMORY, error) : STATUS_OK;
}

static enum status put_record(void *batch, const struct record *record, struct error *error)
{
    uint8_t key[8];
    return put_pair(batch, FAMILY_LOG, record_key(key, record->head.position), record->bytes,
                    error);
}

static enum status copy_log(struct survey *survey, struct db_batch *batch, struct error *error)
{
    uint8_t key[8];
    db_put(batch, FAMILY_LOG, record_key(key, 0), survey->identity.bytes);
    struct walk walk = {.db = survey->log, .head = survey->origin};
    enum status status = STATUS_OK;
    for (struct record record;
         status == STATUS_OK && !walk.has_ended && walk.head.position < survey->in_tables.position;)
        if ((status = walk_next(&walk, &record, error)) == STATUS_OK && !walk.has_ended)
            status = put_record(batch, &record, error);
    walk_rest(&walk);
    TRY(status);
    status = journal_replay(survey->journal, &walk.head, put_record, batch, error);
    return walk.head.position == survey->whole.position && status == STATUS_DAMAGED ? STATUS_OK
                                                                                    : status;
}

/* A group that had got beyond the new end would skip the events that come to lie there. So it is
 * put beyond every end, where it is refused until someone resets it. */
static enum status fit_group(const struct survey *survey, struct shelf *shelf, struct arena *arena,
                             struct error *error)
{
    uint64_t end = survey->whole.position;
    Quipu__V1__Query *query;
    struct progress progress;
    struct span runs;
    TRY(shelf_get_group(shelf, arena, &query, &progress, &runs, error));
    progress.erasures_passed = smaller(progress.erasures_passed, end);
    if (progress.frontier > end) {
        fprintf(survey->output, "The group %s had got beyond position %" PRIu64 ": reset it.\n",
                shelf->group, end);
        progress = (struct progress){UINT64_MAX, .erasures_passed = progress.erasures_passed};
        runs = (struct span){0};
        shelf_delete_asides(shelf);
    }
    shelf_amend_progress(shelf, progress, runs);
    return db_write(shelf->batch, DB_IN_MEMORY, error);
}

static enum status fit_groups(const struct survey *survey, struct db *db, struct db_batch *batch,
                              struct error *error)
{
    struct arena arena = {0};
    enum status status = STATUS_OK;
    for (char *name = ""; status == STATUS_OK && name != NULL;) {
        struct arena scratch = {0};
        status = shelf_next_group(db, name, &arena, &name, error);
        if (status == STATUS_OK && name != NULL)
            status = fit_group(survey, &(struct shelf){db, name, batch}, &scratch, error);
        arena_free(&scratch);
    }
    arena_free(&arena);
    return status;
}

static enum status fill(struct survey *survey, struct db *db, struct db_batch *batch,
                        struct error *error)
{
    uint8_t key[8];
    for (size_t i = 0; i < COUNT_OF(KEPT_FAMILIES); i++)
        if (!survey->is_unreadable[KEPT_FAMILIES[i]])
            TRY(survey_read(survey, KEPT_FAMILIES[i], put_pair, batch, error));
    TRY(db_write(batch, DB_IN_MEMORY, error));
    TRY(fit_groups(survey, db, batch, error));
    TRY(copy_log(survey, batch, error));
    TRY(db_write(batch, DB_IN_MEMORY, error));
    db_finish(db);
    if (!db_is_healthy(db) ||
        !db_has_in_table(db, FAMILY_LOG, record_key(key, survey->whole.position)))
        return error_set(error, STATUS_SYSTEM, "cannot write the new database to disk");
    return STATUS_OK;
}

static enum status check_room(const char *folder, struct error *error)
{
    uint64_t free_bytes;
    TRY(file_free_bytes(folder, &free_bytes, error));
    uint64_t needed = SPARE_BYTES + file_folder_bytes(path_in(folder, "db").text) +
                      2 * file_folder_bytes(path_in(folder, "journal").text);
    if (free_bytes >= needed)
        return STATUS_OK;
    return error_set(error, STATUS_DISK_FULL,
                     "a repair needs %" PRIu64 " MiB of free space, and the disk has %" PRIu64,
                     needed >> 20, free_bytes >> 20);
}

/* Opening the log then rebuilds its indexes, and shows that all of it has reached the disk. */
static enum status build(struct survey *survey, const char *scratch, struct error *error)
{
    struct db *db;
    TRY(file_remove_tree(scratch, error));
    TRY(check_room(survey->folder, error));
    TRY(db_open(path_in(scratch, "db").text, &db, error));
    struct db_batch *batch = db_batch_new(db);
    enum status status = fill(survey, db, batch, error);
    db_batch_free(batch);
    db_close(db);
    TRY(status);

    struct log *log;
    TRY(answered_set(scratch, survey->whole.position, error));
    TRY(log_open(scratch, &log, error));
    log_finish(log);
    log_close(log);
    return STATUS_OK;
}

/* Changing places */

static enum status move_if_there(const char *from, const char *to, const char *name,
                                 struct error *error)
{
    struct path source = path_in(from, name);
    if (!file_exists(source.text))
        return STATUS_OK;
    TRY(file_replace(source.text, path_in(to, name).text, error));
    return file_sync_entry(source.text, error);
}

static struct path dropped_path(const char *folder)
{
    for (unsigned number = 1;; number++) {
        char name[sizeof "dropped-4294967295"];
        snprintf(name, sizeof name, "dropped-%u", number);
        struct path path = path_in(folder, name);
        if (!file_exists(path.text))
            return path;
    }
}

static enum status change_places(const char *folder, bool keeps_old, FILE *output,
                                 struct error *error)
{
    static const char *const PARTS[] = {"journal", "answered", "db"};
    struct path mark = path_in(folder, REPAIR_MARK);
    struct path old = path_in(mark.text, "old");
    if (file_exists(path_in(mark.text, "db").text)) {
        TRY(file_make_folder(old.text, error));
        for (size_t i = 0; i < COUNT_OF(PARTS); i++)
            TRY(move_if_there(folder, old.text, PARTS[i], error));
        TRY(move_if_there(mark.text, folder, "db", error));
    }
    TRY(move_if_there(mark.text, folder, "answered", error));
    if (keeps_old && file_exists(old.text)) {
        struct path dropped = dropped_path(folder);
        TRY(file_replace(old.text, dropped.text, error));
        fprintf(output, "The old database and journal are in %s.\n", dropped.text);
    }
    TRY(file_remove_tree(mark.text, error));
    fputs("The database is repaired. The keys are no part of it: the next start checks them.\n",
          output);
    return STATUS_OK;
}

static enum status check_consent(const struct survey *survey, const uint64_t *drop_after,
                                 struct error *error)
{
    uint64_t last = survey->whole.position;
    if (!survey_finds_loss(survey) || (drop_after != NULL && *drop_after == last))
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED,
                     "nothing was changed. A backup may have more: see \"quipud list-backups\". "
                     "To go on without what is lost, run this again with --drop-after %" PRIu64,
                     last);
}

static enum status repair(const char *folder, const uint64_t *drop_after, FILE *output,
                          struct error *error)
{
    struct path scratch = path_in(folder, SCRATCH_FOLDER);
    struct path mark = path_in(folder, REPAIR_MARK);
    if (file_exists(path_in(folder, RESTORE_MARK).text))
        return error_set(error, STATUS_INVALID, "%s holds half a restore: run that again", folder);
    if (file_exists(mark.text))
        return change_places(folder, true, output, error);

    struct survey survey = {.folder = folder, .output = output};
    enum status status = survey_take(&survey, error);
    if (status == STATUS_OK)
        status = check_consent(&survey, drop_after, error);
    fflush(output);
    if (status == STATUS_OK)
        status = build(&survey, scratch.text, error);
    survey_end(&survey);
    TRY(status);
    TRY(file_replace(scratch.text, mark.text, error));
    return change_places(folder, survey_finds_loss(&survey), output, error);
}

enum status repair_store(const char *folder, const uint64_t *drop_after, FILE *output,
                         struct error *error)
{
    int lock;
    TRY(random_start(error));
    TRY(file_lock_folder(folder, &lock, error));
    enum status status = repair(folder, drop_after, output, error);
    close(lock);
    return status;
}
