#include "store/privacy/memo.h"

/* Fewer boxes than this are quicker to open again than to mask the whole memo for. */
enum {
    WORTH_STORING = 8
};

void memo_open(struct memo *memo, struct stream_cache *cache, struct term stream,
               const struct slot *key)
{
    *memo = (struct memo){.cache = cache, .name = stream, .slot = key->number};
    for (size_t i = 0; i < sizeof key->id; i++)
        memo->name.bytes[i] ^= key->id[i];
    const struct stream_prefix *kept = stream_cache_get(cache, memo->name);
    if (kept != NULL) {
        secret_unmask(&key->key, kept->entries,
                      buffer_extend(&memo->plain, kept->entries.size - NONCE_BYTES));
        memo->last_position = kept->record;
    }
    stream_cache_release(kept);
}

bool memo_find(struct memo *memo, uint64_t position, struct span *plain)
{
    struct span rest = span_from(buffer_span(&memo->plain), memo->read_bytes);
    uint64_t found = 0;
    while (found < position && wire_read_varint(&rest, &found) && found <= position &&
           wire_read_bytes(&rest, plain))
        memo->read_bytes = memo->plain.size - rest.size;
    return found == position;
}

void memo_add(struct memo *memo, uint64_t position, struct span plain)
{
    if (position <= memo->last_position || memo->plain.size + plain.size > STREAM_PREFIX_MAX_BYTES)
        return;
    wire_add_varint(&memo->plain, position);
    wire_add_bytes(&memo->plain, plain);
    memo->read_bytes = memo->plain.size;
    memo->last_position = position;
    memo->added_count++;
}

void memo_close(struct memo *memo, const struct slot *key)
{
    if (key != NULL && memo->added_count >= WORTH_STORING) {
        struct buffer masked = {0};
        secret_mask(&key->key, buffer_span(&memo->plain),
                    buffer_extend(&masked, memo->plain.size + NONCE_BYTES));
        stream_cache_put(memo->cache, memo->name, (struct span){0}, buffer_span(&masked),
                         memo->last_position);
        buffer_free(&masked);
    }
    buffer_free(&memo->plain);
}
