#include "store/read/checkpoint.h"
#include "tests/unit/unit.h"

TEST(a_checkpoint_gives_back_its_position)
{
    const uint64_t positions[] = {0, 1, 9007199254740993, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        char text[CHECKPOINT_TEXT_BYTES];
        checkpoint_format(positions[i], &(struct head){.hash = {0xab}}, text);
        uint64_t position;
        assert_true(checkpoint_parse(text, &position));
        assert_int_equal(position, positions[i]);
    }
}

TEST(the_same_position_in_another_history_has_another_checkpoint)
{
    char ours[CHECKPOINT_TEXT_BYTES];
    char theirs[CHECKPOINT_TEXT_BYTES];
    checkpoint_format(7, &(struct head){0}, ours);
    checkpoint_format(7, &(struct head){.hash[CHECKPOINT_HASH_BYTES - 1] = 1}, theirs);
    assert_string_not_equal(ours, theirs);
}

TEST(other_text_is_no_checkpoint)
{
    const char *const others[] = {
        "",
        "7",
        "7-",
        "-0123456789abcdef",
        "+7-0123456789abcdef",
        "7-0123456789abcde",
        "7-0123456789abcdeg",
        "7-0123456789abcdef0",
        "18446744073709551616-0123456789abcdef",
    };
    uint64_t position;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(checkpoint_parse(others[i], &position));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checkpoint_gives_back_its_position),
        cmocka_unit_test(the_same_position_in_another_history_has_another_checkpoint),
        cmocka_unit_test(other_text_is_no_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
