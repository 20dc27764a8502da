#include "clients/cli/import/line.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/message.h"
#include "base/text.h"
#include "clients/cli/list.h"
#include "clients/cli/time_text.h"

struct parser {
    struct line *line;
    struct arena *arena;
    struct error *error;
    const char *field; /* the one being read */
    struct span data;
    struct span data_base64;
};

typedef enum status field_take_fn(struct parser *parser, struct span value, void *target);

/* The message goes after the name of the field being read. */
#define refuse(parser, ...)                                                                        \
    (error_describe((parser)->error, STATUS_INVALID, __VA_ARGS__),                                 \
     error_set((parser)->error, STATUS_INVALID, "\"%s\" %s", (parser)->field,                      \
               (parser)->error->message))

static enum status expect_kind(struct parser *parser, struct span value, enum json_kind kind)
{
    if (json_kind(value) == kind)
        return STATUS_OK;
    return refuse(parser, "has %s where %s belongs", json_kind_name(json_kind(value)),
                  json_kind_name(kind));
}

/* What protobuf's strings cannot carry, and unescaping would change in silence. */
static const char *escape_fault(struct span string)
{
    bool pair_is_open = false;
    for (size_t at = 0; at < string.size; at++) {
        unsigned long unit = ' ';
        if (string.data[at] == '\\' && string.data[++at] == 'u') {
            char digits[5] = {0};
            unit = strtoul(memcpy(digits, string.data + at + 1, 4), NULL, 16);
            at += 4;
        }
        if (unit == 0)
            return "a NUL";
        if (pair_is_open != ((unit & 0xfc00) == 0xdc00))
            return "half a surrogate pair";
        pair_is_open = (unit & 0xfc00) == 0xd800;
    }
    return NULL;
}

static enum status take_string(struct parser *parser, struct span value, void *target)
{
    TRY(expect_kind(parser, value, JSON_STRING));
    if (memchr(value.data, '\\', value.size) == NULL) {
        *(char **)target = arena_text(parser->arena, span_of(value.data + 1, value.size - 2));
        return STATUS_OK;
    }
    const char *fault = escape_fault(value);
    if (fault != NULL)
        return refuse(parser, "holds %s", fault);
    struct buffer text = {0};
    json_unescape(value, &text);
    *(char **)target = arena_take_text(parser->arena, &text);
    return STATUS_OK;
}

static enum status take_count(struct parser *parser, struct span value, uint64_t most,
                              uint64_t *count)
{
    TRY(expect_kind(parser, value, JSON_NUMBER));
    /* Data frames write whole numbers as 1.0. */
    if (value.size > 2 && span_is(span_from(value, value.size - 2), ".0"))
        value.size -= 2;
    if (!json_uint64(value, count) || *count == 0 || *count > most)
        return refuse(parser, "must be a whole number from 1 to %" PRIu64, most);
    return STATUS_OK;
}

static enum status take_version(struct parser *parser, struct span value, void *target)
{
    uint64_t version;
    TRY(take_count(parser, value, UINT64_MAX, &version));
    one_event_expect(target, version - 1);
    return STATUS_OK;
}

static enum status take_schema_version(struct parser *parser, struct span value, void *target)
{
    uint64_t version;
    TRY(take_count(parser, value, UINT32_MAX, &version));
    *(uint32_t *)target = (uint32_t)version;
    return STATUS_OK;
}

/* The store that takes an event gives it a position, and deliveries, of its own. */
static enum status pass_number(struct parser *parser, struct span value, void *target)
{
    (void)target;
    return expect_kind(parser, value, JSON_NUMBER);
}

static enum status take_time(struct parser *parser, struct span value, void *target)
{
    char *text;
    if (json_kind(value) == JSON_NUMBER)
        return refuse(parser, "is a number, which could count seconds or milliseconds; write it "
                              "as \"2024-01-31T09:30:00Z\"");
    TRY(take_string(parser, value, &text));
    bool has_zone;
    const char *fault = time_text_parse(text, parser->arena, target, &has_zone);
    if (fault != NULL)
        return refuse(parser, "'%.80s' %s", text, fault);
    parser->line->zoneless_times += !has_zone;
    return STATUS_OK;
}

