#include "store/log/entry.h"

enum {
    HAS_KEY = 1,
    HAS_SEALED = 2,
    KNOWN_FLAGS = HAS_KEY | HAS_SEALED
};

/* With its tag. */
static size_t integer_field_bytes(uint64_t value)
{
    return 1 + wire_varint_bytes(value);
}

FLATTENED void entry_write(struct buffer *output, const struct entry_parts *parts)
{
    uint64_t seconds = (uint64_t)parts->recorded_at.seconds;
    uint64_t nanos = (uint64_t)parts->recorded_at.nanos;
    size_t time_bytes = integer_field_bytes(seconds) + integer_field_bytes(nanos);
    size_t event_bytes = integer_field_bytes(parts->stream.size) + parts->stream.size +
                         integer_field_bytes(parts->version) +
                         integer_field_bytes(parts->position) + integer_field_bytes(time_bytes) +
                         time_bytes + parts->body.size + integer_field_bytes(parts->data.size) +
                         parts->data.size;

    uint8_t *start = buffer_reserve(output, 1 + 3 * WIRE_VARINT_MAX_BYTES + event_bytes);
    uint8_t *at = start;
    *at++ = (parts->key.size > 0 ? HAS_KEY : 0) | (parts->sealed.size > 0 ? HAS_SEALED : 0);
    at = wire_put_varint(at, parts->append_end - parts->position);
    at = wire_put_varint(at, parts->origin);
    at = wire_put_varint(at, event_bytes);
    at = wire_put_head(at, EVENT_STREAM, WIRE_BYTES, parts->stream.size);
    at = wire_put_fixed(at, parts->stream);
    at = wire_put_head(at, EVENT_VERSION, WIRE_VARINT, parts->version);
    at = wire_put_head(at, EVENT_POSITION, WIRE_VARINT, parts->position);
    at = wire_put_head(at, EVENT_RECORDED_AT, WIRE_BYTES, time_bytes);
    at = wire_put_head(at, TIMESTAMP_SECONDS, WIRE_VARINT, seconds);
    at = wire_put_head(at, TIMESTAMP_NANOS, WIRE_VARINT, nanos);
    at = wire_put_fixed(at, parts->body);
    at = wire_put_head(at, EVENT_DATA, WIRE_BYTES, parts->data.size);
    at = wire_put_fixed(at, parts->data);
    output->size += (size_t)(at - start);
    if (parts->key.size > 0)
        wire_add_bytes(output, parts->key);
    if (parts->sealed.size > 0)
        wire_add_bytes(output, parts->sealed);
}

/* Leaves the number of events left in `append_end`. */
bool entry_skip(struct span *entries, struct entry *entry)
{
    struct span rest = *entries;
    uint64_t flags;
    entry->key = entry->sealed = (struct span){0};
    if (!wire_read_varint(&rest, &flags) || (flags & ~(uint64_t)KNOWN_FLAGS) != 0 ||
        !wire_read_varint(&rest, &entry->append_end) || !wire_read_varint(&rest, &entry->origin) ||
        !wire_read_bytes(&rest, &entry->event) ||
        ((flags & HAS_KEY) != 0 && !wire_read_bytes(&rest, &entry->key)) ||
        ((flags & HAS_SEALED) != 0 && !wire_read_bytes(&rest, &entry->sealed)))
        return false;
    entry->bytes = span_between(entries->data, rest.data);
    event_prefetch(rest, entry->bytes.size);
    *entries = rest;
    return true;
}

static inline struct span take_repeated(struct span *fields, enum event_field number)
{
    const uint8_t *start = fields->data;
    for (struct span item; wire_take_bytes(fields, number, &item);)
        continue;
    return span_between(start, fields->data);
}

FLATTENED bool entry_read(struct span *entries, struct entry *entry)
{
    if (!entry_skip(entries, entry))
        return false;
    struct span fields = entry->event;
    struct span id;
    if (!wire_take_bytes(&fields, EVENT_STREAM, &entry->stream) ||
        !wire_take_integer(&fields, EVENT_VERSION, &entry->version) ||
        !wire_take_integer(&fields, EVENT_POSITION, &entry->position) ||
        !wire_take_bytes(&fields, EVENT_RECORDED_AT, &entry->recorded_at) ||
        !wire_take_bytes(&fields, EVENT_TYPE, &entry->type) ||
        !wire_take_integer(&fields, EVENT_SCHEMA_VERSION, &entry->schema_version) ||
        !wire_take_bytes(&fields, EVENT_CONTENT_TYPE, &entry->content_type) ||
        !wire_take_bytes(&fields, EVENT_ID, &id))
        return false;
    entry->occurred_at = entry->data = (struct span){0};
    wire_take_bytes(&fields, EVENT_OCCURRED_AT, &entry->occurred_at);
    entry->tags = take_repeated(&fields, EVENT_TAGS);
    entry->metadata = take_repeated(&fields, EVENT_METADATA);
    wire_take_bytes(&fields, EVENT_DATA, &entry->data);
    entry->append_end += entry->position;
    return fields.size == 0;
}

bool entry_next_tag(struct span *tags, struct span *tag)
{
    return wire_take_bytes(tags, EVENT_TAGS, tag);
}

struct instant entry_recorded_at(const struct entry *entry)
{
    return timestamp_read(entry->recorded_at);
}

struct instant entry_occurred_at(const struct entry *entry)
{
    return timestamp_read(entry->occurred_at.data ? entry->occurred_at : entry->recorded_at);
}
