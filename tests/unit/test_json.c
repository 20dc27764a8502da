#include "base/json.h"
#include "tests/unit/unit.h"

TEST(a_walk_gives_each_element_as_it_was_written)
{
    const char *const elements[] = {"1.0", "\"a,\\\"]\"", "{\"b\": [\"}\"]}", "null", "true", "[]"};
    const enum json_kind kinds[] = {JSON_NUMBER, JSON_STRING,  JSON_OBJECT,
                                    JSON_NULL,   JSON_BOOLEAN, JSON_ARRAY};
    struct span text = BYTES(" [1.0 ,\"a,\\\"]\",\n{\"b\": [\"}\"]},null,true\t, [] ]\r\n");
    struct json_walk walk = json_walk(json_trim(text));
    struct span value;
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        assert_true(json_next_element(&walk, &value));
        assert_span_equal(value, span_text(elements[i]));
        assert_int_equal(json_kind(value), kinds[i]);
    }
    assert_false(json_next_element(&walk, &value));
}

TEST(a_member_is_the_last_with_that_unescaped_name)
{
    struct span object = BYTES("{\"a\":1,\"\\u0061\":2,\"ab\":3,\"a\\u0000\":4,\"c\":{\"d\":5}}");
    struct span value;
    assert_true(json_member(object, "a", &value));
    assert_span_equal(value, BYTES("2"));
    assert_false(json_member(object, "d", &value));
    assert_false(json_member(BYTES("{ }"), "", &value));
    assert_false(json_member(BYTES("[\"a\",1]"), "a", &value));
}

static void assert_stands_for(const char *string, struct span text)
{
    struct buffer output = {0};
    json_unescape(span_text(string), &output);
    assert_span_equal(buffer_span(&output), text);
    assert_true(json_string_equals(span_text(string), text));
    assert_false(json_string_equals(span_text(string), span_of(text.data, text.size - 1)));
    buffer_free(&output);
}

TEST(escapes_stand_for_their_characters)
{
    assert_stands_for("\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"", BYTES("\"\\/\b\f\n\r\t"));
    assert_stands_for("\"k\\u0000x\"", BYTES("k\0x"));
    assert_stands_for("\"\\u00e9\\u20AC\\ud834\\udd1e\"", BYTES("é€𝄞"));
}

TEST(half_a_surrogate_pair_becomes_the_replacement_character)
{
    assert_stands_for("\"\\ud834\"", BYTES("\ufffd"));
    assert_stands_for("\"\\udd1e\\ud834\\u0078\"", BYTES("\ufffd\ufffdx"));
}

TEST(a_written_string_has_no_control_characters_and_reads_back)
{
    struct span text = BYTES("\0\n\x1b\x7f\xc2\x9b\"\\é");
    struct buffer output = {0};
    json_add_string(&output, text);
    assert_string_equal(buffer_text(&output), "\"\\u0000\\u000a\\u001b\\u007f\\u009b\\\"\\\\é\"");
    assert_stands_for(buffer_text(&output), text);
    buffer_free(&output);
}

TEST(only_plain_digits_that_fit_are_an_integer)
{
    uint64_t number;
    assert_true(json_uint64(BYTES("18446744073709551615"), &number));
    assert_int_equal(number, UINT64_MAX);
    const char *const others[] = {
        "18446744073709551616", "99999999999999999999", "-1", "1.0", "1e3", "\"1\""};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(json_uint64(span_text(others[i]), &number));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_gives_each_element_as_it_was_written),
        cmocka_unit_test(a_member_is_the_last_with_that_unescaped_name),
        cmocka_unit_test(escapes_stand_for_their_characters),
        cmocka_unit_test(half_a_surrogate_pair_becomes_the_replacement_character),
        cmocka_unit_test(a_written_string_has_no_control_characters_and_reads_back),
        cmocka_unit_test(only_plain_digits_that_fit_are_an_integer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
