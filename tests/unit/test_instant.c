#include "base/instant.h"
#include "tests/unit/unit.h"

static void assert_formats_as(struct instant instant, const char *expected)
{
    char text[INSTANT_TEXT_BYTES];
    instant_format(instant, text);
    assert_string_equal(text, expected);
}

TEST(an_instant_is_written_with_the_decimals_it_needs)
{
    assert_formats_as((struct instant){951782400, 0}, "2000-02-29T00:00:00Z");
    assert_formats_as((struct instant){-1, 500000000}, "1969-12-31T23:59:59.500Z");
    assert_formats_as((struct instant){0, 1000}, "1970-01-01T00:00:00.000001Z");
    assert_formats_as(INSTANT_MIN, "0001-01-01T00:00:00Z");
    assert_formats_as(INSTANT_MAX, "9999-12-31T23:59:59.999999999Z");
}

TEST(only_the_years_1_to_9999_are_valid)
{
    assert_true(instant_is_valid(INSTANT_MIN));
    assert_true(instant_is_valid(INSTANT_MAX));
    assert_false(instant_is_valid((struct instant){INSTANT_MIN.seconds - 1, 0}));
    assert_false(instant_is_valid((struct instant){INSTANT_MAX.seconds + 1, 0}));
    assert_false(instant_is_valid((struct instant){0, -1}));
    assert_false(instant_is_valid((struct instant){0, 1000000000}));
}

TEST(instants_are_ordered_by_seconds_and_then_nanos)
{
    const struct instant ordered[] = {INSTANT_MIN, {-1, 9}, {0, 0}, {0, 1}, {1, 0}, INSTANT_MAX};
    for (size_t i = 0; i < COUNT_OF(ordered); i++)
        for (size_t j = 0; j < COUNT_OF(ordered); j++)
            assert_int_equal(instant_before(ordered[i], ordered[j]), i < j);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instant_is_written_with_the_decimals_it_needs),
        cmocka_unit_test(only_the_years_1_to_9999_are_valid),
        cmocka_unit_test(instants_are_ordered_by_seconds_and_then_nanos),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
