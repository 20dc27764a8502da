#include "clients/c/events.h"

#include "base/event_fields.h"

enum {
    RESPONSE_EVENTS = 1
};

/* Takes as many of these as come next. A server sends them in this order. */
static void take_known(struct span *fields, struct quipu_event *event)
{
    struct span time;
    uint64_t schema_version;
    wire_take_bytes(fields, EVENT_STREAM, &event->stream);
    wire_take_integer(fields, EVENT_VERSION, &event->version);
    wire_take_integer(fields, EVENT_POSITION, &event->position);
    if (wire_take_bytes(fields, EVENT_RECORDED_AT, &time))
        event->recorded_at = timestamp_read(time);
    wire_take_bytes(fields, EVENT_TYPE, &event->type);
    if (wire_take_integer(fields, EVENT_SCHEMA_VERSION, &schema_version))
        event->schema_version = (uint32_t)schema_version;
    wire_take_bytes(fields, EVENT_CONTENT_TYPE, &event->content_type);
    wire_take_bytes(fields, EVENT_ID, &event->id);
    wire_take_bytes(fields, EVENT_DATA, &event->data);
}

FLATTENED bool quipu_event_next(struct span *response, struct quipu_event *event)
{
    struct span rest = *response;
    struct span fields;
    if (!wire_take_bytes(&rest, RESPONSE_EVENTS, &fields))
        return false;
    event_prefetch(rest, fields.size);
    /* Not in place, where clearing it would take as long as filling it does. */
    struct quipu_event next = {.encoded = fields};
    for (struct wire_field other; fields.size > 0;) {
        size_t left = fields.size;
        take_known(&fields, &next);
        if (fields.size == left && !wire_read_field(&fields, &other))
            return false;
    }
    *event = next;
    *response = rest;
    return true;
}
