#include "store/log/unpacked.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"

/* Enough for the windows of a few members. Records are mostly half the largest size. */
enum {
    KEPT_RECORDS = 96,
    LARGEST_KEPT_BYTES = 64 * 1024
};

struct kept {
    uint8_t hash[HASH_BYTES];
    struct buffer entries;
};

struct unpacked {
    pthread_mutex_t lock;
    size_t added;
    struct kept records[KEPT_RECORDS];
};

struct unpacked *unpacked_new(void)
{
    struct unpacked *unpacked = memory_new(1, sizeof *unpacked);
    pthread_mutex_init(&unpacked->lock, NULL);
    return unpacked;
}

void unpacked_free(struct unpacked *unpacked)
{
    for (size_t i = 0; i < KEPT_RECORDS; i++)
        buffer_free(&unpacked->records[i].entries);
    pthread_mutex_destroy(&unpacked->lock);
    free(unpacked);
}

static bool recall(struct unpacked *unpacked, const struct record *record, struct buffer *room)
{
    room->size = 0;
    pthread_mutex_lock(&unpacked->lock);
    for (size_t i = 0; i < KEPT_RECORDS && room->size == 0; i++)
        if (memcmp(unpacked->records[i].hash, record->head.hash, HASH_BYTES) == 0)
            buffer_add(room, buffer_span(&unpacked->records[i].entries));
    pthread_mutex_unlock(&unpacked->lock);
    return room->size > 0;
}

static void keep(struct unpacked *unpacked, const struct record *record, struct span entries)
{
    pthread_mutex_lock(&unpacked->lock);
    struct kept *oldest = &unpacked->records[unpacked->added++ % KEPT_RECORDS];
    memcpy(oldest->hash, record->head.hash, HASH_BYTES);
    buffer_free(&oldest->entries);
    buffer_add(&oldest->entries, entries);
    pthread_mutex_unlock(&unpacked->lock);
}

struct span unpacked_entries(struct unpacked *unpacked, const struct record *record,
                             struct buffer *room)
{
    if (!record_is_compressed(record))
        return record->body;
    if (recall(unpacked, record, room))
        return buffer_span(room);
    struct span entries = record_entries(record, room);
    if (entries.size <= LARGEST_KEPT_BYTES)
        keep(unpacked, record, entries);
    return entries;
}
