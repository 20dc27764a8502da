#include "store/log/record.h"

#include "store/log/sealed.h"

/* Where each part of the header starts. */
enum {
    FIRST_POSITION = HASH_BYTES,
    LAST_POSITION = FIRST_POSITION + 8,
    CLOCK_SECONDS = LAST_POSITION + 8,
    CLOCK_NANOS = CLOCK_SECONDS + 8,
    EVENTS = CLOCK_NANOS + 8,
    STREAMS = EVENTS + 8,
    KEY_SLOTS = STREAMS + 8,
    HEADER_BYTES = KEY_SLOTS + 8,
};

/* In `struct records`, each record comes after its size. */
enum {
    SIZE_BYTES = 8
};

/* Larger records mean fewer keys to write, and more to load for one event found by an index.
 * A record grows past the target to keep an append in one piece. */
enum {
    RECORD_TARGET_BYTES = 32 * 1024,
    RECORD_MAX_BYTES = 64 * 1024
};

bool record_read(struct span bytes, struct record *record)
{
    if (bytes.size <= HEADER_BYTES)
        return false;
    const uint8_t *header = bytes.data;
    *record = (struct record){
        .bytes = bytes,
        .head.position = big_endian_get(header + LAST_POSITION),
        .head.clock.seconds = (int64_t)big_endian_get(header + CLOCK_SECONDS),
        .head.clock.nanos = (int32_t)big_endian_get(header + CLOCK_NANOS),
        .head.events = big_endian_get(header + EVENTS),
        .head.streams = big_endian_get(header + STREAMS),
        .head.key_slots = big_endian_get(header + KEY_SLOTS),
        .first_position = big_endian_get(header + FIRST_POSITION),
        .entries = span_from(bytes, HEADER_BYTES),
    };
    memcpy(record->head.hash, header, HASH_BYTES);
    return record->first_position > 0 && record->first_position <= record->head.position;
}

bool record_follows(const struct record *record, const struct head *previous)
{
    uint8_t hash[HASH_BYTES];
    hash_chain(hash, previous->hash, span_from(record->bytes, HASH_BYTES));
    return record->first_position == previous->position + 1 &&
           memcmp(hash, record->head.hash, HASH_BYTES) == 0;
}

bool record_ends_append(const struct record *record)
{
    struct entry entry;
    for (struct span entries = record->entries; entry_read(&entries, &entry);)
        if (entry.position == record->head.position)
            return entry.append_end == entry.position;
    return false;
}

static uint8_t *last_header(const struct records *records)
{
    return records->bytes.data + records->last_start + SIZE_BYTES;
}

static size_t last_size(const struct records *records)
{
    return records->bytes.size - records->last_start - SIZE_BYTES;
}

static void advance(struct head *head, const struct entry_parts *parts)
{
    head->position = parts->position;
    struct sealed_part part;
    for (struct span sealed = parts->sealed; sealed_next(&sealed, &part);)
        if (part.slot > head->key_slots)
            head->key_slots = part.slot;
    if (stream_is_own(parts->stream))
        return;
    head->clock = parts->recorded_at;
    head->events++;
    head->streams += parts->version == 1;
}

void records_add(struct records *records, const struct entry_parts *parts)
{
    size_t room = records->is_inside_append ? RECORD_MAX_BYTES : RECORD_TARGET_BYTES;
    if (records->is_open && last_size(records) + parts->body.size + parts->data.size > room)
        records_close(records);
    records->is_inside_append = parts->position < parts->append_end;
    if (!records->is_open) {
        records->is_open = true;
        records->last_start = records->bytes.size;
        buffer_extend(&records->bytes, SIZE_BYTES + HEADER_BYTES);
        memset(last_header(records), 0, HEADER_BYTES);
        big_endian_put(last_header(records) + FIRST_POSITION, parts->position);
    }
    entry_write(&records->bytes, parts);
    advance(&records->head, parts);
    big_endian_put(last_header(records) - SIZE_BYTES, last_size(records));
    big_endian_put(last_header(records) + LAST_POSITION, parts->position);
}

void records_close(struct records *records)
{
    if (!records->is_open)
        return;
    records->is_open = false;
    struct head *head = &records->head;
    uint8_t *header = last_header(records);
    big_endian_put(header + CLOCK_SECONDS, (uint64_t)head->clock.seconds);
    big_endian_put(header + CLOCK_NANOS, (uint64_t)head->clock.nanos);
    big_endian_put(header + EVENTS, head->events);
    big_endian_put(header + STREAMS, head->streams);
    big_endian_put(header + KEY_SLOTS, head->key_slots);
    hash_chain(head->hash, head->hash, span_from(span_of(header, last_size(records)), HASH_BYTES));
    memcpy(header, head->hash, HASH_BYTES);
}

void records_clear(struct records *records)
{
    records->is_open = false;
    buffer_clear(&records->bytes);
}

bool records_next(struct span *bytes, struct record *record)
{
    struct span size;
    struct span content;
    return wire_read_fixed(bytes, SIZE_BYTES, &size) &&
           wire_read_fixed(bytes, big_endian_get(size.data), &content) &&
           record_read(content, record);
}
