/* Finds its way around JSON that is known to be valid, and so checks nothing. */
#include "base/json.h"

#include <stdlib.h>
#include <unistr.h>

#include "base/text.h"

static bool is_space(uint8_t byte)
{
    return byte <= ' ';
}

struct span json_trim(struct span text)
{
    while (text.size > 0 && is_space(text.data[0]))
        text = span_from(text, 1);
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

enum json_kind json_kind(struct span value)
{
    switch (value.data[0]) {
    case 'n':
        return JSON_NULL;
    case 't':
    case 'f':
        return JSON_BOOLEAN;
    case '"':
        return JSON_STRING;
    case '[':
        return JSON_ARRAY;
    case '{':
        return JSON_OBJECT;
    default:
        return JSON_NUMBER;
    }
}

const char *json_kind_name(enum json_kind kind)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",       [JSON_BOOLEAN] = "a boolean", [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string", [JSON_ARRAY] = "an array",    [JSON_OBJECT] = "an object",
    };
    return names[kind];
}

static const uint8_t *after_string(const uint8_t *at, const uint8_t *end)
{
    /* The closing quote is the first that an even number of backslashes comes before. */
    for (bool is_escaped = true; is_escaped;) {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        is_escaped = false;
        for (const uint8_t *before = at - 1; *before == '\\'; before--)
            is_escaped = !is_escaped;
    }
    return at + 1;
}

static const uint8_t *after_container(const uint8_t *at, const uint8_t *end)
{
    int depth = 0;
    do {
        if (*at == '"') {
            at = after_string(at, end);
            continue;
        }
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at++;
    } while (depth > 0);
    return at;
}

struct json_walk json_walk(struct span container)
{
    return (struct json_walk){container.data + 1, container.data + container.size - 1};
}

__attribute__((always_inline)) static inline bool next_value(struct json_walk *walk,
                                                             struct span *value)
{
    const uint8_t *at = walk->at;
    while (at < walk->end && (is_space(*at) || *at == ',' || *at == ':'))
        at++;
    if (at == walk->end)
        return false;
    const uint8_t *start = at;
    if (*at == '"')
        at = after_string(at, walk->end);
    else if (*at == '{' || *at == '[')
        at = after_container(at, walk->end);
    else
        while (at < walk->end && !is_space(*at) && *at != ',' && *at != '}' && *at != ']')
            at++;
    *value = span_between(start, at);
    walk->at = at;
    return true;
}

bool json_next_element(struct json_walk *walk, struct span *value)
{
    return next_value(walk, value);
}

bool json_next_member(struct json_walk *walk, struct span *key, struct span *value)
{
    return next_value(walk, key) && next_value(walk, value);
}

bool json_member(struct span object, const char *name, struct span *value)
{
    if (json_kind(object) != JSON_OBJECT)
        return false;
    bool found = false;
    struct json_walk walk = json_walk(object);
    for (struct span key, member; json_next_member(&walk, &key, &member);) {
        if (json_string_equals(key, span_text(name))) {
            *value = member;
            found = true;
        }
    }
    return found;
}

static ucs4_t hex_unit(const uint8_t *digits)
{
    char text[5] = {0};
    memcpy(text, digits, 4);
    return (ucs4_t)strtoul(text, NULL, 16);
}

/* Decodes the escape at `*at` into `bytes`, moves past it, and returns how many bytes it makes. */
static size_t decode_escape(const uint8_t **at, uint8_t bytes[4])
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const uint8_t *escape = *at;
    if (escape[1] != 'u') {
        bytes[0] = (uint8_t)meanings[strchr(letters, escape[1]) - letters];
        *at += 2;
        return 1;
    }
    ucs4_t character = hex_unit(escape + 2);
    *at += 6;
    if ((character & 0xfc00) == 0xd800 && escape[6] == '\\' && escape[7] == 'u' &&
        (hex_unit(escape + 8) & 0xfc00) == 0xdc00) {
        character = 0x10000 + ((character & 0x3ff) << 10) + (hex_unit(escape + 8) & 0x3ff);
        *at += 6;
    } else if ((character & 0xf800) == 0xd800) {
        character = 0xfffd;
    }
    return (size_t)u8_uctomb(bytes, character, 4);
}

void json_unescape(struct span string, struct buffer *output)
{
    const uint8_t *at = string.data + 1;
    const uint8_t *end = string.data + string.size - 1;
    for (const uint8_t *escape; (escape = memchr(at, '\\', (size_t)(end - at))) != NULL;) {
        buffer_add(output, span_between(at, escape));
        at = escape;
        uint8_t bytes[4];
        buffer_add(output, span_of(bytes, decode_escape(&at, bytes)));
    }
    buffer_add(output, span_between(at, end));
}

bool json_string_unescapes_to(struct span string, struct span text)
{
    const uint8_t *at = string.data + 1;
    const uint8_t *end = string.data + string.size - 1;
    while (at < end && text.size > 0) {
        size_t size = 1;
        if (*at == '\\') {
            uint8_t bytes[4];
            size = decode_escape(&at, bytes);
            if (!span_starts_with(text, span_of(bytes, size)))
                return false;
        } else if (*at++ != text.data[0]) {
            return false;
        }
        text = span_from(text, size);
    }
    return at == end && text.size == 0;
}

bool json_uint64(struct span value, uint64_t *number)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < value.size; i++) {
        unsigned digit = (unsigned)value.data[i] - '0';
        if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *number = sum;
    return true;
}

void json_add_string(struct buffer *output, struct span text)
{
    buffer_add_byte(output, '"');
    size_t copied = 0;
    for (size_t at = 0, size; at < text.size; at += size) {
        ucs4_t character = text.data[at];
        size = character < 0x80 ? 1 : (size_t)u8_mbtouc(&character, text.data + at, text.size - at);
        if (character != '"' && character != '\\' && !text_is_control(character))
            continue;
        buffer_add(output, span_of(text.data + copied, at - copied));
        if (text_is_control(character))
            buffer_printf(output, "\\u%04x", character);
        else
            buffer_printf(output, "\\%c", (char)character);
        copied = at + size;
    }
    buffer_add(output, span_from(text, copied));
    buffer_add_byte(output, '"');
}
