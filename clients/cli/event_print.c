#include "clients/cli/event_print.h"

#include <inttypes.h>
#include <sodium.h>

#include "base/message.h"
#include "base/own_streams.h"
#include "base/text.h"
#include "clients/cli/json_line.h"
#include "clients/cli/terminal.h"

enum {
    PREVIEW_MAX_BYTES = 2000 /* wider than any terminal */
};

static bool has_json(const Quipu__V1__Event *event)
{
    return event->data.len > 0 && text_is_json_media_type(span_text(event->content_type));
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

static void add_marks(struct buffer *line, const char *opening, Quipu__V1__Personal *const *marks,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(line, i == 0 ? opening : ",");
        buffer_add_text(line, "{\"subject\":");
        json_add_string(line, span_text(marks[i]->subject));
        json_line_add_texts(line, "paths", marks[i]->paths, marks[i]->n_paths);
        json_line_add_texts(line, "metadata_keys", marks[i]->metadata_keys,
                            marks[i]->n_metadata_keys);
        buffer_add_text(line, i + 1 < count ? "}" : "}]");
    }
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

static void add_data(struct buffer *line, struct span data, bool as_json)
{
    if (as_json) {
        buffer_add_text(line, ",\"data\":");
        json_line_add(line, data);
    } else {
        buffer_add_text(line, ",\"data_base64\":\"");
        add_base64(line, data);
        buffer_add_byte(line, '"');
    }
}

static void add_line(struct buffer *line, const Quipu__V1__Event *event, uint32_t delivery,
                     bool data_as_json)
{
    const struct cell cells[] = {
        {"stream", CELL_TEXT, .text = event->stream},
        {"version", CELL_NUMBER, .number = event->version, .is_absent = event->version == 0},
        {"position", CELL_NUMBER, .number = event->position},
        {"delivery", CELL_NUMBER, .number = delivery, .is_absent = delivery < 2},
        {"type", CELL_TEXT, .text = event->type},
        {"schema_version", CELL_NUMBER, .number = event->schema_version},
        {"stored_schema_version", CELL_NUMBER, .number = event->stored_schema_version,
         .is_absent = event->stored_schema_version == 0},
        {"upcast_error", CELL_TEXT, .text = event->upcast_error,
         .is_absent = event->upcast_error[0] == '\0'},
        {"content_type", CELL_TEXT, .text = event->content_type},
        {"id", CELL_TEXT, .text = event->id, .is_absent = event->id[0] == '\0'},
        {"recorded_at", CELL_TIME, .time = event->recorded_at},
        {"occurred_at", CELL_TIME, .time = event->occurred_at},
    };
    cells_add_json(line, cells, COUNT_OF(cells));
    json_line_add_texts(line, "tags", event->tags, event->n_tags);
    add_metadata(line, event);
    add_marks(line, ",\"personal\":[", event->personal, event->n_personal);
    add_marks(line, ",\"erased\":[", event->erased, event->n_erased);
    add_marks(line, ",\"withheld\":[", event->withheld, event->n_withheld);
    add_data(line, message_span(event->data), data_as_json);
    buffer_add_text(line, "}\n");
}

static void add_row(struct output *output, const Quipu__V1__Event *event, uint32_t delivery)
{
    struct buffer preview = {0};
    if (delivery >= 2)
        buffer_printf(&preview, "[delivery %u] ", delivery);
    buffer_add_text(&preview, event->upcast_error[0] != '\0' ? "[upcast failed] " : "");
    buffer_add_text(&preview, event->n_erased > 0 ? "[erased] " : "");
    buffer_add_text(&preview, event->n_withheld > 0 ? "[withheld] " : "");
    if (has_json(event))
        json_line_add(&preview, message_span(event->data));
    else
        buffer_printf(&preview, "(%zu bytes of %s)", event->data.len, event->content_type);
    terminal_shorten(&preview, PREVIEW_MAX_BYTES);
    const struct cell cells[] = {
        {"position", CELL_NUMBER, .number = event->position},
        {"stream", CELL_TEXT, .text = event->stream},
        {"version", CELL_NUMBER, .number = event->version, .is_absent = event->version == 0},
        {"recorded_at", CELL_TIME, .time = event->recorded_at},
        {"type", CELL_TEXT, .text = event->type},
        {"data", CELL_PREVIEW, .text = buffer_text(&preview)},
    };
    output_row(output, cells, COUNT_OF(cells));
    buffer_free(&preview);
}

void event_print_delivery(struct output *output, const Quipu__V1__Event *event, uint32_t delivery)
{
    if (output->as_table)
        add_row(output, event, delivery);
    else
        add_line(&output->lines, event, delivery, has_json(event));
}

void event_print(struct output *output, const Quipu__V1__Event *event)
{
    event_print_delivery(output, event, 1);
}

void event_print_exact(struct output *output, const Quipu__V1__Event *event)
{
    add_line(&output->lines, event, 1,
             has_json(event) && json_line_is_exact(message_span(event->data)));
}

void snapshot_print(struct output *output, const Quipu__V1__ReadResponse *first)
{
    const Quipu__V1__Snapshot *snapshot = first->snapshot;
    if (output->as_table) {
        if (snapshot != NULL)
            terminal_say("a snapshot of %zu bytes stands for the events up to version %" PRIu64,
                         snapshot->data.len, snapshot->version);
        else
            terminal_say("no snapshot");
        return;
    }
    const struct cell cells[] = {
        {"snapshot_version", CELL_NUMBER, .number = snapshot != NULL ? snapshot->version : 0},
        {"snapshot_token", CELL_TEXT, .text = first->snapshot_token},
    };
    cells_add_json(&output->lines, cells, COUNT_OF(cells));
    if (snapshot != NULL) {
        struct span state = message_span(snapshot->data);
        add_data(&output->lines, state, json_check(state, JSON_MAX_DEPTH, NULL));
    }
    buffer_add_text(&output->lines, "}\n");
}

static void print_erasure(struct output *output, const Quipu__V1__Erasure *erasure)
{
    const struct cell cells[] = {
        {"subject", CELL_TEXT, .text = erasure->subject},
        {"caller", CELL_TEXT, .text = erasure->caller},
        {"events", CELL_NUMBER, .number = erasure->events},
        {"values", CELL_NUMBER, .number = erasure->values},
    };
    struct buffer data = {0};
    /* A token that is limited to some categories learns only the subject. */
    cells_add_json(&data, cells, erasure->caller[0] != '\0' ? COUNT_OF(cells) : 1);
    buffer_add_byte(&data, '}');

    Quipu__V1__Event event = QUIPU__V1__EVENT__INIT;
    event.stream = ERASURES_STREAM;
    event.position = erasure->position;
    event.type = ERASURE_TYPE;
    event.schema_version = 1;
    event.content_type = "application/json";
    event.recorded_at = erasure->erased_at;
    event.data = message_bytes(buffer_span(&data));
    event_print(output, &event);
    buffer_free(&data);
}

void erasures_print_before(struct output *output, struct erasures *erasures, uint64_t position)
{
    for (; erasures->count > 0 && (*erasures->next)->position <= position;
         erasures->next++, erasures->count--)
        if ((*erasures->next)->position < position)
            print_erasure(output, *erasures->next);
}
