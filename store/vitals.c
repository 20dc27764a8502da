#include "store/vitals.h"

#include <sys/statvfs.h>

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
    while (status == STATUS_OK && entry.position <= position)
        if (!entry_read(&record.entries, &entry))
            status = record_damaged(position + 1, error);
    if (status == STATUS_OK) {
        int64_t age = instant_now().seconds - entry_recorded_at(&entry).seconds;
        vitals->lag_seconds = age > 0 ? (uint64_t)age : 0;
    }
    db_iterator_close(&iterator);
    return status;
}

enum status store_vitals(struct store *store, struct vitals *vitals, struct error *error)
{
    struct statvfs disk;
    if (statvfs(store->folder, &disk) != 0)
        return error_system(error, "cannot see the free space of %s", store->folder);
    struct followers followers = watches_followers(log_watches(store->log));
    *vitals = (struct vitals){.subscriptions = followers.count,
                              .free_disk_bytes = disk.f_bavail * disk.f_frsize};
    return measure_lag(store->log, followers.lowest_position, vitals, error);
}
