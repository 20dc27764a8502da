/* Looks into a closed database that may be torn or damaged, a family at a time. */
#include "base/report.h"
#include "base/wire.h"
#include "store/log/db_parts.h"
#include "store/log/manifest.h"

static enum status open_if_listed(struct opening opening, struct db **db, struct error *error)
{
    char *fault = NULL;
    size_t count = 0;
    rocksdb_options_t *options = rocksdb_options_create();
    char **names = rocksdb_list_column_families(options, opening.manifest_path, &count, &fault);
    bool has_family = false;
    for (size_t i = 0; i < count; i++)
        has_family |= strcmp(names[i], db_family_name(opening.only)) == 0;
    rocksdb_list_column_families_destroy(names, count);
    rocksdb_options_destroy(options);
    TRY(db_outcome(fault, error));
    return has_family ? db_open_families(opening, db, error) : STATUS_OK;
}

/* RocksDB reads a manifest only as it opens, so the copy can go at once. */
static enum status open_by_copy(struct opening opening, const struct manifest *manifest,
                                struct db **db, struct error *error)
{
    struct path copy = path_in(opening.path, "trial");
    opening.manifest_path = copy.text;
    TRY(file_make_folder(copy.text, error));
    TRY(file_copy(path_in(opening.path, "CURRENT").text, path_in(copy.text, "CURRENT").text,
                  error));
    TRY(manifest_save_whole(opening.path, manifest, copy.text, error));
    enum status status = open_if_listed(opening, db, error);
    struct error leftover;
    if (file_remove_tree(copy.text, &leftover) != STATUS_OK)
        report(REPORT_WARNING, "%s", leftover.message);
    return status;
}

static enum status open_one(const char *path, enum family family, bool is_strict, struct db **db,
                            struct error *error)
{
    *db = NULL;
    if (!file_exists(path_in(path, "CURRENT").text))
        return STATUS_OK;
    struct manifest manifest;
    struct opening opening = {path, path, family, is_strict};
    TRY(manifest_examine(path, &manifest, error));
    if (!manifest.is_torn)
        return open_if_listed(opening, db, error);
    if (family == FAMILY_LOG) /* which is opened first, and once */
        report(REPORT_WARNING, "%s/%s is torn or damaged, and counts only up to byte %zu", path,
               manifest.name, manifest.whole_bytes);
    return open_by_copy(opening, &manifest, db, error);
}

enum status db_open_log_only(const char *path, struct db **db, struct error *error)
{
    return open_one(path, FAMILY_LOG, true, db, error);
}

enum status db_open_to_salvage(const char *path, enum family family, struct db **db,
                               struct error *error)
{
    return open_one(path, family, false, db, error);
}

enum status db_mend(const char *path, struct error *error)
{
    struct manifest manifest;
    TRY(manifest_examine(path, &manifest, error));
    if (!manifest.is_torn)
        return STATUS_OK;
    for (enum family family = FAMILY_LOG + 1; family < FAMILY_COUNT; family++) {
        struct db *db;
        TRY(open_one(path, family, true, &db, error));
        db_close(db);
    }
    return manifest_save_whole(path, &manifest, path, error);
}

struct tally {
    uint64_t count;
    uint64_t synced; /* the most that any write knows of */
    uint64_t later;  /* how many know of that many */
};

static enum status read_tally(struct db *db, struct tally *tally, struct error *error)
{
    TRY(db_count_writes(db, &tally->count, error));
    struct db_iterator places = {0};
    db_iterator_open(&places, db, FAMILY_SYNCS, DB_IN_BULK);
    enum status status = db_seek(&places, (struct span){0}, DB_FORWARDS, error);
    while (status == STATUS_OK && places.valid && places.key.size == 8 && places.value.size == 8) {
        uint64_t synced = big_endian_get(places.value.data);
        if (synced > tally->synced)
            *tally = (struct tally){.count = tally->count, .synced = synced};
        tally->later += synced == tally->synced;
        status = db_step(&places, DB_FORWARDS, error);
    }
    db_iterator_close(&places);
    return status;
}

enum status db_check_tally(const char *path, uint64_t answered, struct error *error)
{
    struct db *db;
    struct tally tally = {0};
    TRY(open_one(path, FAMILY_SYNCS, true, &db, error));
    enum status status = db != NULL ? read_tally(db, &tally, error) : STATUS_OK;
    db_close(db);
    if (status != STATUS_OK || tally.count >= larger(answered, tally.synced + tally.later))
        return status;
    return error_set(error, STATUS_DAMAGED,
                     "the store is damaged: %s lacks changes to groups or snapshots that were "
                     "answered",
                     path);
}
