#include "store/log/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/wire.h"
#include "crypto/random.h"
#include "store/log/answered.h"
#include "store/log/journal.h"

enum {
    IDENTITY_BYTES = 8 + HASH_BYTES + sizeof(struct term_key)
};

struct log {
    struct db *db;
    struct recent *recent;
    struct head origin;
    struct term_key term_key;
    struct watches *watches;
    struct stream_cache *stream_cache;
    struct unpacked *unpacked;

    pthread_mutex_t head_lock;
    pthread_cond_t head_moved;
    struct head head;
    uint64_t promised_position;

    /* For the threads that commit. */
    int answered_file;
    struct journal *journal;
    struct indexer *indexer;
    struct db_batch *batch;
};

enum status log_read_origin(struct span identity, struct head *origin, struct error *error)
{
    uint64_t format = identity.size >= 8 ? big_endian_get(identity.data) : 0;
    if (format != 0 && format != LOG_FORMAT)
        return error_set(error, STATUS_SYSTEM,
                         "the store has disk format %" PRIu64
                         ", and this quipud reads format %d: run the quipud that wrote it",
                         format, LOG_FORMAT);
    if (format == 0 || identity.size != IDENTITY_BYTES)
        return error_set(error, STATUS_DAMAGED, "the store's identity is missing or damaged");
    *origin = (struct head){.clock = INSTANT_MIN};
    memcpy(origin->hash, identity.data + 8, HASH_BYTES);
    return STATUS_OK;
}

static enum status read_identity(struct log *log, struct span identity, struct error *error)
{
    TRY(log_read_origin(identity, &log->origin, error));
    memcpy(&log->term_key, identity.data + 8 + HASH_BYTES, sizeof log->term_key);
    log->head = log->origin;
    return STATUS_OK;
}

static enum status make_identity(struct log *log, struct error *error)
{
    uint8_t key[8];
    uint8_t identity[IDENTITY_BYTES];
    random_fill(identity, sizeof identity);
    big_endian_put(identity, LOG_FORMAT);
    db_put(log->batch, FAMILY_LOG, record_key(key, 0), span_of(identity, sizeof identity));
    TRY(db_write(log->batch, DB_SYNCED, error));
    return read_identity(log, span_of(identity, sizeof identity), error);
}

/* Reads the identity and the head from `db`, unless its log is empty. */
static enum status read_ends(struct log *log, struct db *db, bool *is_empty, struct error *error)
{
    uint8_t key[8];
    struct record record;
    struct db_value identity = {0};
    struct db_iterator last = {0};
    db_iterator_open(&last, db, FAMILY_LOG, DB_IN_BULK);
    enum status status = db_seek(&last, record_key(key, UINT64_MAX), DB_BACKWARDS, error);
    *is_empty = !last.valid;
    if (status != STATUS_OK || *is_empty)
        goto done;
    status = db_get(db, FAMILY_LOG, record_key(key, 0), &identity, error);
    if (status == STATUS_OK)
        status = read_identity(log, identity.bytes, error);
    if (status != STATUS_OK || span_equals(last.key, record_key(key, 0)))
        goto done;
    if (record_read(last.value, &record) &&
        span_equals(last.key, record_key(key, record.head.position)))
        log->head = record.head;
    else
        status = error_set(error, STATUS_DAMAGED, "the last record of the log is damaged");
done:
    db_value_release(&identity);
    db_iterator_close(&last);
    return status;
}

static enum status check_reaches(const struct log *log, uint64_t answered, struct error *error)
{
    if (log->head.position >= answered)
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED,
                     "the store is damaged: its log ends at position %" PRIu64
                     ", but appends up to %" PRIu64 " were answered",
                     log->head.position, answered);
}

