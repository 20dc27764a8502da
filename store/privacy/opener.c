#include "store/privacy/opener.h"

static bool open_box(struct opener *opener, const struct slot *key, const struct entry *host,
                     const struct sealed_part *part, struct span *values)
{
    opener->host = 0;
    uint8_t *plain = buffer_reserve(&opener->plain, part->box.size);
    if (!secret_open(&key->key, box_context(&opener->context, key, host->stream, part->front),
                     part->box, plain))
        return false;
    struct span rest = span_of(plain, part->box.size - BOX_OVERHEAD_BYTES);
    for (uint64_t i = 0; i < part->value_count; i++)
        if (!wire_read_bytes(&rest, values))
            return false;
    *values = span_between(plain, rest.data);
    opener->host = host->position;
    opener->guests = opener->next_guests = rest;
    box_context(&opener->terms, key, host->stream, part->marks);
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
    struct span values;
    return open_box(opener, key, &host, &last, &values) ? STATUS_OK : sealed_damaged(&host, error);
}

static bool find_guest(struct span *guests, uint64_t distance, struct box_guest *guest)
{
    while (box_guest_next(guests, guest))
        if (guest->distance >= distance)
            return guest->distance == distance;
    return false;
}

enum status opener_open(struct opener *opener, const struct slot *key, const struct entry *entry,
                        const struct sealed_part *part, struct span *values, struct error *error)
{
    if (part->box.size != GUEST_BOX_BYTES)
        return open_box(opener, key, entry, part, values) ? STATUS_OK
                                                          : sealed_damaged(entry, error);
    uint64_t distance = part->box.data[0];
    bool is_only_part = entry->sealed.size == part->front.size + 1 + GUEST_BOX_BYTES;
    if (!is_only_part || distance == 0 || distance >= entry->position)
        return sealed_damaged(entry, error);
    uint64_t host = entry->position - distance;
    if (opener->host != host ||
        !span_equals(box_context(&opener->context, key, entry->stream, part->marks),
                     buffer_span(&opener->terms))) {
        TRY(open_host(opener, key, host, error));
        if (!span_equals(box_context(&opener->context, key, entry->stream, part->marks),
                         buffer_span(&opener->terms)))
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

void opener_free(struct opener *opener)
{
    db_iterator_close(&opener->records);
    buffer_free(&opener->room);
    buffer_free(&opener->context);
    buffer_free(&opener->terms);
    buffer_free(&opener->plain);
}
