#include "base/schema/fields.h"

#include "base/text.h"

enum {
    SHOWN_KEY_BYTES = 64
};

struct span fields_shorten(struct span text)
{
    size_t size = text.size < SHOWN_KEY_BYTES ? text.size : SHOWN_KEY_BYTES;
    while (!text_is_utf8(span_of(text.data, size)))
        size--;
    return span_of(text.data, size);
}

static enum status refuse_unknown(struct span key, const char *const *names, struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; names[i] != NULL; i++)
        buffer_printf(&known, "%s%s", i > 0 ? ", " : "", names[i]);
    key = fields_shorten(key);
    error_describe(error, STATUS_INVALID, "has the unknown field %.*s; it takes %s", SPAN_ARGS(key),
                   buffer_text(&known));
    buffer_free(&known);
    return STATUS_INVALID;
}

static enum status read_fields(struct span object, const char *const *names, bool allows_others,
                               struct span *values, struct error *error)
{
    for (size_t i = 0; names[i] != NULL; i++)
        values[i] = (struct span){0};
    if (json_kind(object) != JSON_OBJECT)
        return error_set(error, STATUS_INVALID, "must be an object");
    struct json_walk walk = json_walk(object);
    for (struct span key, value; json_next_member(&walk, &key, &value);) {
        size_t i = 0;
        while (names[i] != NULL && !json_string_equals(key, span_text(names[i])))
            i++;
        if (names[i] == NULL && allows_others)
            continue;
        if (names[i] == NULL)
            return refuse_unknown(key, names, error);
        if (values[i].data != NULL)
            return error_invalid(error, names[i], "is given twice");
        values[i] = value;
    }
    return STATUS_OK;
}

enum status fields_read(struct span object, const char *const *names, struct span *values,
                        struct error *error)
{
    return read_fields(object, names, false, values, error);
}

enum status fields_read_known(struct span object, const char *const *names, struct span *values,
                              struct error *error)
{
    return read_fields(object, names, true, values, error);
}

enum status fields_expect(struct span value, enum json_kind kind, const char *field,
                          struct error *error)
{
    if (value.data == NULL)
        return error_invalid(error, field, "is missing");
    if (json_kind(value) != kind)
        return error_invalid(error, field, "must be %s, not %s", json_kind_name(kind),
                             json_kind_name(json_kind(value)));
    return STATUS_OK;
}

enum status fields_text(struct span value, const char *field, struct arena *arena,
                        struct span *text, struct error *error)
{
    TRY(fields_expect(value, JSON_STRING, field, error));
    struct buffer unescaped = {0};
    json_unescape(value, &unescaped);
    *text = arena_take(arena, &unescaped);
    return STATUS_OK;
}

enum status fields_name(struct span value, const char *field, struct arena *arena,
                        struct span *name, struct error *error)
{
    TRY(fields_text(value, field, arena, name, error));
    return text_check_name(*name, error) ? error_within(error, "%s", field) : STATUS_OK;
}

enum status fields_pointer(struct span value, const char *field, struct arena *arena,
                           struct pointer *pointer, struct error *error)
{
    struct span text;
    TRY(fields_text(value, field, arena, &text, error));
    return pointer_parse(text, arena, pointer, error) ? error_within(error, "%s", field)
                                                      : STATUS_OK;
}

enum status fields_version(struct span value, const char *field, uint32_t *version,
                           struct error *error)
{
    TRY(fields_expect(value, JSON_NUMBER, field, error));
    uint64_t number;
    if (!json_uint64(value, &number) || number == 0 || number > UINT32_MAX)
        return error_invalid(error, field, "must be a whole number from 1, in plain digits");
    *version = (uint32_t)number;
    return STATUS_OK;
}

enum status fields_list(struct span value, const char *field, struct arena *arena,
                        struct span **elements, size_t *count, struct error *error)
{
    *count = 0;
    *elements = NULL;
    if (value.data == NULL)
        return STATUS_OK;
    TRY(fields_expect(value, JSON_ARRAY, field, error));
    struct span element;
    for (struct json_walk walk = json_walk(value); json_next_element(&walk, &element);)
        ++*count;
    *elements = arena_allocate(arena, *count * sizeof **elements);
    struct json_walk walk = json_walk(value);
    for (size_t i = 0; i < *count; i++)
        json_next_element(&walk, &(*elements)[i]);
    return STATUS_OK;
}
