#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "crypto/random.h"
#include "store/parts.h"
#include "store/read/checkpoint.h"

enum {
    SHOWN_ID_BYTES = 16
};

static enum status open_parts(struct store *store, struct error *error)
{
    TRY(random_start(error));
    TRY(file_make_folder(store->folder, error));
    TRY(file_lock_folder(store->folder, &store->folder_lock, error));
    TRY(log_open(store->folder, &store->log, error));
    store->writer = writer_start(store->log);
    return STATUS_OK;
}

enum status store_open(const char *folder, struct store **result, struct error *error)
{
    struct store *store = memory_new(1, sizeof *store);
    store->folder = memory_copy_text(folder);
    store->folder_lock = -1;
    enum status status = open_parts(store, error);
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
    if (store->log != NULL)
        log_close(store->log);
    if (store->folder_lock >= 0)
        close(store->folder_lock);
    free(store->folder);
    free(store);
}

bool store_is_healthy(struct store *store)
{
    return writer_is_healthy(store->writer);
}

void store_describe(struct store *store, struct arena *arena, Quipu__V1__InfoResponse *info)
{
    struct head head = log_head(store->log);
    info->store_id = arena_allocate(arena, 2 * SHOWN_ID_BYTES + 1);
    hash_hex(info->store_id, span_of(log_origin(store->log)->hash, SHOWN_ID_BYTES));
    info->format = LOG_FORMAT;
    info->head = head.position;
    info->checkpoint = arena_allocate(arena, CHECKPOINT_TEXT_BYTES);
    checkpoint_format(head.position, &head, info->checkpoint);
    info->events = head.events;
    info->streams = head.streams;
    info->disk_bytes = file_folder_bytes(store->folder);
    info->subscriptions = (uint32_t)watches_count(log_watches(store->log));
}
