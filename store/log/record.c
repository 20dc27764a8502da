#include "store/log/record.h"

#include <lz4.h>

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

/* Compressing a record first leaves less to hash, copy and sync. Small ones are left to RocksDB,
 * which does better with several in a block. */
enum {
    COMPRESSED = 0x80, /* no entry starts with it */
    LEAST_COMPRESSED_BYTES = 8 * 1024,
    MOST_COMPRESSED_BYTES = 8 * 1024 * 1024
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
        .body = span_from(bytes, HEADER_BYTES),
    };
    memcpy(record->head.hash, header, HASH_BYTES);
    return record->first_position > 0 && record->first_position <= record->head.position;
}

bool record_is_compressed(const struct record *record)
{
    return record->body.data[0] == COMPRESSED;
}

struct span record_entries(const struct record *record, struct buffer *room)
{
    uint64_t size;
    struct span block = span_from(record->body, 1);
    if (!record_is_compressed(record) || !wire_read_varint(&block, &size) ||
        size < LEAST_COMPRESSED_BYTES || size > MOST_COMPRESSED_BYTES || block.size > size)
        return record->body;
    room->size = 0;
    int made = LZ4_decompress_safe((const char *)block.data, (char *)buffer_extend(room, size),
                                   (int)block.size, (int)size);
    return made == (int)size ? buffer_span(room) : record->body;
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
    bool ends = false;
    struct buffer room = {0};
    struct span entries = record_entries(record, &room);
    for (struct entry entry; entry_read(&entries, &entry);)
        ends = entry.position == record->head.position && entry.append_end == entry.position;
    buffer_free(&room);
    return ends;
}

static uint8_t *last_header(const struct records *records)
{
    return records->plain.data + records->last_start + SIZE_BYTES;
}

static size_t last_size(const struct records *records)
{
    return records->plain.size - records->last_start - SIZE_BYTES;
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
        records->last_start = records->plain.size;
        buffer_extend(&records->plain, SIZE_BYTES + HEADER_BYTES);
        memset(last_header(records), 0, HEADER_BYTES);
        big_endian_put(last_header(records) + FIRST_POSITION, parts->position);
    }
    entry_write(&records->plain, parts);
    advance(&records->head, parts);
    big_endian_put(last_header(records) - SIZE_BYTES, last_size(records));
    big_endian_put(last_header(records) + LAST_POSITION, parts->position);
}

/* False, with nothing added, unless it saves an eighth. It is also false beyond sixteen to one, as
 * the work that a start may have to redo is bounded in stored bytes. */
static bool add_compressed(struct buffer *output, struct span entries)
{
    if (entries.size < LEAST_COMPRESSED_BYTES || entries.size > MOST_COMPRESSED_BYTES)
        return false;
    size_t start = output->size;
    buffer_add_byte(output, COMPRESSED);
    wire_add_varint(output, entries.size);
    int room = LZ4_compressBound((int)entries.size);
    /* As a stream, LZ4 looks for matches of five bytes even in a small block, and not of four.
     * There are fewer of those, so the block is quicker to make and to read, and about as small. */
    LZ4_stream_t stream;
    size_t size = (size_t)LZ4_compress_fast_continue(
        LZ4_initStream(&stream, sizeof stream), (const char *)entries.data,
        (char *)buffer_reserve(output, (size_t)room), (int)entries.size, room, 1);
    bool is_worthwhile = size >= entries.size / 16 && size <= entries.size / 8 * 7;
    output->size = is_worthwhile ? output->size + size : start;
    return is_worthwhile;
}

/* Adds the last record to the stored ones, and returns it there. */
static struct span store_last(struct records *records)
{
    struct buffer *stored = &records->bytes;
    struct span plain = span_of(last_header(records), last_size(records));
    size_t start = stored->size + SIZE_BYTES;
    buffer_extend(stored, SIZE_BYTES);
    buffer_add(stored, span_of(plain.data, HEADER_BYTES));
    if (!add_compressed(stored, span_from(plain, HEADER_BYTES)))
        buffer_add(stored, span_from(plain, HEADER_BYTES));
    big_endian_put(stored->data + start - SIZE_BYTES, stored->size - start);
    return span_from(buffer_span(stored), start);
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
    struct span stored = store_last(records);
    hash_chain(head->hash, head->hash, span_from(stored, HASH_BYTES));
    memcpy((uint8_t *)stored.data, head->hash, HASH_BYTES);
    memcpy(header, head->hash, HASH_BYTES);
}

void records_clear(struct records *records)
{
    records->is_open = false;
    buffer_clear(&records->bytes);
    buffer_clear(&records->plain);
}

void records_free(struct records *records)
{
    buffer_free(&records->bytes);
    buffer_free(&records->plain);
}

bool records_next(struct span *bytes, struct record *record)
{
    struct span size;
    struct span content;
    return wire_read_fixed(bytes, SIZE_BYTES, &size) &&
           wire_read_fixed(bytes, big_endian_get(size.data), &content) &&
           record_read(content, record);
}
