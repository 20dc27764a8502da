#include "clients/cli/schema/difference.h"

#include <stdlib.h>
#include <uninorm.h>

#include "base/pointer.h"
#include "base/schema/value.h"
#include "clients/cli/terminal.h"

enum {
    MAX_SAID = 20,
    VALUE_MAX_BYTES = 200
};

struct comparison {
    struct arena arena;
    struct buffer path;
    size_t count;
};

/* A member of an object. */
struct named {
    struct span name;
    struct span value;
};

/* A value without data is one that is not there. */
static void compare(struct comparison *comparison, struct span expected, struct span actual);

static const char *shown(struct span value, struct arena *arena)
{
    if (value.data == NULL)
        return "nothing";
    struct buffer text = {0};
    value_add_compact(&text, value);
    terminal_shorten(&text, VALUE_MAX_BYTES);
    return arena_take_text(arena, &text);
}

/* As "é" does, whether it is one character or two. */
static bool look_alike(struct span one, struct span other)
{
    int order;
    return u8_normcmp(one.data, one.size, other.data, other.size, UNINORM_NFC, &order) == 0 &&
           order == 0;
}

static void say(struct comparison *comparison, struct span expected, struct span actual)
{
    if (comparison->count++ >= MAX_SAID)
        return;
    const char *one = shown(expected, &comparison->arena);
    const char *other = shown(actual, &comparison->arena);
    terminal_say("  %s: expected %s, got %s%s",
                 comparison->path.size > 0 ? buffer_text(&comparison->path) : "the payload", one,
                 other,
                 look_alike(span_text(one), span_text(other))
                     ? " (they differ in Unicode normalisation, or past the cut)"
                     : "");
}

/* Duplicates of a name stay in the order of the text. */
static int order_members(const void *left, const void *right)
{
    const struct named *one = left;
    const struct named *other = right;
    int order = span_compare(one->name, other->name);
    return order != 0
               ? order
               : (one->value.data > other->value.data) - (one->value.data < other->value.data);
}

struct members {
    const struct named *next;
    const struct named *end;
};

static struct members sorted_members(struct span object, struct arena *arena)
{
    struct span key;
    struct span value;
    size_t count = 0;
    for (struct json_walk walk = json_walk(object); json_next_member(&walk, &key, &value);)
        count++;
    struct named *members = arena_new(arena, count, sizeof *members);
    struct buffer name = {0};
    struct json_walk walk = json_walk(object);
    for (size_t i = 0; json_next_member(&walk, &key, &value); i++, name.size = 0) {
        json_unescape(key, &name);
        members[i] = (struct named){arena_copy(arena, buffer_span(&name)), value};
    }
    buffer_free(&name);
    qsort(members, count, sizeof *members, order_members);
    return (struct members){members, members + count};
}

/* Of duplicates, the last counts. */
static struct span take_member(struct members *members, struct span name)
{
    struct span value = {0};
    for (; members->next < members->end && span_equals(members->next->name, name); members->next++)
        value = members->next->value;
    return value;
}

static void compare_objects(struct comparison *comparison, struct span expected, struct span actual)
{
    struct members left = sorted_members(expected, &comparison->arena);
    struct members right = sorted_members(actual, &comparison->arena);
    size_t parent = comparison->path.size;
    while (left.next < left.end || right.next < right.end) {
        bool left_is_first =
            right.next == right.end ||
            (left.next < left.end && span_compare(left.next->name, right.next->name) < 0);
        struct span name = left_is_first ? left.next->name : right.next->name;
        pointer_add_token(&comparison->path, name);
        compare(comparison, take_member(&left, name), take_member(&right, name));
        comparison->path.size = parent;
    }
}

static struct span take_element(struct json_walk *walk)
{
    struct span value;
    return json_next_element(walk, &value) ? value : (struct span){0};
}

static void compare_arrays(struct comparison *comparison, struct span expected, struct span actual)
{
    struct json_walk left = json_walk(expected);
    struct json_walk right = json_walk(actual);
    size_t parent = comparison->path.size;
    for (size_t index = 0;; index++) {
        struct span one = take_element(&left);
        struct span other = take_element(&right);
        if (one.data == NULL && other.data == NULL)
            return;
        buffer_printf(&comparison->path, "/%zu", index);
        compare(comparison, one, other);
        comparison->path.size = parent;
    }
}

static void compare(struct comparison *comparison, struct span expected, struct span actual)
{
    bool are_alike =
        expected.data != NULL && actual.data != NULL && json_kind(expected) == json_kind(actual);
    if (are_alike && json_kind(expected) == JSON_OBJECT)
        compare_objects(comparison, expected, actual);
    else if (are_alike && json_kind(expected) == JSON_ARRAY)
        compare_arrays(comparison, expected, actual);
    else if (!are_alike || !value_equals(expected, actual))
        say(comparison, expected, actual);
}

void difference_say(struct span expected, struct span actual)
{
    struct comparison comparison = {0};
    compare(&comparison, expected, actual);
    if (comparison.count > MAX_SAID)
        terminal_say("  and %zu more", comparison.count - MAX_SAID);
    buffer_free(&comparison.path);
    arena_free(&comparison.arena);
}
