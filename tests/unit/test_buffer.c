#include "base/buffer.h"
#include "tests/unit/unit.h"

TEST(room_beyond_a_limit_is_given_back_and_none_is_added)
{
    struct buffer buffer = {0};
    buffer_reserve(&buffer, 100000);
    buffer_add_text(&buffer, "kept");
    buffer_limit_room(&buffer, 10);
    assert_int_equal(buffer.capacity, 14);
    buffer_limit_room(&buffer, 1000);
    assert_int_equal(buffer.capacity, 14);

    buffer_add_text(&buffer, " while it grows again");
    assert_span_equal(buffer_span(&buffer), BYTES("kept while it grows again"));
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(room_beyond_a_limit_is_given_back_and_none_is_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
