#include "store/log/db.h"

#include <endian.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/wire.h"
#include "store/log/answered.h"
#include "store/log/db_parts.h"

static const char COUNT_KEY[] = "count";

enum {
    PERSISTED_TIER = 2, /* RocksDB's C header has no name for it */
    READING_COUNT = DB_WITHIN_TERM_ONCE + 1,
    DURABILITY_COUNT = DB_SYNCED + 1
};

struct db {
    rocksdb_t *rocks;
    rocksdb_cache_t *cache;
    rocksdb_column_family_handle_t *families[FAMILY_COUNT];
    rocksdb_readoptions_t *readings[READING_COUNT];
    rocksdb_readoptions_t *tables_only;
    rocksdb_writeoptions_t *writings[DURABILITY_COUNT];

    /* RocksDB 7.8 aborts if its write-ahead log is used after a write to it has failed. So it is
     * used by one at a time, and after a failure by none. */
    pthread_mutex_t wal_lock;
    _Atomic bool has_wal_failed;
    _Atomic uint64_t logged_writes;
    uint64_t synced_writes;
    uint64_t last_base; /* the number of that write */
    int answered_file;
};

struct db_batch {
    struct db *db;
    rocksdb_writebatch_t *rocks;
};

enum status db_outcome(char *text, struct error *error)
{
    if (text == NULL)
        return STATUS_OK;
    bool damaged = span_starts_with(span_text(text), span_text("Corruption"));
    error_describe(error, damaged ? STATUS_DAMAGED : STATUS_SYSTEM, "RocksDB: %s", text);
    rocksdb_free(text);
    return damaged ? STATUS_DAMAGED : STATUS_SYSTEM;
}

/* RocksDB counts what each thread does, key by key, until that thread tells it not to. */
static void stop_counting(void)
{
    rocksdb_set_perf_level(rocksdb_disable);
}

static struct db *db_new(void)
{
    struct db *db = memory_new(1, sizeof *db);
    pthread_mutex_init(&db->wal_lock, NULL);
    db->cache = rocksdb_cache_create_lru(budget_bytes(BUDGET_BLOCK_CACHE));
    db->answered_file = -1;
    for (int i = 0; i < READING_COUNT; i++)
        db->readings[i] = rocksdb_readoptions_create();
    rocksdb_readoptions_set_total_order_seek(db->readings[DB_IN_BULK], true);
    rocksdb_readoptions_set_fill_cache(db->readings[DB_IN_BULK], false);
    rocksdb_readoptions_set_prefix_same_as_start(db->readings[DB_WITHIN_TERM], true);
    rocksdb_readoptions_set_prefix_same_as_start(db->readings[DB_WITHIN_TERM_ONCE], true);
    rocksdb_readoptions_set_fill_cache(db->readings[DB_WITHIN_TERM_ONCE], false);
    db->tables_only = rocksdb_readoptions_create();
    rocksdb_readoptions_set_read_tier(db->tables_only, PERSISTED_TIER);
    for (int i = 0; i < DURABILITY_COUNT; i++) {
        db->writings[i] = rocksdb_writeoptions_create();
        rocksdb_writeoptions_set_sync(db->writings[i], i == DB_SYNCED);
        rocksdb_writeoptions_disable_WAL(db->writings[i], i == DB_IN_MEMORY);
    }
    return db;
}

static void set_data_path(rocksdb_options_t *options, const char *path)
{
    rocksdb_dbpath_t *tables = rocksdb_dbpath_create(path, UINT64_MAX);
    rocksdb_options_set_db_paths(options, (const rocksdb_dbpath_t *[]){tables}, 1);
    rocksdb_dbpath_destroy(tables);
    rocksdb_options_set_wal_dir(options, path);
}

enum status db_open_families(struct opening opening, struct db **result, struct error *error)
{
    char *fault = NULL;
    const char *path = opening.manifest_path;
    enum family only = opening.only;
    struct db *db = db_new();
    rocksdb_options_t *common = db_common_options(db->cache, &fault);
    rocksdb_options_set_paranoid_checks(common, opening.is_strict);
    set_data_path(common, opening.path);
    int count = 0;
    const char *names[FAMILY_COUNT];
    rocksdb_options_t *options[FAMILY_COUNT];
    for (enum family family = FAMILY_DEFAULT; family < FAMILY_COUNT; family++) {
        if (only != FAMILY_COUNT && family != only && family != FAMILY_DEFAULT)
            continue;
        names[count] = db_family_name(family);
        options[count++] = db_family_options(common, family, &fault);
    }

