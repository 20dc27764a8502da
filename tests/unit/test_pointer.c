#include "base/pointer.h"
#include "tests/unit/unit.h"

static struct arena arena;

static struct pointer parsed(const char *text)
{
    struct pointer pointer;
    struct error error;
    assert_int_equal(pointer_parse(span_text(text), &arena, &pointer, &error), STATUS_OK);
    return pointer;
}

TEST(tokens_are_unescaped_and_can_be_written_again)
{
    const char *text = "/a~1b/~01//*";
    const char *names[] = {"a/b", "~1", "", "*"};
    struct pointer pointer = parsed(text);
    struct buffer written = {0};
    assert_int_equal(pointer.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_span_equal(pointer.tokens[i].name, span_text(names[i]));
        pointer_add_token(&written, pointer.tokens[i].name);
    }
    assert_string_equal(buffer_text(&written), text);
    assert_int_equal(pointer_wildcards(&pointer), 1);
    assert_int_equal(parsed("").count, 0);
    buffer_free(&written);
}

TEST(only_plain_digits_are_an_index)
{
    assert_int_equal(parsed("/0").tokens->index, 0);
    assert_int_equal(parsed("/10").tokens->index, 10);
    const char *others[] = {"/", "/01", "/-", "/-1", "/1e1", "/1.0", "/99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(parsed(others[i]).tokens->index, POINTER_NO_INDEX);
}

TEST(what_is_not_a_pointer_is_refused)
{
    const char *texts[] = {"a", "$.a", "#/a", "/~", "/~2", "/a~/b"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        uint8_t *text = exact_copy(span_text(texts[i]));
        struct pointer pointer;
        struct error error;
        assert_int_equal(pointer_parse(span_of(text, strlen(texts[i])), &arena, &pointer, &error),
                         STATUS_INVALID);
        free(text);
    }
}

static void assert_overlap(const char *left, const char *right, bool expected)
{
    struct pointer one = parsed(left);
    struct pointer other = parsed(right);
    assert_int_equal(pointer_overlaps(&one, &other), expected);
    assert_int_equal(pointer_overlaps(&other, &one), expected);
}

TEST(pointers_overlap_if_one_can_lead_into_the_other)
{
    assert_overlap("", "/a", true);
    assert_overlap("/a", "/a/b", true);
    assert_overlap("/a/*/b", "/a/3", true);
    assert_overlap("/a", "/ab", false);
    assert_overlap("/a/*", "/a/b", false);
    assert_overlap("/*/a", "/*/b", false);
}

static bool note(void *log, size_t which, enum pointer_outcome outcome, struct span value)
{
    const char signs[] = {[POINTER_FOUND] = '=', [POINTER_STOPPED] = '.', [POINTER_MISMATCH] = '!'};
    buffer_printf(log, "%zu%c%.*s ", which, signs[outcome], SPAN_ARGS(value));
    return !span_is(value, "false");
}

static void assert_finds(const char *json, const char *first, const char *second,
                         const char *expected)
{
    struct pointer pointers[] = {parsed(first), parsed(second)};
    const struct pointer *both[] = {&pointers[0], &pointers[1]};
    struct json_outline outline;
    assert_true(json_check_outlined(span_text(json), &outline, NULL));
    for (int is_outlined = 0; is_outlined < 2; is_outlined++) {
        struct buffer log = {0};
        bool is_complete = is_outlined ? pointer_find_outlined(&outline, both, 2, note, &log)
                                       : pointer_find(span_text(json), both, 2, note, &log);
        assert_string_equal(buffer_text(&log), expected);
        assert_int_equal(is_complete, strstr(expected, "false") == NULL);
        buffer_free(&log);
    }
}

TEST(members_beyond_the_outline_are_found_too)
{
    struct buffer json = {0};
    buffer_add_text(&json, "{\"a\":1");
    for (int i = 2; i < JSON_OUTLINE_MEMBERS; i++)
        buffer_add_text(&json, ",\"x\":[]");
    buffer_add_text(&json, ",\"\":2 , \"a\":3,\"\":4}");
    assert_finds(buffer_text(&json), "/a", "/", "0=1 1=2 0=3 1=4 ");
    buffer_free(&json);
}

TEST(values_come_in_the_order_of_the_text)
{
    assert_finds("{\"b\":1,\"a\":2,\"\\u0062\":3}", "/a", "/b", "1=1 0=2 1=3 ");
    assert_finds("[[1],[2]]", "/*/0", "/1", "0=1 1=[2] 0=2 ");
    assert_finds("{\"a\":[]}", "/b", "/a/0", "");
}

TEST(a_search_says_where_it_cannot_go_on)
{
    assert_finds("{\"a\":null,\"b\":[ ]}", "/a/x", "/b/*", "0.null 1.[ ] ");
    assert_finds("{\"a\":[1],\"b\":{\"*\":1}}", "/a/x", "/b/*", "0![1] 1!{\"*\":1} ");
}

TEST(a_visitor_can_end_the_search)
{
    assert_finds("[1,false,3]", "/*", "/2", "0=1 0=false ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_are_unescaped_and_can_be_written_again),
        cmocka_unit_test(only_plain_digits_are_an_index),
        cmocka_unit_test(what_is_not_a_pointer_is_refused),
        cmocka_unit_test(pointers_overlap_if_one_can_lead_into_the_other),
        cmocka_unit_test(members_beyond_the_outline_are_found_too),
        cmocka_unit_test(values_come_in_the_order_of_the_text),
        cmocka_unit_test(a_search_says_where_it_cannot_go_on),
        cmocka_unit_test(a_visitor_can_end_the_search),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