static enum status take_metadata(struct parser *parser, struct span value, void *target)
{
    TRY(expect_kind(parser, value, JSON_OBJECT));
    struct json_walk walk = json_walk(value);
    for (struct span key, member; json_next_member(&walk, &key, &member);) {
        if (json_kind(member) == JSON_NULL)
            continue;
        char *key_text;
        char *text;
        TRY(take_string(parser, key, &key_text));
        TRY(take_string(parser, member, &text));
        one_event_add_metadata(target, key_text, text, parser->arena);
    }
    return STATUS_OK;
}

static enum status take_span(struct parser *parser, struct span value, void *target)
{
    (void)parser;
    *(struct span *)target = value;
    return STATUS_OK;
}

static enum status decode_base64(struct parser *parser, ProtobufCBinaryData *bytes)
{
    char *text;
    parser->field = "data_base64";
    TRY(take_string(parser, parser->data_base64, &text));
    size_t size = strlen(text);
    bytes->data = arena_allocate(parser->arena, size);
    if (!text_is_ascii(span_of(text, size)) ||
        sodium_base642bin(bytes->data, size, text, size, "\r\n", &bytes->len, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return refuse(parser, "is not standard, padded base64");
    return STATUS_OK;
}

/* A "data" of null is the JSON payload null, unless "data_base64" holds the payload. */
static enum status take_payload(struct parser *parser, Quipu__V1__NewEvent *event)
{
    parser->field = "data";
    if (parser->data_base64.size > 0) {
        if (parser->data.size > 0 && json_kind(parser->data) != JSON_NULL)
            return refuse(parser, "and \"data_base64\" are both given");
        return decode_base64(parser, &event->data);
    }
    if (parser->data.size == 0)
        return refuse(parser, "is missing");
    if (event->content_type[0] != '\0' && !text_is_json_media_type(span_text(event->content_type)))
        return refuse(parser, "is for JSON; give %s as \"data_base64\"", event->content_type);
    event->data = message_bytes(arena_copy(parser->arena, parser->data));
    return STATUS_OK;
}

struct field {
    const char *name;
    field_take_fn *take;
    void *target;
    bool is_seen;
};

static enum status refuse_unknown(struct span key, const struct field *fields, size_t count,
                                  struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&known, "%s%s", i > 0 ? ", " : "", fields[i].name);
    key.size = key.size < NAME_MAX_BYTES ? key.size : NAME_MAX_BYTES;
    error_describe(error, STATUS_INVALID, "there is no field %.*s; the fields are %s",
                   SPAN_ARGS(key), buffer_text(&known));
    buffer_free(&known);
    return STATUS_INVALID;
}

static enum status take_members(struct parser *parser, struct span object, struct field *fields,
                                size_t count)
{
    struct json_walk walk = json_walk(object);
    for (struct span key, value; json_next_member(&walk, &key, &value);) {
        struct field *field = fields;
        while (!json_string_equals(key, span_text(field->name)))
            if (++field == fields + count)
                return refuse_unknown(key, fields, count, parser->error);
        parser->field = field->name;
        if (field->is_seen)
            return refuse(parser, "is given twice");
        field->is_seen = true;
        if (json_kind(value) != JSON_NULL || field->target == &parser->data)
            TRY(field->take(parser, value, field->target));
    }
    return STATUS_OK;
}

/* A repeated field of a message. */
struct texts {
    char ***items;
    size_t *count;
};

struct marks {
    Quipu__V1__Personal ***items;
    size_t *count;
};

static enum status take_texts(struct parser *parser, struct span value, void *target)
{
    const struct texts *texts = target;
    TRY(expect_kind(parser, value, JSON_ARRAY));
    struct json_walk walk = json_walk(value);
    for (struct span text; json_next_element(&walk, &text);) {
        *texts->items = list_grow(parser->arena, *texts->items, *texts->count);
        TRY(take_string(parser, text, *texts->items + (*texts->count)++));
    }
    return STATUS_OK;
}

static enum status take_marks(struct parser *parser, struct span value, void *target)
{
    const struct marks *marks = target;
    const char *name = parser->field;
    TRY(expect_kind(parser, value, JSON_ARRAY));
    struct json_walk walk = json_walk(value);
    for (struct span object; json_next_element(&walk, &object); parser->field = name) {
        TRY(expect_kind(parser, object, JSON_OBJECT));
        Quipu__V1__Personal *mark = one_event_add_mark(marks->items, marks->count, parser->arena);
        struct field fields[] = {
            {"subject", take_string, &mark->subject, false},
            {"paths", take_texts, &(struct texts){&mark->paths, &mark->n_paths}, false},
            {"metadata_keys", take_texts,
             &(struct texts){&mark->metadata_keys, &mark->n_metadata_keys}, false},
        };
        if (take_members(parser, object, fields, COUNT_OF(fields)) != STATUS_OK)
            return error_set(parser->error, STATUS_INVALID, "in \"%s\", %s", name,
                             parser->error->message);
    }
    return STATUS_OK;
}

static enum status take_fields(struct parser *parser, struct span object, struct one_event *append)
{
    Quipu__V1__NewEvent *event = &append->event;
    struct marks erased = {&event->erased, &event->n_erased};
    uint32_t stored_schema_version = 0;
    char *upcast_error; /* such an event is in its stored form, and imports as any other */
    struct field fields[] = {
        {"stream", take_string, &append->stream.stream, false},
        {"type", take_string, &event->type, false},
        {"data", take_span, &parser->data, false},
        {"id", take_string, &event->id, false},
        {"tags", take_texts, &(struct texts){&event->tags, &event->n_tags}, false},
        {"metadata", take_metadata, append, false},
        {"occurred_at", take_time, &event->occurred_at, false},
        {"recorded_at", take_time, &event->recorded_at, false},
        {"version", take_version, append, false},
        {"position", pass_number, NULL, false},
        {"delivery", pass_number, NULL, false},
        {"schema_version", take_schema_version, &event->schema_version, false},
        {"stored_schema_version", take_schema_version, &stored_schema_version, false},
        {"upcast_error", take_string, &upcast_error, false},
        {"content_type", take_string, &event->content_type, false},
        {"data_base64", take_span, &parser->data_base64, false},
        {"personal", take_marks, &(struct marks){&event->personal, &event->n_personal}, false},
        {"erased", take_marks, &erased, false},
        {"withheld", take_marks, &erased, false},
    };
    TRY(take_members(parser, object, fields, COUNT_OF(fields)));
    if (append->stream.stream[0] == '\0' || event->type[0] == '\0')
        return error_set(parser->error, STATUS_INVALID, "\"%s\" is missing or empty",
                         append->stream.stream[0] == '\0' ? "stream" : "type");
    /* It would store what the steps derived from personal values, beyond the policies' reach. */
    if (stored_schema_version > 0 && event->n_personal + event->n_erased > 0)
        return error_set(parser->error, STATUS_INVALID,
                         "the event was upcast and has personal marks; import its stored form, "
                         "from 'quipu export' or 'quipu read --raw'");
    return take_payload(parser, event);
}

static bool is_blank(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != ' ' && text.data[i] != '\t' && text.data[i] != '\r')
            return false;
    return true;
}

static enum status check_object(struct span text, struct error *error)
{
    struct json_fault fault;
    if (!json_check(text, JSON_MAX_DEPTH + 1, &fault))
        return error_set(error, STATUS_INVALID,
                         "invalid JSON at byte %zu: %s; each line must be one whole object, in "
                         "UTF-8 and ended by LF or CRLF",
                         fault.offset + 1, fault.reason);
    enum json_kind kind = json_kind(json_trim(text));
    if (kind != JSON_OBJECT)
        return error_set(error, STATUS_INVALID, "it is %s; each line must be one object",
                         json_kind_name(kind));
    return STATUS_OK;
}

enum status line_parse(struct span text, struct arena *arena, struct line *line,
                       struct error *error)
{
    *line = (struct line){0};
    /* On any line, as files get joined. */
    text = without_byte_order_mark(text);
    if (is_blank(text))
        return STATUS_OK;
    TRY(check_object(text, error));
    line->append = one_event_new(arena);
    struct parser parser = {.line = line, .arena = arena, .error = error};
    return take_fields(&parser, json_trim(text), line->append);
}
