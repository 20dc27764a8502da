#include "base/json.h"
#include "tests/unit/unit.h"

static bool check(struct span text, struct json_fault *fault)
{
    uint8_t *copy = exact_copy(text);
    bool valid = json_check(span_of(copy, text.size), JSON_MAX_DEPTH, fault);
    free(copy);
    return valid;
}

/* `texts` holds the cases with a "|" after each. */
static void assert_each(const char *texts, bool valid)
{
    for (const char *end; (end = strchr(texts, '|')) != NULL; texts = end + 1) {
        struct span text = span_of(texts, (size_t)(end - texts));
        if (check(text, NULL) != valid)
            fail_msg("%s: %.*s", valid ? "refused" : "accepted", SPAN_ARGS(text));
    }
}

TEST(every_kind_of_value_is_accepted)
{
    assert_each("null|true|false|0|-0|1.0|-1.5e+10|1E-2|1e999|12345678901234567890123|", true);
    assert_each("[]|{}| \t\r\n[ 1 , [ ] , { } ]\n|{\"a\":1,\"a\":2}|{ \"\" : null }|", true);
    assert_each("\"\"|\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"|\"\\u0000\"|\"\\uD800\"|\"\x7f é € 𝄞\"|",
                true);
}

TEST(numbers_and_words_of_other_languages_are_refused)
{
    assert_each("01|-01|+1|.5|1.|1.e3|1e|1e+|1e+-1|-|--1|- 1|0x10|1_000|1,5|1.2.3|", false);
    assert_each("NaN|Infinity|-Infinity|True|None|nul|nulll|tru|falsey|undefined|", false);
}

TEST(broken_structure_is_refused)
{
    assert_each("| |[|]|{|}|[}|{]|[1,]|[,1]|[1,,2]|[1 2]|[1:2]|[]]|[][]|1 2|", false);
    assert_each("{,}|{\"a\"}|{\"a\":}|{\"a\" 1}|{\"a\":1,}|{a:1}|{1:1}|{\"a\":1 \"b\":2}|", false);
    assert_each("[]//c|/*c*/[]|\xef\xbb\xbf{}|\f1|1\v|\xc2\xa0[]|", false);
    assert_false(check(BYTES("1\0"), NULL));
}

TEST(broken_strings_are_refused)
{
    assert_each("\"|\"a|'a'|\"\\\"|\"\\x41\"|\"\\'\"|\"\\u12\"|\"\\u12g4\"|\"\\U0041\"|", false);
    assert_each("\"\n\"|\"\t\"|\"\x1f\"|", false);
    assert_false(check(BYTES("\"\\\0\""), NULL));
}

TEST(invalid_utf8_is_refused)
{
    assert_each("\"\x80\"|\"\xff\"|\"\xc3\"|\"\xe2\x82\"|\"\xe2\x82|", false);
    assert_each("\"\xc0\xaf\"|\"\xe0\x80\xaf\"|\"\xed\xa0\x80\"|\"\xf4\x90\x80\x80\"|", false);
}

TEST(no_beginning_of_a_document_passes_for_the_whole)
{
    struct span text = BYTES("{\"k\\u00e9y\": [1.5e-3, true, null, \"a longer string, é\"]}");
    assert_true(check(text, NULL));
    while (text.size-- > 0)
        assert_false(check(text, NULL));
}

TEST(every_byte_is_judged_at_every_place_in_a_string)
{
    uint8_t text[140]; /* more than two of the blocks that are searched at once */
    for (size_t size = 3; size <= sizeof text; size++) {
        for (size_t at = 1; at < size - 1; at++) {
            for (int byte = 0; byte <= UINT8_MAX; byte++) {
                memset(text, 'x', size);
                text[0] = text[size - 1] = '"';
                text[at] = (uint8_t)byte;
                bool is_plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
                struct json_fault fault;
                assert_int_equal(check(span_of(text, size), &fault), is_plain);
                if (!is_plain)
                    assert_true(fault.offset >= at && fault.offset <= at + 2);
            }
        }
    }
}

TEST(escapes_and_long_characters_pass_at_every_alignment)
{
    const char *const pieces[] = {"\\\"", "\\\\", "\\u20ac", "é", "€", "𝄞"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        for (int before = 0; before <= 70; before++) {
            for (int after = 0; after <= 70; after++) {
                text.size = 0;
                buffer_printf(&text, "[\"%*s%s\",%*s\"%s\"]", before, "", pieces[i], after, "",
                              pieces[i]);
                assert_true(check(buffer_span(&text), NULL));
            }
        }
    }
    buffer_free(&text);
}

TEST(nesting_stops_at_the_limit)
{
    struct buffer text = {0};
    const size_t depths[] = {JSON_MAX_DEPTH, JSON_MAX_DEPTH + 1, 1000000};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        text.size = 0;
        memset(buffer_extend(&text, depths[i]), '[', depths[i]);
        memset(buffer_extend(&text, depths[i]), ']', depths[i]);
        assert_int_equal(check(buffer_span(&text), NULL), depths[i] <= JSON_MAX_DEPTH);
    }
    buffer_free(&text);
}

TEST(a_fault_has_a_place_and_a_reason)
{
    struct json_fault fault;
    assert_false(check(BYTES("{\"a\" 1}"), &fault));
    assert_int_equal(fault.offset, 5);
    assert_string_equal(fault.reason, "expected ':'");
    assert_false(check(BYTES("[1,"), &fault));
    assert_int_equal(fault.offset, 3);
    assert_string_equal(fault.reason, "it ends too early");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_value_is_accepted),
        cmocka_unit_test(numbers_and_words_of_other_languages_are_refused),
        cmocka_unit_test(broken_structure_is_refused),
        cmocka_unit_test(broken_strings_are_refused),
        cmocka_unit_test(invalid_utf8_is_refused),
        cmocka_unit_test(no_beginning_of_a_document_passes_for_the_whole),
        cmocka_unit_test(every_byte_is_judged_at_every_place_in_a_string),
        cmocka_unit_test(escapes_and_long_characters_pass_at_every_alignment),
        cmocka_unit_test(nesting_stops_at_the_limit),
        cmocka_unit_test(a_fault_has_a_place_and_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
