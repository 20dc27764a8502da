#include "store/privacy/opener.h"

static bool decrypt(struct opener *opener, const struct slot *key, struct span stream,
                    const struct sealed_part *part, struct span *plain)
{
    uint8_t *room = buffer_reserve(&opener->plain, part->box.size);
    *plain = span_of(room, less_or_none(part->box.size, BOX_OVERHEAD_BYTES));
    return secret_open(&key->key, box_context(&opener->context, key, stream, part->front),
                       part->box, room);
}

static bool recall_or_decrypt(struct opener *opener, const struct slot *key,
                              const struct entry *entry, const struct sealed_part *part,
                              struct span *plain)
{
    struct memo *memo = &opener->memo;
    if (opener->cache != NULL && memo->slot == 0)
        memo_open(memo, opener->cache, opener->stream, key);
    if (key->number == memo->slot && memo_find(memo, entry->position, plain))
        return true;
    if (!decrypt(opener, key, entry->stream, part, plain))
        return false;
    if (key->number == memo->slot)
        memo_add(memo, entry->position, *plain);
    return true;
}

/* Cuts `*plain` down to the host's own values, and keeps the rest for its guests. */
static bool split_box(struct opener *opener, const struct slot *key, const struct entry *host,
                      const struct sealed_part *part, struct span *plain)
{
    struct span rest = *plain;
    struct span value;
    for (uint64_t i = 0; i < part->value_count; i++)
        if (!wire_read_bytes(&rest, &value))
            return false;
    plain->size -= rest.size;
    if (rest.size > 0 && rest.data[0] != 0) {
        opener->host = host->position;
        opener->guests = opener->next_guests = rest;
        box_context(&opener->guest_context, key, host->stream, part->marks);
    }
    return true;
}

static enum status fetch_entry(struct opener *opener, uint64_t position, struct entry *entry,
                               struct error *error)
{
    struct record *record = &opener->record;
    if (position < record->first_position || position > record->head.position) {
        db_iterator_open(&opener->records, log_db(opener->log), FAMILY_LOG, DB_IN_ORDER);
        enum status status = log_seek(&opener->records, position, record, error);
        if (status != STATUS_OK) {
            *record = (struct record){0};
            return status;
        }
        opener->entries = record_entries(record, &opener->room);
    }
    struct span entries = opener->entries;
    for (uint64_t at = record->first_position; at < position && entry_skip(&entries, entry);)
        at++;
    return entry_read(&entries, entry) && entry->position == position
               ? STATUS_OK
               : record_damaged(position, error);
}

static enum status open_host(struct opener *opener, const struct slot *key, uint64_t position,
                             struct error *error)
{
    struct entry host;
    TRY(fetch_entry(opener, position, &host, error));
    struct sealed_part last = {0};
    for (struct sealed_part part; sealed_next(&host.sealed, &part);)
        last = part;
    struct span plain;
    opener->host = 0;
    return decrypt(opener, key, host.stream, &last, &plain) &&
                   split_box(opener, key, &host, &last, &plain)
               ? STATUS_OK
               : sealed_damaged(&host, error);
}

static bool has_box_of(struct opener *opener, uint64_t host, const struct slot *key,
                       const struct entry *guest, const struct sealed_part *part)
{
    return opener->host == host &&
           span_equals(box_context(&opener->context, key, guest->stream, part->marks),
                       buffer_span(&opener->guest_context));
}

static bool find_guest(struct span *guests, uint64_t distance, struct box_guest *guest)
{
    while (box_guest_next(guests, guest))
        if (guest->distance >= distance)
            return guest->distance == distance;
    return false;
}

static enum status open_guest(struct opener *opener, const struct slot *key,
                              const struct entry *entry, const struct sealed_part *part,
                              struct span *values, struct error *error)
{
    uint64_t distance = part->box.data[0];
    struct span whole_part = span_between(part->front.data, part->box.data + part->box.size);
    if (whole_part.size != entry->sealed.size || distance == 0 || distance >= entry->position)
        return sealed_damaged(entry, error);
    uint64_t host = entry->position - distance;
    if (!has_box_of(opener, host, key, entry, part)) {
        TRY(open_host(opener, key, host, error));
        if (!has_box_of(opener, host, key, entry, part))
            return sealed_damaged(entry, error);
    }

    struct box_guest guest;
    if (!find_guest(&opener->next_guests, distance, &guest)) {
        opener->next_guests = opener->guests;
        if (!find_guest(&opener->next_guests, distance, &guest))
            return sealed_damaged(entry, error);
    }
    *values = guest.values;
    return span_equals(guest.holes, part->holes) ? STATUS_OK : sealed_damaged(entry, error);
}

enum status opener_open(struct opener *opener, const struct slot *key, const struct entry *entry,
                        const struct sealed_part *part, struct span *values, struct error *error)
{
    if (part->box.size == GUEST_BOX_BYTES)
        return open_guest(opener, key, entry, part, values, error);
    opener->host = 0;
    return recall_or_decrypt(opener, key, entry, part, values) &&
                   split_box(opener, key, entry, part, values)
               ? STATUS_OK
               : sealed_damaged(entry, error);
}

void opener_close(struct opener *opener, const struct slot *key)
{
    bool is_of_memo = key->number == opener->memo.slot && key->state == SLOT_LIVE;
    memo_close(&opener->memo, is_of_memo ? key : NULL);
    db_iterator_close(&opener->records);
    buffer_free(&opener->room);
    buffer_free(&opener->context);
    buffer_free(&opener->guest_context);
    buffer_free(&opener->plain);
}