    const rocksdb_options_t *const *each = (const rocksdb_options_t *const *)options;
    if (fault == NULL && only == FAMILY_COUNT) {
        db->rocks =
            rocksdb_open_column_families(common, path, count, names, each, db->families, &fault);
    } else if (fault == NULL) {
        rocksdb_column_family_handle_t *handles[2] = {0};
        db->rocks = rocksdb_open_for_read_only_column_families(common, path, count, names, each,
                                                               handles, false, &fault);
        db->families[FAMILY_DEFAULT] = handles[0];
        db->families[only] = handles[1];
    }
    for (int i = 0; i < count; i++)
        rocksdb_options_destroy(options[i]);
    rocksdb_options_destroy(common);

    if (fault == NULL)
        *result = db;
    else
        db_close(db);
    return db_outcome(fault, error);
}

/* With ROCKSDB_LOGGER_ABORTS, each start leaves a draft of the options, whose log level has no
 * name. */
static enum status remove_drafts(const char *path, struct error *error)
{
    char **names;
    struct arena arena = {0};
    enum status status = file_list(path, &arena, &names, error);
    for (; status == STATUS_OK && *names != NULL; names++)
        if (fnmatch("OPTIONS-*.dbtmp", *names, 0) == 0)
            unlink(path_in(path, *names).text);
    arena_free(&arena);
    return status;
}

enum status db_open(const char *path, struct db **db, struct error *error)
{
    TRY(file_make_folder(path, error));
    TRY(remove_drafts(path, error));
    return db_open_families((struct opening){path, path, FAMILY_COUNT, true}, db, error);
}

void db_close(struct db *db)
{
    if (db == NULL)
        return;
    for (int i = 0; i < FAMILY_COUNT; i++)
        if (db->families[i] != NULL)
            rocksdb_column_family_handle_destroy(db->families[i]);
    if (db->rocks != NULL)
        rocksdb_close(db->rocks);
    rocksdb_cache_destroy(db->cache);
    for (int i = 0; i < READING_COUNT; i++)
        rocksdb_readoptions_destroy(db->readings[i]);
    rocksdb_readoptions_destroy(db->tables_only);
    for (int i = 0; i < DURABILITY_COUNT; i++)
        rocksdb_writeoptions_destroy(db->writings[i]);
    pthread_mutex_destroy(&db->wal_lock);
    free(db);
}

bool db_is_healthy(struct db *db)
{
    uint64_t errors;
    return rocksdb_property_int(db->rocks, "rocksdb.background-errors", &errors) == 0 &&
           errors == 0;
}

void db_finish(struct db *db)
{
    rocksdb_cancel_all_background_work(db->rocks, true);
}

void db_empty_cache(struct db *db)
{
    rocksdb_cache_set_capacity(db->cache, 0);
    rocksdb_cache_set_capacity(db->cache, budget_bytes(BUDGET_BLOCK_CACHE));
}

static uint64_t property(struct db *db, enum family family, const char *name)
{
    uint64_t value;
    return rocksdb_property_int_cf(db->rocks, db->families[family], name, &value) == 0 ? value : 0;
}

struct db_sizes db_measure(struct db *db)
{
    struct db_sizes sizes = {0};
    for (enum family family = FAMILY_DEFAULT; family < FAMILY_COUNT; family++) {
        sizes.memory_bytes += property(db, family, "rocksdb.cur-size-all-mem-tables");
        *(family == FAMILY_TERMS ? &sizes.tiered_bytes : &sizes.levelled_bytes) +=
            property(db, family, "rocksdb.live-sst-files-size");
    }
    return sizes;
}

struct db_batch *db_batch_new(struct db *db)
{
    struct db_batch *batch = memory_new(1, sizeof *batch);
    *batch = (struct db_batch){db, rocksdb_writebatch_create()};
    return batch;
}

void db_batch_free(struct db_batch *batch)
{
    rocksdb_writebatch_destroy(batch->rocks);
    free(batch);
}

static const char *chars(struct span span)
{
    return span.size > 0 ? (const char *)span.data : "";
}

