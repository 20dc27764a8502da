#include "store/privacy/unseal.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/privacy/opener.h"

struct unsealer {
    struct keys *keys;
    unsigned loan;
    struct audience audience;
    struct slot key; /* the last one used */
    struct opener opener;

    struct opened opened;
    struct buffer parts;
    struct buffer holes;
    struct buffer plain; /* the values of the entry at hand */
    struct buffer data;
};

struct unsealer *unsealer_new(struct log *log, struct keys *keys, struct audience audience)
{
    struct unsealer *unsealer = memory_new(1, sizeof *unsealer);
    unsealer->opener.log = log;
    unsealer->keys = keys;
    unsealer->loan = keys_borrow(keys);
    unsealer->audience = audience;
    return unsealer;
}

void unsealer_expect_stream(struct unsealer *unsealer, struct stream_cache *cache,
                            struct term stream)
{
    unsealer->opener.cache = cache;
    unsealer->opener.stream = stream;
}

void unsealer_free(struct unsealer *unsealer)
{
    opener_close(&unsealer->opener, &unsealer->key);
    secret_wipe(&unsealer->key, sizeof unsealer->key);
    keys_give_back(unsealer->keys, unsealer->loan);
    buffer_free(&unsealer->parts);
    buffer_free(&unsealer->holes);
    buffer_free(&unsealer->plain);
    buffer_free(&unsealer->data);
    free(unsealer);
}

static enum status decide_fate(struct unsealer *unsealer, const struct entry *entry,
                               const struct sealed_part *part, enum fate *fate, struct error *error)
{
    *fate = FATE_ERASED;
    if (part->box.size == 0)
        return STATUS_OK;
    if (unsealer->audience.withhold && !span_equals(part->subject, unsealer->audience.except)) {
        *fate = keys_is_erased(unsealer->keys, part->slot) ? FATE_ERASED : FATE_WITHHELD;
        return STATUS_OK;
    }
    if (unsealer->key.number != part->slot)
        TRY(keys_get(unsealer->keys, part->slot, part->subject, &unsealer->key, error));
    if (!span_equals(slot_subject(&unsealer->key), part->subject))
        return sealed_damaged(entry, error);
    if (unsealer->key.state == SLOT_LIVE)
        *fate = FATE_SHOWN;
    return STATUS_OK;
}

/* With the key at hand. `*plain` lasts until the next entry. */
static enum status get_values(struct unsealer *unsealer, const struct entry *entry,
                              const struct sealed_part *part, struct span *plain,
                              struct error *error)
{
    TRY(opener_open(&unsealer->opener, &unsealer->key, entry, part, plain, error));
    size_t start = unsealer->plain.size;
    buffer_add(&unsealer->plain, *plain);
    *plain = span_from(buffer_span(&unsealer->plain), start);
    return STATUS_OK;
}

static enum status open_part(struct unsealer *unsealer, const struct entry *entry,
                             const struct sealed_part *part, struct error *error)
{
    struct hole hole = {.part = BUFFER_COUNT(&unsealer->parts, struct opened_part)};
    TRY(decide_fate(unsealer, entry, part, &hole.fate, error));
    *BUFFER_PUSH(&unsealer->parts, struct opened_part) =
        (struct opened_part){hole.fate, part->subject, part->marks};

    struct span plain = {0};
    if (hole.fate == FATE_SHOWN)
        TRY(get_values(unsealer, entry, part, &plain, error));
    uint64_t count = 0;
    for (struct span holes = part->holes; holes.size > 0; count++) {
        uint64_t number;
        if (!wire_read_varint(&holes, &number))
            return sealed_damaged(entry, error);
        hole.kind = (enum hole_kind)(number & ((1 << HOLE_KIND_BITS) - 1));
        hole.place = number >> HOLE_KIND_BITS;
        hole.value = hole.kind == HOLE_VALUE ? JSON_NULL_TEXT : (struct span){0};
        if (hole.kind > HOLE_METADATA ||
            (hole.fate == FATE_SHOWN && !wire_read_bytes(&plain, &hole.value)))
            return sealed_damaged(entry, error);
        *BUFFER_PUSH(&unsealer->holes, struct hole) = hole;
    }
    return count == part->value_count ? STATUS_OK : sealed_damaged(entry, error);
}

static int compare_holes(const void *left, const void *right)
{
    const struct hole *one = left;
    const struct hole *other = right;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    return (one->place > other->place) - (one->place < other->place);
}

static enum status fill_payload(struct unsealer *unsealer, const struct entry *entry,
                                struct hole *holes, size_t count, struct error *error)
{
    struct buffer *data = &unsealer->data;
    data->size = 0;
    /* All the room at once, so that the values' spans stay where they are. */
    buffer_reserve(data, entry->data.size + unsealer->plain.size);
    size_t copied = 0;
    for (struct hole *hole = holes; hole < holes + count && hole->kind != HOLE_METADATA; hole++) {
        struct span stored = hole->kind == HOLE_VALUE ? JSON_NULL_TEXT : (struct span){0};
        if (hole->place < copied || hole->place > entry->data.size ||
            !span_starts_with(span_from(entry->data, hole->place), stored))
            return sealed_damaged(entry, error);
        buffer_add(data, span_of(span_from(entry->data, copied).data, hole->place - copied));
        buffer_add(data, hole->value);
        hole->value.data = data->data + data->size - hole->value.size;
        copied = hole->place + stored.size;
    }
    buffer_add(data, span_from(entry->data, copied));
    return STATUS_OK;
}

FLATTENED enum status unsealer_open(struct unsealer *unsealer, const struct entry *entry,
                                    const struct opened **opened, struct error *error)
{
    unsealer->parts.size = unsealer->holes.size = unsealer->plain.size = 0;
    /* A guest has one part, so no values move once a hole points to them. */
    buffer_reserve(&unsealer->plain, entry->sealed.size);
    for (struct span sealed = entry->sealed; sealed.size > 0;) {
        struct sealed_part part;
        if (!sealed_next(&sealed, &part))
            return sealed_damaged(entry, error);
        TRY(open_part(unsealer, entry, &part, error));
    }

    size_t part_count = BUFFER_COUNT(&unsealer->parts, struct opened_part);
    struct hole *holes = BUFFER_ITEMS(&unsealer->holes, struct hole);
    size_t hole_count = BUFFER_COUNT(&unsealer->holes, struct hole);
    if (hole_count == 0)
        return sealed_damaged(entry, error);
    if (part_count > 1)
        qsort(holes, hole_count, sizeof *holes, compare_holes);
    TRY(fill_payload(unsealer, entry, holes, hole_count, error));
    unsealer->opened = (struct opened){buffer_span(&unsealer->data),
                                       BUFFER_ITEMS(&unsealer->parts, struct opened_part),
                                       part_count, holes, hole_count};
    *opened = &unsealer->opened;
    return STATUS_OK;
}
