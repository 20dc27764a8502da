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
    size_t next = 0;
    while (next < opened->hole_count && opened->holes[next].kind != HOLE_METADATA)
        next++;
    struct span rest = entry->metadata;
    struct wire_field field;
    for (size_t number = 0; next < opened->hole_count && wire_read_field(&rest, &field); number++) {
        if (number == opened->holes[next].place)
            add_metadata_entry(field.bytes, opened->holes[next++].value, output);
        else
            wire_add_bytes_field(output, EVENT_METADATA, field.bytes);
    }
    buffer_add(output, rest);
}

static void add_marks(const struct opened *opened, const struct upcast *upcast,
                      struct buffer *output)
{
    static const enum event_field field_of_fate[] = {[FATE_SHOWN] = EVENT_PERSONAL,
                                                     [FATE_ERASED] = EVENT_ERASED,
                                                     [FATE_WITHHELD] = EVENT_WITHHELD};
    for (size_t i = 0; i < opened->part_count; i++) {
        struct span marks = upcast != NULL ? upcast->marks[i] : opened->parts[i].marks;
        if (marks.size > 0)
            wire_add_bytes_field(output, field_of_fate[opened->parts[i].fate], marks);
    }
}

FLATTENED void render_event(const struct entry *entry, const struct opened *opened,
                            const struct upcast *upcast, struct buffer *output)
{
    static const struct opened NOTHING_SEALED = {0};
    const char *failure = upcast != NULL ? upcast->failure : NULL;
    if (failure != NULL)
        upcast = NULL;
    struct span data = opened != NULL ? opened->data : entry->data;
    if (opened == NULL)
        opened = &NOTHING_SEALED;

    /* The version lies between the type and the content type. */
    buffer_add(output, span_between(entry->event.data, entry->type.data + entry->type.size));
    wire_add_integer_field(output, EVENT_SCHEMA_VERSION,
                           upcast != NULL ? upcast->version : entry->schema_version);
    wire_add_tag(output, EVENT_CONTENT_TYPE, WIRE_BYTES);
    wire_add_varint(output, entry->content_type.size);
    buffer_add(output, span_between(entry->content_type.data, entry->metadata.data));
    add_metadata(entry, opened, output);
    wire_add_bytes_field(output, EVENT_DATA, upcast != NULL ? upcast->data : data);
    add_marks(opened, upcast, output);
    if (upcast != NULL)
        wire_add_integer_field(output, EVENT_STORED_SCHEMA_VERSION, entry->schema_version);
    if (failure != NULL)
        wire_add_bytes_field(output, EVENT_UPCAST_ERROR, span_text(failure));
}
