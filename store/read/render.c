#include "store/read/render.h"

/* The fields of a map's entry. */
enum {
    MAP_KEY = 1,
    MAP_VALUE
};

static void add_metadata_entry(struct span stored, struct span value, struct buffer *output)
{
    struct wire_field key = {0};
    wire_read_field(&stored, &key);
    wire_add_tag(output, EVENT_METADATA, WIRE_BYTES);
    wire_add_varint(output, 2 + wire_varint_bytes(key.bytes.size) + key.bytes.size +
                                wire_varint_bytes(value.size) + value.size);
    wire_add_bytes_field(output, MAP_KEY, key.bytes);
    wire_add_bytes_field(output, MAP_VALUE, value);
}

static void add_metadata(const struct entry *entry, const struct opened *opened,
                         struct buffer *output)
{
    const struct hole *hole = opened->holes;
    const struct hole *end = opened->holes + opened->hole_count;
    while (hole < end && hole->kind != HOLE_METADATA)
        hole++;
    struct span rest = entry->metadata;
    struct wire_field field;
    for (size_t number = 0; hole < end && wire_read_field(&rest, &field); number++) {
        if (number == hole->place)
            add_metadata_entry(field.bytes, (hole++)->value, output);
        else
            wire_add_bytes_field(output, EVENT_METADATA, field.bytes);
    }
    buffer_add(output, rest);
}

void render_event(const struct entry *entry, const struct opened *opened, struct buffer *output)
{
    static const enum event_field field_of_fate[] = {[FATE_SHOWN] = EVENT_PERSONAL,
                                                     [FATE_ERASED] = EVENT_ERASED,
                                                     [FATE_WITHHELD] = EVENT_WITHHELD};
    buffer_add(output, span_between(entry->event.data, entry->metadata.data));
    add_metadata(entry, opened, output);
    wire_add_bytes_field(output, EVENT_DATA, opened->data);
    for (size_t i = 0; i < opened->part_count; i++)
        wire_add_bytes_field(output, field_of_fate[opened->parts[i].fate], opened->parts[i].marks);
}