void db_put(struct db_batch *batch, enum family family, struct span key, struct span value)
{
    rocksdb_writebatch_put_cf(batch->rocks, batch->db->families[family], chars(key), key.size,
                              chars(value), value.size);
}

void db_delete(struct db_batch *batch, enum family family, struct span key)
{
    rocksdb_writebatch_delete_cf(batch->rocks, batch->db->families[family], chars(key), key.size);
}

void db_delete_range(struct db_batch *batch, enum family family, struct span first, struct span end)
{
    rocksdb_writebatch_delete_range_cf(batch->rocks, batch->db->families[family], chars(first),
                                       first.size, chars(end), end.size);
}

size_t db_batch_bytes(const struct db_batch *batch)
{
    size_t size;
    rocksdb_writebatch_data(batch->rocks, &size);
    return size;
}

static enum status check_wal(const struct db *db, struct error *error)
{
    if (!db->has_wal_failed)
        return STATUS_OK;
    return error_set(error, STATUS_UNAVAILABLE,
                     "a write to disk failed, so the server takes no backups, snapshots or "
                     "changes to groups until it is restarted");
}

static enum status wal_outcome(struct db *db, char *text, struct error *error)
{
    db->has_wal_failed = text != NULL;
    return db_outcome(text, error);
}

/* In the write's own batch, so that it is lost with it or not at all. */
static void add_tally(struct db_batch *batch)
{
    struct db *db = batch->db;
    uint64_t one = htole64(1);
    rocksdb_writebatch_merge_cf(batch->rocks, db->families[FAMILY_SYNCS], COUNT_KEY,
                                strlen(COUNT_KEY), (const char *)&one, sizeof one);
    uint8_t place[8];
    uint8_t synced[8];
    big_endian_put(place, db->logged_writes - db->synced_writes);
    big_endian_put(synced, db->synced_writes);
    db_put(batch, FAMILY_SYNCS, span_of(place, sizeof place), span_of(synced, sizeof synced));
}

static enum status sync_up_to(struct db *db, uint64_t write, struct error *error)
{
    TRY(check_wal(db, error));
    if (db->synced_writes >= write)
        return STATUS_OK;
    char *fault = NULL;
    rocksdb_flush_wal(db->rocks, true, &fault);
    TRY(wal_outcome(db, fault, error));
    db->synced_writes = db->logged_writes;
    answered_note(db->answered_file, ANSWERED_WRITES, db->synced_writes);
    return STATUS_OK;
}

static enum status write_logged(struct db_batch *batch, enum db_durability durability,
                                struct error *error)
{
    char *fault = NULL;
    struct db *db = batch->db;
    bool is_sync_due = db->logged_writes - db->synced_writes >= DB_MOST_UNSYNCED_WRITES;
    TRY(sync_up_to(db, is_sync_due ? db->logged_writes : db->last_base, error));
    add_tally(batch);
    /* First, as others may see the write, and ask for its sync, before this returns. */
    db->logged_writes++;
    if (durability == DB_LOGGED_AS_BASE)
        db->last_base = db->logged_writes;
    rocksdb_write(db->rocks, db->writings[durability], batch->rocks, &fault);
    return wal_outcome(db, fault, error);
}

enum status db_write(struct db_batch *batch, enum db_durability durability, struct error *error)
{
    enum status status;
    struct db *db = batch->db;
    stop_counting();
    if (durability == DB_IN_MEMORY || durability == DB_SYNCED) {
        char *fault = NULL;
        rocksdb_write(db->rocks, db->writings[durability], batch->rocks, &fault);
        status = db_outcome(fault, error);
    } else {
        pthread_mutex_lock(&db->wal_lock);
        status = write_logged(batch, durability, error);
        pthread_mutex_unlock(&db->wal_lock);
    }
    rocksdb_writebatch_clear(batch->rocks);
    return status;
}

bool db_takes_logged_writes(const struct db *db)
{
    return !db->has_wal_failed;
}

/* Those who wait for one sync share the next. */
enum status db_sync(struct db *db, struct error *error)
{
    uint64_t needed = db->logged_writes;
    pthread_mutex_lock(&db->wal_lock);
    enum status status = sync_up_to(db, needed, error);
    pthread_mutex_unlock(&db->wal_lock);
    return status;
}

