#include "base/schema/value.h"

#include "base/schema/decimal.h"

void value_add_key(struct buffer *output, struct span value)
{
    struct decimal number;
    if (json_kind(value) == JSON_STRING) {
        buffer_add_byte(output, '"');
        json_unescape(value, output);
    } else if (decimal_parse(value, &number)) {
        decimal_add_key(number, output);
    } else {
        buffer_add(output, value);
    }
}

static bool scalars_equal(struct span left, struct span right)
{
    if (json_kind(right) == JSON_STRING && memchr(right.data, '\\', right.size) == NULL)
        return json_string_equals(left, span_of(right.data + 1, right.size - 2));
    struct buffer keys = {0};
    value_add_key(&keys, left);
    size_t size = keys.size;
    value_add_key(&keys, right);
    bool equal = span_equals(span_of(keys.data, size), span_from(buffer_span(&keys), size));
    buffer_free(&keys);
    return equal;
}

static bool arrays_equal(struct span left, struct span right, int64_t *work_left)
{
    struct json_walk one = json_walk(left);
    struct json_walk other = json_walk(right);
    while (json_next_element(&one, &left))
        if (!json_next_element(&other, &right) || !value_equals_within(left, right, work_left))
            return false;
    return !json_next_element(&other, &right);
}

/* Of duplicates, the last counts. */
static bool find_member(struct span object, struct span wanted, struct span *found,
                        int64_t *work_left)
{
    *found = (struct span){0};
    *work_left -= (int64_t)object.size;
    struct json_walk walk = json_walk(object);
    for (struct span key, value; *work_left >= 0 && json_next_member(&walk, &key, &value);)
        if (value_equals_within(key, wanted, work_left))
            *found = value;
    return found->size > 0;
}

static bool objects_equal(struct span left, struct span right, int64_t *work_left)
{
    struct span key;
    struct span one;
    struct span other;
    for (struct json_walk walk = json_walk(left); json_next_member(&walk, &key, &one);)
        if (!find_member(right, key, &other, work_left))
            return false;
    for (struct json_walk walk = json_walk(right); json_next_member(&walk, &key, &other);)
        if (!find_member(left, key, &one, work_left) ||
            !find_member(right, key, &other, work_left) ||
            !value_equals_within(one, other, work_left))
            return false;
    return true;
}

bool value_equals_within(struct span left, struct span right, int64_t *work_left)
{
    *work_left -= (int64_t)(left.size + right.size);
    if (*work_left < 0 || json_kind(left) != json_kind(right))
        return false;
    if (span_equals(left, right))
        return true;
    if (!value_is_container(left))
        return scalars_equal(left, right);
    return (json_kind(left) == JSON_ARRAY ? arrays_equal : objects_equal)(left, right, work_left);
}

bool value_equals(struct span left, struct span right)
{
    return value_equals_within(left, right, &(int64_t){INT64_MAX});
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
