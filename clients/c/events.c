#include "clients/c/events.h"

#include "base/event_fields.h"

enum {
    RESPONSE_EVENTS = 1
};

static void take_field(const struct wire_field *field, struct quipu_event *event)
{
    switch (field->number) {
    case EVENT_STREAM:
        event->stream = field->bytes;
        break;
    case EVENT_VERSION:
        event->version = field->integer;
        break;
    case EVENT_POSITION:
        event->position = field->integer;
        break;
    case EVENT_RECORDED_AT:
        event->recorded_at = timestamp_read(field->bytes);
        break;
    case EVENT_TYPE:
        event->type = field->bytes;
        break;
    case EVENT_SCHEMA_VERSION:
        event->schema_version = (uint32_t)field->integer;
        break;
    case EVENT_CONTENT_TYPE:
        event->content_type = field->bytes;
        break;
    case EVENT_ID:
        event->id = field->bytes;
        break;
    case EVENT_DATA:
        event->data = field->bytes;
        break;
    default:
        break;
    }
}

__attribute__((flatten)) bool quipu_event_next(struct span *response, struct quipu_event *event)
{
    struct span rest = *response;
    struct wire_field field;
    if (!wire_read_field(&rest, &field) || field.number != RESPONSE_EVENTS)
        return false;
    *event = (struct quipu_event){.encoded = field.bytes};
    for (struct span fields = field.bytes; fields.size > 0; take_field(&field, event))
        if (!wire_read_field(&fields, &field))
            return false;
    *response = rest;
    return true;
}
