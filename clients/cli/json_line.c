#include "clients/cli/json_line.h"

static bool has_line_break(struct span json)
{
    return memchr(json.data, '\n', json.size) != NULL || memchr(json.data, '\r', json.size) != NULL;
}

bool json_line_is_exact(struct span json)
{
    return json_trim(json).size == json.size && !has_line_break(json);
}

/* A line break in valid JSON is always between tokens, so it and the indent after it can go. */
void json_line_add(struct buffer *line, struct span json)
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

void json_line_add_texts(struct buffer *line, const char *name, char *const *texts, size_t count)
{
    if (count == 0)
        return;
    buffer_add_text(line, ",\"");
    buffer_add_text(line, name);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(line, i == 0 ? "\":[" : ",");
        json_add_string(line, span_text(texts[i]));
    }
    buffer_add_byte(line, ']');
}
