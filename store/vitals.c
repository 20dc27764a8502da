#include "store/vitals.h"

#include "base/file.h"
#include "store/log/log.h"
#include "store/parts.h"

static enum status measure_lag(struct log *log, uint64_t position, struct vitals *vitals,
                               struct error *error)
{
    uint64_t head = log_head(log).position;
    if (position >= head)
        return STATUS_OK;
    vitals->lag_events = head - position;

    struct record record;
    struct db_iterator iterator = {0};
    db_iterator_open(&iterator, log_db(log), FAMILY_LOG, DB_IN_ORDER);
    enum status status = log_seek(&iterator, position + 1, &record, error);
    struct entry entry = {0};
    struct buffer room = {0};
    struct span entries = status == STATUS_OK ? record_entries(&record, &room) : (struct span){0};
    while (status == STATUS_OK && entry.position <= position)
        if (!entry_read(&entries, &entry))
            status = record_damaged(position + 1, error);
    if (status == STATUS_OK) {
        int64_t age = instant_now().seconds - entry_recorded_at(&entry).seconds;
        vitals->lag_seconds = age > 0 ? (uint64_t)age : 0;
    }
    buffer_free(&room);
    db_iterator_close(&iterator);
    return status;
}

enum status store_vitals(struct store *store, struct vitals *vitals, struct error *error)
{
    struct followers followers = watches_followers(log_watches(store->log));
    *vitals = (struct vitals){.subscriptions = followers.count,
                              .floor_bytes = space_floor_bytes(store->space),
                              .last_backup_seconds = (uint64_t)store->vault.last_backup_seconds};
    TRY(file_free_bytes(store->folder, &vitals->free_disk_bytes, error));
    return measure_lag(store->log, followers.lowest_position, vitals, error);
}
