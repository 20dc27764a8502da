#include "store/log/space.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/instant.h"
#include "base/memory.h"
#include "base/report.h"

enum {
    /* A journal segment, and what RocksDB reserves for a write-ahead log and a table. */
    FIXED_BYTES = 128 * 1024 * 1024,
    /* Two compactions of levels at a time, each of which rewrites up to `max_compaction_bytes`. */
    COMPACTION_BYTES = 1024 * 1024 * 1024,
    LOOK_EVERY_BYTES = 4 * 1024 * 1024,
    LOOK_EVERY_MS = 100
};

struct space {
    const char *folder;
    struct log *log;
    uint64_t floor_bytes;

    pthread_mutex_t lock; /* for a look */
    _Atomic int64_t next_look_ms;
    _Atomic size_t bytes_since_look;
    atomic_bool is_low;
};

const struct error DISK_FULL = {
    .status = STATUS_DISK_FULL,
    .message = "the server's disk is nearly full; nothing was stored, try again once it has room",
};

struct space *space_new(const char *folder, struct log *log, uint64_t floor_bytes)
{
    struct space *space = memory_new(1, sizeof *space);
    space->folder = folder;
    space->log = log;
    space->floor_bytes = floor_bytes;
    pthread_mutex_init(&space->lock, NULL);
    space_admits(space, 0);
    return space;
}

void space_free(struct space *space)
{
    pthread_mutex_destroy(&space->lock);
    free(space);
}

uint64_t space_floor_bytes(struct space *space)
{
    if (space->floor_bytes > 0)
        return space->floor_bytes;
    struct db_sizes sizes = db_measure(log_db(space->log));
    uint64_t unflushed = sizes.memory_bytes + recent_bytes(log_indexes(space->log).recent);
    return FIXED_BYTES + unflushed + sizes.tiered_bytes +
           smaller(unflushed + sizes.levelled_bytes, COMPACTION_BYTES);
}

static void look(struct space *space)
{
    space->bytes_since_look = 0;
    space->next_look_ms = monotonic_ms() + LOOK_EVERY_MS;
    uint64_t free_bytes;
    struct error ignored;
    if (file_free_bytes(space->folder, &free_bytes, &ignored) != STATUS_OK)
        return;
    uint64_t floor_bytes = space_floor_bytes(space);
    bool is_low = free_bytes < floor_bytes;
    if (atomic_exchange(&space->is_low, is_low) != is_low)
        report(is_low ? REPORT_ERROR : REPORT_INFO,
               "appends %s: the disk has %" PRIu64 " MiB free, and the floor is %" PRIu64 " MiB",
               is_low ? "are refused" : "resume", free_bytes >> 20, floor_bytes >> 20);
}

bool space_admits(struct space *space, size_t bytes)
{
    size_t unseen = atomic_fetch_add(&space->bytes_since_look, bytes) + bytes;
    bool is_due = unseen >= LOOK_EVERY_BYTES || monotonic_ms() >= space->next_look_ms;
    if (is_due && pthread_mutex_trylock(&space->lock) == 0) {
        look(space);
        pthread_mutex_unlock(&space->lock);
    }
    return !space->is_low;
}

bool space_is_still_low(struct space *space)
{
    return space->is_low && !space_admits(space, 0);
}
