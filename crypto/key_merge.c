#include "crypto/key_merge.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    CHUNK_SLOTS = 256
};

struct chunk {
    uint8_t from[CHUNK_SLOTS][KEY_SLOT_BYTES];
    uint8_t to[CHUNK_SLOTS][KEY_SLOT_BYTES];
    struct slot offered;
    struct slot present;
};

static bool is_blank(const struct slot *slot)
{
    return slot->state == SLOT_UNUSED || slot->state == SLOT_DAMAGED;
}

static bool differ(const struct slot *one, const struct slot *other)
{
    if (!span_equals(slot_subject(one), slot_subject(other)))
        return true;
    return one->state == SLOT_LIVE && other->state == SLOT_LIVE &&
           memcmp(one->id, other->id, KEY_ID_BYTES) != 0;
}

static enum status merge_chunk(struct key_merge *merge, struct chunk *chunk, uint32_t first,
                               uint32_t count, struct error *error)
{
    const struct slot *offered = &chunk->offered;
    const struct slot *present = &chunk->present;
    TRY(key_file_read_stored(merge->from, first, count, chunk->from[0], error));
    TRY(key_file_read_stored(merge->to, first, count, chunk->to[0], error));
    bool is_changed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (chunk->to[i][0] != SLOT_UNUSED &&
            memcmp(chunk->from[i], chunk->to[i], KEY_SLOT_BYTES) == 0)
            continue;
        key_file_decode(merge->from, first + i, chunk->from[i], &chunk->offered);
        key_file_decode(merge->to, first + i, chunk->to[i], &chunk->present);
        if (is_blank(offered)) {
            merge->lost = is_blank(present) ? first + i : merge->lost;
        } else if (!is_blank(present) && differ(offered, present)) {
            return error_set(error, STATUS_INVALID,
                             "another copy of this store has put other keys there (slot %u)",
                             first + i);
        } else if (is_blank(present) ||
                   (offered->state == SLOT_ERASED && present->state == SLOT_LIVE)) {
            memcpy(chunk->to[i], chunk->from[i], KEY_SLOT_BYTES);
            is_changed = true;
        }
    }
    if (!is_changed || merge->is_trial)
        return STATUS_OK;
    return key_file_write_stored(merge->to, first, count, chunk->to[0], error);
}

enum status key_merge(struct key_merge *merge, uint64_t after, uint64_t last, struct error *error)
{
    enum status status = STATUS_OK;
    struct chunk *chunk = memory_new(1, sizeof *chunk);
    for (; after < last && status == STATUS_OK; after += CHUNK_SLOTS)
        status = merge_chunk(merge, chunk, (uint32_t)after + 1,
                             (uint32_t)smaller(CHUNK_SLOTS, last - after), error);
    secret_wipe(chunk, sizeof *chunk);
    free(chunk);
    return status;
}