static enum status make_checkpoint(struct db *db, const char *path, struct error *error)
{
    TRY(check_wal(db, error));
    char *fault = NULL;
    rocksdb_checkpoint_t *checkpoint = rocksdb_checkpoint_object_create(db->rocks, &fault);
    if (fault == NULL) {
        rocksdb_checkpoint_create(checkpoint, path, 0, &fault);
        rocksdb_checkpoint_object_destroy(checkpoint);
    }
    return db_outcome(fault, error);
}

enum status db_checkpoint(struct db *db, const char *path, struct error *error)
{
    pthread_mutex_lock(&db->wal_lock);
    enum status status = make_checkpoint(db, path, error);
    pthread_mutex_unlock(&db->wal_lock);
    return status;
}

enum status db_count_writes(struct db *db, uint64_t *count, struct error *error)
{
    struct db_value value = {0};
    uint64_t stored = 0;
    enum status status = db_get(db, FAMILY_SYNCS, span_text(COUNT_KEY), &value, error);
    if (value.bytes.size == sizeof stored)
        memcpy(&stored, value.bytes.data, sizeof stored);
    *count = le64toh(stored);
    db_value_release(&value);
    return status;
}

enum status db_resume_tally(struct db *db, int answered_file, struct error *error)
{
    TRY(db_count_writes(db, &db->synced_writes, error));
    db->logged_writes = db->synced_writes;
    db->answered_file = answered_file;
    answered_note(answered_file, ANSWERED_WRITES, db->synced_writes);
    return STATUS_OK;
}

bool db_has_in_table(struct db *db, enum family family, struct span key)
{
    char *fault = NULL;
    rocksdb_pinnableslice_t *value = rocksdb_get_pinned_cf(
        db->rocks, db->tables_only, db->families[family], chars(key), key.size, &fault);
    bool has = value != NULL;
    rocksdb_pinnableslice_destroy(value);
    rocksdb_free(fault);
    return has;
}

enum status db_get(struct db *db, enum family family, struct span key, struct db_value *value,
                   struct error *error)
{
    db_value_release(value);
    char *fault = NULL;
    value->pin = rocksdb_get_pinned_cf(db->rocks, db->readings[DB_IN_ORDER], db->families[family],
                                       chars(key), key.size, &fault);
    if (value->pin != NULL)
        value->bytes.data =
            (const uint8_t *)rocksdb_pinnableslice_value(value->pin, &value->bytes.size);
    return db_outcome(fault, error);
}

void db_value_release(struct db_value *value)
{
    if (value->pin != NULL)
        rocksdb_pinnableslice_destroy(value->pin);
    *value = (struct db_value){0};
}

void db_iterator_open(struct db_iterator *iterator, struct db *db, enum family family,
                      enum db_reading reading)
{
    if (iterator->rocks != NULL)
        return;
    stop_counting();
    iterator->rocks =
        rocksdb_create_iterator_cf(db->rocks, db->readings[reading], db->families[family]);
}

void db_iterator_close(struct db_iterator *iterator)
{
    if (iterator->rocks != NULL)
        rocksdb_iter_destroy(iterator->rocks);
    *iterator = (struct db_iterator){0};
}

/* An iterator that meets damage just ends, so every end is checked for an error. */
static enum status arrive(struct db_iterator *iterator, struct error *error)
{
    char *fault = NULL;
    iterator->valid = rocksdb_iter_valid(iterator->rocks);
    if (iterator->valid) {
        iterator->key.data =
            (const uint8_t *)rocksdb_iter_key(iterator->rocks, &iterator->key.size);
        iterator->value.data =
            (const uint8_t *)rocksdb_iter_value(iterator->rocks, &iterator->value.size);
    } else {
        rocksdb_iter_get_error(iterator->rocks, &fault);
    }
    return db_outcome(fault, error);
}

enum status db_seek(struct db_iterator *iterator, struct span key, enum db_direction direction,
                    struct error *error)
{
    if (direction == DB_FORWARDS)
        rocksdb_iter_seek(iterator->rocks, chars(key), key.size);
    else
        rocksdb_iter_seek_for_prev(iterator->rocks, chars(key), key.size);
    return arrive(iterator, error);
}

enum status db_step(struct db_iterator *iterator, enum db_direction direction, struct error *error)
{
    if (direction == DB_FORWARDS)
        rocksdb_iter_next(iterator->rocks);
    else
        rocksdb_iter_prev(iterator->rocks);
    return arrive(iterator, error);
}
