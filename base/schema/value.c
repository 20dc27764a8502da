#include "base/schema/value.h"

#include <stdlib.h>

#include "base/schema/decimal.h"

/* For each byte of an array that is sorted. */
enum {
    SORT_WORK = 4
};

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

struct named_value {
    struct span name;
    struct span value;
};

/* Of duplicates, the last comes first. */
static int compare_members(const void *left, const void *right)
{
    const struct named_value *one = left;
    const struct named_value *other = right;
    int order = span_compare(one->name, other->name);
    return order != 0
               ? order
               : (one->value.data < other->value.data) - (one->value.data > other->value.data);
}

/* Fills `sorted` with the members that count, by name, and returns their number. */
static size_t sort_members(struct span object, struct buffer *names, struct buffer *sorted)
{
    /* All the room at once, so that the names stay where they are. */
    buffer_reserve(names, object.size);
    buffer_reserve(sorted, 0);
    struct json_walk walk = json_walk(object);
    for (struct span key, value; json_next_member(&walk, &key, &value);) {
        size_t start = names->size;
        json_unescape(key, names);
        *BUFFER_PUSH(sorted, struct named_value) =
            (struct named_value){span_from(buffer_span(names), start), value};
    }
    struct named_value *members = BUFFER_ITEMS(sorted, struct named_value);
    qsort(members, BUFFER_COUNT(sorted, struct named_value), sizeof *members, compare_members);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(sorted, struct named_value); i++)
        if (kept == 0 || !span_equals(members[kept - 1].name, members[i].name))
            members[kept++] = members[i];
    return kept;
}

static bool objects_equal(struct span left, struct span right, int64_t *work_left)
{
    struct buffer names[2] = {0};
    struct buffer sorted[2] = {0};
    size_t count = sort_members(left, &names[0], &sorted[0]);
    bool equal = count == sort_members(right, &names[1], &sorted[1]);
    *work_left -= (int64_t)(sorted[0].size + sorted[1].size) * SORT_WORK;
    for (size_t i = 0; equal && i < count; i++) {
        struct named_value one = BUFFER_ITEMS(&sorted[0], struct named_value)[i];
        struct named_value other = BUFFER_ITEMS(&sorted[1], struct named_value)[i];
        equal = span_equals(one.name, other.name) &&
                value_equals_within(one.value, other.value, work_left);
    }
    for (size_t i = 0; i < 2; i++) {
        buffer_free(&names[i]);
        buffer_free(&sorted[i]);
    }
    return equal;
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