/* Opening for writing would delete what a damaged database no longer refers to. */
static enum status inspect(struct log *log, const char *path,
                           const uint64_t answered[ANSWERED_MARK_COUNT], struct error *error)
{
    struct db *db;
    bool is_empty = true;
    TRY(db_open_log_only(path, &db, error));
    bool has_failed = db != NULL && read_ends(log, db, &is_empty, error);
    db_close(db);
    if (has_failed)
        return error->status;
    if (is_empty && !journal_is_empty(log->journal))
        return error_set(error, STATUS_DAMAGED, "the store is damaged: %s has no log", path);
    TRY(journal_replay(log->journal, &log->head, NULL, NULL, error));
    TRY(check_reaches(log, answered[ANSWERED_POSITION], error));
    return db_check_tally(path, answered[ANSWERED_WRITES], error);
}

/* Follows the indexing of some records that end at `position`. */
static enum status write_batch(struct log *log, uint64_t position, size_t record_bytes,
                               struct error *error)
{
    indexer_written(log->indexer);
    recent_pass_on(log->recent, position, record_bytes, log->batch);
    TRY(db_write(log->batch, DB_IN_MEMORY, error));
    recent_written(log->recent, position);
    return STATUS_OK;
}

static void put_record(struct log *log, const struct record *record)
{
    uint8_t key[8];
    db_put(log->batch, FAMILY_LOG, record_key(key, record->head.position), record->bytes);
}

/* Indexes the records after `position`. */
static enum status catch_up(struct log *log, uint64_t position, struct error *error)
{
    struct record record;
    TRY(log_head_at(log, position, &record.head, error));
    enum status status = STATUS_OK;
    struct db_iterator iterator = {0};
    db_iterator_open(&iterator, log->db, FAMILY_LOG, DB_IN_BULK);
    while (status == STATUS_OK && record.head.position < log->head.position) {
        struct head previous = record.head;
        status = log_seek(&iterator, previous.position + 1, &record, error);
        if (status == STATUS_OK && !record_follows(&record, &previous))
            status = record_damaged(previous.position + 1, error);
        if (status == STATUS_OK)
            status = indexer_apply(log->indexer, &record, NULL, error);
        if (status == STATUS_OK)
            status = write_batch(log, record.head.position, record.bytes.size, error);
    }
    db_iterator_close(&iterator);
    return status;
}

static enum status take_from_journal(void *context, const struct record *record,
                                     struct error *error)
{
    struct log *log = context;
    put_record(log, record);
    TRY(indexer_apply(log->indexer, record, NULL, error));
    return write_batch(log, record->head.position, record->bytes.size, error);
}

/* Names are listed in order, which only RocksDB can do. */
static void put_index_key(void *context, enum family family, struct span key, struct span value)
{
    struct log *log = context;
    if (family == FAMILY_NAMES)
        db_put(log->batch, family, key, value);
    else
        recent_put(log->recent, family, key, value);
}

static enum status load(struct log *log, const char *path, struct error *error)
{
    TRY(db_open(path, &log->db, error));
    log->batch = db_batch_new(log->db);
    uint64_t indexed;
    bool is_empty;
    TRY(index_read_reach(log->db, &indexed, error));
    TRY(read_ends(log, log->db, &is_empty, error));
    if (is_empty)
        TRY(make_identity(log, error));
    if (indexed > log->head.position)
        return record_damaged(log->head.position + 1, error);
    if (indexed == 0)
        index_mark_empty(log->batch);
    log->recent = recent_new(indexed);
    log->indexer = indexer_new(log_indexes(log), &log->term_key, put_index_key, log);
    TRY(catch_up(log, indexed, error));
    TRY(journal_replay(log->journal, &log->head, take_from_journal, log, error));
    return write_batch(log, log->head.position, 0, error);
}

static void unload(struct log *log)
{
    if (log->indexer != NULL) {
        indexer_free(log->indexer);
        recent_free(log->recent);
    }
    if (log->db != NULL)
        db_batch_free(log->batch);
    db_close(log->db);
    log->indexer = NULL;
    log->db = NULL;
}

