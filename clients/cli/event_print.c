#include "clients/cli/event_print.h"

#include <sodium.h>

#include "base/json.h"
#include "base/message.h"
#include "base/text.h"

enum {
    PREVIEW_MAX_BYTES = 2000 /* wider than any terminal */
};

static bool has_json(const Quipu__V1__Event *event)
{
    return event->data.len > 0 && text_is_json_media_type(span_text(event->content_type));
}

static bool has_line_break(struct span json)
{
    return memchr(json.data, '\n', json.size) != NULL || memchr(json.data, '\r', json.size) != NULL;
}

static bool fits_a_line(struct span json)
{
    return json_trim(json).size == json.size && !has_line_break(json);
}

/* A line break in valid JSON is always between tokens, so it and the indent after it can go. */
static void add_unbroken(struct buffer *line, struct span json)
{
    json = json_trim(json);
    if (!has_line_break(json)) {
        buffer_add(line, json);
        return;
    }
    bool in_break = false;
    for (size_t i = 0; i < json.size; i++) {
        uint8_t byte = json.data[i];
        in_break = byte == '\n' || byte == '\r' || (in_break && byte <= ' ');
        if (!in_break)
            buffer_add_byte(line, byte);
    }
}

static void add_base64(struct buffer *line, struct span bytes)
{
    if (bytes.size == 0)
        return;
    size_t room = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64((char *)buffer_reserve(line, room), room, bytes.data, bytes.size,
                      sodium_base64_VARIANT_ORIGINAL);
    line->size += room - 1;
}

static void add_tags(struct buffer *line, const Quipu__V1__Event *event)
{
    for (size_t i = 0; i < event->n_tags; i++) {
        buffer_add_text(line, i == 0 ? ",\"tags\":[" : ",");
        json_add_string(line, span_text(event->tags[i]));
    }
    if (event->n_tags > 0)
        buffer_add_byte(line, ']');
}

static void add_metadata(struct buffer *line, const Quipu__V1__Event *event)
{
    for (size_t i = 0; i < event->n_metadata; i++) {
        buffer_add_text(line, i == 0 ? ",\"metadata\":{" : ",");
        json_add_string(line, span_text(event->metadata[i]->key));
        buffer_add_byte(line, ':');
        json_add_string(line, span_text(event->metadata[i]->value));
    }
    if (event->n_metadata > 0)
        buffer_add_byte(line, '}');
}

static void add_line(struct buffer *line, const Quipu__V1__Event *event, bool data_as_json)
{
    const struct cell cells[] = {
        {"stream", CELL_TEXT, .text = event->stream},
        {"version", CELL_NUMBER, .number = event->version},
        {"position", CELL_NUMBER, .number = event->position},
        {"type", CELL_TEXT, .text = event->type},
        {"schema_version", CELL_NUMBER, .number = event->schema_version},
        {"content_type", CELL_TEXT, .text = event->content_type},
        {"id", CELL_TEXT, .text = event->id},
        {"recorded_at", CELL_TIME, .time = event->recorded_at},
        {"occurred_at", CELL_TIME, .time = event->occurred_at},
    };
    cells_add_json(line, cells, COUNT_OF(cells));
    add_tags(line, event);
    add_metadata(line, event);
    if (data_as_json) {
        buffer_add_text(line, ",\"data\":");
        add_unbroken(line, message_span(event->data));
    } else {
        buffer_add_text(line, ",\"data_base64\":\"");
        add_base64(line, message_span(event->data));
        buffer_add_byte(line, '"');
    }
    buffer_add_text(line, "}\n");
}

static void add_row(struct output *output, const Quipu__V1__Event *event)
{
    struct buffer preview = {0};
    if (has_json(event))
        add_unbroken(&preview, message_span(event->data));
    else
        buffer_printf(&preview, "(%zu bytes of %s)", event->data.len, event->content_type);
    if (preview.size > PREVIEW_MAX_BYTES) {
        preview.size = PREVIEW_MAX_BYTES;
        text_cut_at_invalid(buffer_text(&preview));
        preview.size = strlen(buffer_text(&preview));
        buffer_add_text(&preview, "…");
    }
    const struct cell cells[] = {
        {"position", CELL_NUMBER, .number = event->position},
        {"stream", CELL_TEXT, .text = event->stream},
        {"version", CELL_NUMBER, .number = event->version},
        {"recorded_at", CELL_TIME, .time = event->recorded_at},
        {"type", CELL_TEXT, .text = event->type},
        {"data", CELL_PREVIEW, .text = buffer_text(&preview)},
    };
    output_row(output, cells, COUNT_OF(cells));
    buffer_free(&preview);
}

void event_print(struct output *output, const Quipu__V1__Event *event)
{
    if (output->as_table)
        add_row(output, event);
    else
        add_line(&output->lines, event, has_json(event));
}

void event_print_exact(struct output *output, const Quipu__V1__Event *event)
{
    add_line(&output->lines, event, has_json(event) && fits_a_line(message_span(event->data)));
}
