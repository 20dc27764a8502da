#include "base/status.h"
#include "base/text.h"
#include "tests/unit/unit.h"

TEST(a_name_is_measured_in_bytes)
{
    assert_null(text_name_fault(BYTES("é €"), 6));
    assert_string_equal(text_name_fault(BYTES("é €"), 5), "is too long");
    assert_string_equal(text_name_fault(BYTES(""), 5), "is empty");
}

TEST(a_name_is_utf8_without_control_characters)
{
    const struct span controls[] = {BYTES("a\0b"), BYTES("\x1f"), BYTES("\x7f"), BYTES("\xc2\x80"),
                                    BYTES("\xc2\x9f")};
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        assert_string_equal(text_name_fault(controls[i], 9), "holds a control character");
    assert_null(text_name_fault(BYTES(" ~\xc2\xa0"), 9));

    const char *const invalid[] = {"\x80", "a\xc3", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_string_equal(text_name_fault(span_text(invalid[i]), 9), "is not valid UTF-8");
        assert_false(text_is_utf8(span_text(invalid[i])));
    }
}

TEST(json_media_types_are_known_in_any_spelling)
{
    const char *const json[] = {"application/json", "Application/JSON", "application/json;v=1",
                                "application/json ; charset=utf-8", "application/ld+json"};
    const char *const others[] = {"", "json", "application/jsonl", "x-application/json",
                                  "text/plain; of=a+json"};
    for (size_t i = 0; i < COUNT_OF(json); i++)
        assert_true(text_is_json_media_type(span_text(json[i])));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(text_is_json_media_type(span_text(others[i])));
}

TEST(an_error_that_does_not_fit_is_cut_between_characters)
{
    struct error error;
    for (int spare = 0; spare < 3; spare++) {
        int room = (int)sizeof error.message - 1 - spare;
        error_describe(&error, STATUS_INVALID, "%*s€", room, "");
        assert_int_equal(strlen(error.message), room);
        room = (int)sizeof error.field - 1 - spare;
        error_within(&error, "%*s€", room, "");
        assert_int_equal(strlen(error.field), room);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_measured_in_bytes),
        cmocka_unit_test(a_name_is_utf8_without_control_characters),
        cmocka_unit_test(json_media_types_are_known_in_any_spelling),
        cmocka_unit_test(an_error_that_does_not_fit_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