static enum status recover(struct log *log, const char *folder, const char *path,
                           struct error *error)
{
    uint64_t answered[ANSWERED_MARK_COUNT];
    TRY(journal_open(folder, &log->journal, error));
    TRY(answered_open(folder, &log->answered_file, answered, error));
    TRY(inspect(log, path, answered, error));
    TRY(db_mend(path, error));
    TRY(load(log, path, error));
    /* Otherwise every crash would leave one more segment. RocksDB's C API flushes all families
     * together only when it stops. */
    if (!journal_is_empty(log->journal)) {
        log_finish(log);
        unload(log);
        TRY(load(log, path, error));
    }

    TRY(check_reaches(log, answered[ANSWERED_POSITION], error));
    if (answered[ANSWERED_POSITION] == 0 && log->head.position > 0)
        report(REPORT_WARNING, "the file \"answered\" is missing or damaged, so the log's end "
                               "cannot be checked at this start");
    answered_note(log->answered_file, ANSWERED_POSITION, log->head.position);
    return db_resume_tally(log->db, log->answered_file, error);
}

enum status log_open(const char *folder, struct log **result, struct error *error)
{
    struct log *log = memory_new(1, sizeof *log);
    pthread_mutex_init(&log->head_lock, NULL);
    pthread_cond_init(&log->head_moved, NULL);
    log->answered_file = -1;
    log->watches = watches_new();
    log->stream_cache = stream_cache_new(budget_bytes(BUDGET_STREAM_CACHE));
    log->unpacked = unpacked_new();

    char *path = file_path(folder, "db");
    enum status status = recover(log, folder, path, error);
    free(path);

    if (status == STATUS_OK)
        *result = log;
    else
        log_close(log);
    return status;
}

void log_close(struct log *log)
{
    unload(log);
    journal_close(log->journal);
    if (log->answered_file >= 0)
        close(log->answered_file);
    watches_free(log->watches);
    stream_cache_free(log->stream_cache);
    unpacked_free(log->unpacked);
    pthread_cond_destroy(&log->head_moved);
    pthread_mutex_destroy(&log->head_lock);
    free(log);
}

struct db *log_db(const struct log *log)
{
    return log->db;
}

struct indexes log_indexes(const struct log *log)
{
    return (struct indexes){log->db, log->recent};
}

const struct term_key *log_term_key(const struct log *log)
{
    return &log->term_key;
}

struct watches *log_watches(const struct log *log)
{
    return log->watches;
}

struct stream_cache *log_stream_cache(const struct log *log)
{
    return log->stream_cache;
}

struct unpacked *log_unpacked(const struct log *log)
{
    return log->unpacked;
}

const struct head *log_origin(const struct log *log)
{
    return &log->origin;
}

struct head log_head(struct log *log)
{
    pthread_mutex_lock(&log->head_lock);
    for (uint64_t promised = log->promised_position; log->head.position < promised;)
        pthread_cond_wait(&log->head_moved, &log->head_lock);
    struct head head = log->head;
    pthread_mutex_unlock(&log->head_lock);
    return head;
}

bool log_head_is_ready(struct log *log)
{
    pthread_mutex_lock(&log->head_lock);
    bool is_ready = log->head.position >= log->promised_position;
    pthread_mutex_unlock(&log->head_lock);
    return is_ready;
}

enum status log_head_at(struct log *log, uint64_t position, struct head *head, struct error *error)
{
    *head = position == 0 ? log->origin : log_head(log);
    if (head->position == position)
        return STATUS_OK;
    struct record record;
    struct db_iterator iterator = {0};
    db_iterator_open(&iterator, log->db, FAMILY_LOG, DB_IN_ORDER);
    enum status status = log_seek(&iterator, position, &record, error);
    if (status == STATUS_OK)
        *head = record.head;
    db_iterator_close(&iterator);
    return status;
}

enum status log_beyond_head(const char *field, uint64_t position, uint64_t head,
                            struct error *error)
{
    error_describe(error, STATUS_BEYOND_HEAD,
                   "position %" PRIu64 " lies beyond the head, which is %" PRIu64, position, head);
    error->position = head;
    return error_within(error, "%s", field);
}

