/* JSON as spans of the original text, so that numbers, escapes and spacing are never rewritten.
 *
 * `json_check` takes any bytes. Everything else takes only values from text that has passed it.
 * A value's span has no space around it, and a string's includes its quotes. Any thread. */
#pragma once

#include "base/buffer.h"

enum {
    JSON_MAX_DEPTH = 256
};

enum json_kind {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
};

struct json_fault {
    size_t offset;      /* in bytes, from 0 */
    const char *reason; /* static; quotes none of the text */
};

/* True if `text` is one RFC 8259 value in UTF-8, nested at most `max_depth` deep. Otherwise fills
 * `fault`, unless that is NULL. */
MUST_USE bool json_check(struct span text, int max_depth, struct json_fault *fault);

enum {
    JSON_OUTLINE_MEMBERS = 32
};

struct json_pair {
    struct span key;
    struct span value;
};

/* A document's value, and its first members if it is an object. */
struct json_outline {
    struct span value;
    size_t count;
    struct json_pair members[JSON_OUTLINE_MEMBERS];
};

/* As `json_check` to the full depth. It notes what it passes, which saves a second walk. */
MUST_USE bool json_check_outlined(struct span text, struct json_outline *outline,
                                  struct json_fault *fault);

/* The value of a whole document: `text` without the space around it. */
struct span json_trim(struct span text);

enum json_kind json_kind(struct span value);

/* "null", "a boolean", "a number" and so on, for messages. */
const char *json_kind_name(enum json_kind kind);

/* Goes through an object's members or an array's elements in order, duplicates included. */
struct json_walk {
    const uint8_t *at;
    const uint8_t *end;
};

struct json_walk json_walk(struct span container);
bool json_next_member(struct json_walk *walk, struct span *key, struct span *value);
bool json_next_element(struct json_walk *walk, struct span *value);

/* Finds the last member called `name`, as most parsers do. False if `object` is no object. */
bool json_member(struct span object, const char *name, struct span *value);

/* Adds what `string` stands for, which may hold NULs. Half a surrogate pair becomes U+FFFD. */
void json_unescape(struct span string, struct buffer *output);

/* For `json_string_equals`. */
bool json_string_unescapes_to(struct span string, struct span text);

/* True if `string` stands for `text`. Most keys are told apart by their size or first byte. */
static inline bool json_string_equals(struct span string, struct span text)
{
    if (text.size > 0 &&
        (string.size - 2 < text.size || (string.data[1] != text.data[0] && string.data[1] != '\\')))
        return false;
    return json_string_unescapes_to(string, text);
}

/* Reads a number that is written as plain digits and fits. */
bool json_uint64(struct span value, uint64_t *number);

/* Adds the UTF-8 `text` as a JSON string, with every control character escaped. */
void json_add_string(struct buffer *output, struct span text);
