#include "base/schema/value.h"

#include "base/schema/decimal.h"

static bool strings_equal(struct span left, struct span right)
{
    if (memchr(right.data, '\\', right.size) == NULL)
        return json_string_equals(left, span_of(right.data + 1, right.size - 2));
    struct buffer text = {0};
    json_unescape(right, &text);
    bool equal = json_string_equals(left, buffer_span(&text));
    buffer_free(&text);
    return equal;
}

static bool numbers_equal(struct span left, struct span right)
{
    struct decimal one;
    struct decimal other;
    return decimal_parse(left, &one) && decimal_parse(right, &other) && decimal_equals(one, other);
}

static bool arrays_equal(struct span left, struct span right)
{
    struct json_walk one = json_walk(left);
    struct json_walk other = json_walk(right);
    while (json_next_element(&one, &left))
        if (!json_next_element(&other, &right) || !value_equals(left, right))
            return false;
    return !json_next_element(&other, &right);
}

/* Of duplicates, the last counts. */
static bool find_member(struct span object, struct span wanted, struct span *found)
{
    *found = (struct span){0};
    struct json_walk walk = json_walk(object);
    for (struct span key, value; json_next_member(&walk, &key, &value);)
        if (strings_equal(key, wanted))
            *found = value;
    return found->size > 0;
}

static bool objects_equal(struct span left, struct span right)
{
    struct span key;
    struct span one;
    struct span other;
    for (struct json_walk walk = json_walk(left); json_next_member(&walk, &key, &one);)
        if (!find_member(right, key, &other))
            return false;
    for (struct json_walk walk = json_walk(right); json_next_member(&walk, &key, &other);)
        if (!find_member(left, key, &one) || !find_member(right, key, &other) ||
            !value_equals(one, other))
            return false;
    return true;
}

bool value_equals(struct span left, struct span right)
{
    if (span_equals(left, right))
        return true;
    if (json_kind(left) != json_kind(right))
        return false;
    switch (json_kind(left)) {
    case JSON_NUMBER:
        return numbers_equal(left, right);
    case JSON_STRING:
        return strings_equal(left, right);
    case JSON_ARRAY:
        return arrays_equal(left, right);
    case JSON_OBJECT:
        return objects_equal(left, right);
    default:
        return false;
    }
}

void value_add_compact(struct buffer *output, struct span value)
{
    bool in_string = false;
    for (size_t i = 0; i < value.size; i++) {
        if (in_string || value.data[i] > ' ')
            buffer_add_byte(output, value.data[i]);
        if (value.data[i] == '\\')
            buffer_add_byte(output, value.data[++i]);
        else if (value.data[i] == '"')
            in_string = !in_string;
    }
}