enum status log_get(struct log *log, uint64_t last_position, struct db_value *value,
                    struct record *record, struct error *error)
{
    uint8_t key[8];
    TRY(db_get(log->db, FAMILY_LOG, record_key(key, last_position), value, error));
    if (!record_read(value->bytes, record) || record->head.position != last_position)
        return record_damaged(last_position, error);
    return STATUS_OK;
}

enum status log_seek(struct db_iterator *iterator, uint64_t position, struct record *record,
                     struct error *error)
{
    uint8_t key[8];
    bool on_record = iterator->valid && record_read(iterator->value, record);
    if (on_record && position == record->head.position + 1)
        TRY(db_step(iterator, DB_FORWARDS, error));
    else if (on_record && position == record->first_position - 1)
        TRY(db_step(iterator, DB_BACKWARDS, error));
    else
        TRY(db_seek(iterator, record_key(key, position), DB_FORWARDS, error));

    if (!iterator->valid || !record_read(iterator->value, record) ||
        position < record->first_position || position > record->head.position)
        return record_damaged(position, error);
    return STATUS_OK;
}

void log_begin(struct log *log, const struct records *records, struct commit *commit)
{
    commit->has_records = records->bytes.size > 0;
    commit->head = records->head;
    commit->touched.size = 0;
    if (commit->has_records)
        journal_add(log->journal, records);
}

enum status log_apply(struct log *log, const struct records *records, struct commit *commit,
                      struct error *error)
{
    struct record record;
    for (struct span bytes = buffer_span(&records->bytes); records_next(&bytes, &record);)
        put_record(log, &record);
    for (struct span plain = buffer_span(&records->plain); records_next(&plain, &record);)
        TRY(indexer_apply(log->indexer, &record, &commit->touched, error));
    return commit->has_records ? write_batch(log, commit->head.position, records->bytes.size, error)
                               : STATUS_OK;
}

/* Drops the journal up to the record that ends at `position`, if RocksDB has that on disk. */
static bool trim_journal(struct log *log, uint64_t position)
{
    uint8_t key[8];
    struct error error;
    if (position == 0 || !db_has_in_table(log->db, FAMILY_LOG, record_key(key, position)))
        return false;
    if (journal_drop(log->journal, position, &error) == STATUS_OK)
        return true;
    report(REPORT_WARNING, "%s", error.message);
    return false;
}

enum status log_sync(struct log *log, const struct commit *commit, struct error *error)
{
    if (!commit->has_records)
        return STATUS_OK;
    bool has_grown;
    TRY(journal_sync(log->journal, commit->head.position, &has_grown, error));
    answered_note(log->answered_file, ANSWERED_POSITION, commit->head.position);
    while (has_grown && trim_journal(log, journal_oldest_end(log->journal)))
        continue;
    return STATUS_OK;
}

void log_promise(struct log *log, const struct commit *commit)
{
    pthread_mutex_lock(&log->head_lock);
    log->promised_position = commit->head.position;
    pthread_mutex_unlock(&log->head_lock);
}

void log_publish(struct log *log, struct commit *commit)
{
    if (!commit->has_records)
        return;
    commit->has_records = false;
    const struct term *terms = BUFFER_ITEMS(&commit->touched, struct term);
    size_t count = BUFFER_COUNT(&commit->touched, struct term);
    stream_cache_forget_ends(log->stream_cache, terms, count, commit->head.position);
    pthread_mutex_lock(&log->head_lock);
    log->head = commit->head;
    pthread_mutex_unlock(&log->head_lock);
    pthread_cond_broadcast(&log->head_moved);
    watches_notify(log->watches, terms, count);
}

void log_finish(struct log *log)
{
    /* After a failure, the next start indexes those records again. */
    struct error ignored;
    while (recent_hurry(log->recent, log->head.position) &&
           write_batch(log, log->head.position, 0, &ignored) == STATUS_OK)
        continue;
    db_finish(log->db);
    trim_journal(log, log->head.position);
}
