/* The input is a JSON text. Another parser must agree on whether it is valid, and on what walking
 * it finds. */
#include <errno.h>
#include <stdlib.h>

#include "base/schema/value.h"
#include "base/text.h"
#include "tests/fuzz/harness/fuzz.h"
#include "tests/fuzz/harness/peer.h"

static void check_number(struct span value, struct arena *arena)
{
    char *text = arena_text(arena, value);
    char *end;
    errno = 0;
    uint64_t expected = strtoull(text, &end, 10);
    bool is_plain = text[0] != '-' && *end == '\0' && errno == 0;
    uint64_t number = expected;
    CHECK(json_uint64(value, &number) == is_plain && number == expected);
}

static void rewrite_string(struct span string, struct buffer *output)
{
    struct buffer text = {0};
    json_unescape(string, &text);
    CHECK(text_is_utf8(buffer_span(&text)) && json_string_equals(string, buffer_span(&text)));
    json_add_string(output, buffer_span(&text));
    buffer_add_byte(&text, 'x');
    CHECK(!json_string_equals(string, buffer_span(&text)));
    buffer_free(&text);
}

/* Writes `value` anew from its parts, and returns how deep it is. */
static int rewrite(struct span value, struct buffer *output, struct arena *arena)
{
    enum json_kind kind = json_kind(value);
    if (kind == JSON_NUMBER)
        check_number(value, arena);
    if (!value_is_container(value)) {
        (kind == JSON_STRING ? rewrite_string(value, output) : buffer_add(output, value));
        return 0;
    }
    int depth = 0;
    struct json_walk walk = json_walk(value);
    buffer_add_byte(output, value.data[0]);
    const char *comma = "";
    for (struct span key, child; kind == JSON_OBJECT ? json_next_member(&walk, &key, &child)
                                                     : json_next_element(&walk, &child);
         comma = ",") {
        buffer_add_text(output, comma);
        if (kind == JSON_OBJECT) {
            rewrite_string(key, output);
            buffer_add_byte(output, ':');
        }
        int below = rewrite(child, output, arena);
        depth = below > depth ? below : depth;
    }
    buffer_add_byte(output, value.data[value.size - 1]);
    return depth + 1;
}

static void compare_neighbours(struct span array)
{
    struct json_walk walk = json_walk(array);
    struct span last = array;
    for (struct span next; json_next_element(&walk, &next); last = next) {
        bool is_equal = value_equals(last, next);
        CHECK(is_equal == value_equals(next, last));
        CHECK(!is_equal || peer_equals(last, next) != PEER_NO);
    }
}

static void check_same(struct span value, struct buffer *written)
{
    CHECK(json_check(buffer_span(written), JSON_MAX_DEPTH, NULL));
    CHECK(value_equals(value, buffer_span(written)));
    CHECK(peer_equals(value, buffer_span(written)) != PEER_NO);
    buffer_free(written);
}

void fuzz(struct span input, struct arena *arena)
{
    struct json_fault fault;
    if (!json_check(input, JSON_MAX_DEPTH, &fault)) {
        CHECK(fault.offset <= input.size && fault.reason != NULL);
        CHECK(strcmp(fault.reason, "nested too deeply") == 0 || peer_accepts(input) != PEER_YES);
        return;
    }
    CHECK(peer_accepts(input) != PEER_NO);

    struct span value = json_trim(input);
    struct buffer written = {0};
    int depth = rewrite(value, &written, arena);
    CHECK(json_check(input, depth, NULL) && (depth == 0 || !json_check(input, depth - 1, NULL)));
    check_same(value, &written);
    value_add_compact(&written, value);
    check_same(value, &written);
    if (json_kind(value) == JSON_ARRAY)
        compare_neighbours(value);
}
