#include "crypto/random.h"
#include "crypto/secret.h"
#include "tests/unit/unit.h"

static const struct secret KEY = {{1, 2, 3}};
static const struct secret OTHER_KEY = {{1, 2, 4}};
static const char TEXT[] = "ada@example.com, 12 Crescent Road";

TEST(a_mask_hides_its_text_anew_each_time_and_only_its_key_lifts_it)
{
    uint8_t masked[2][NONCE_BYTES + sizeof TEXT];
    for (size_t i = 0; i < COUNT_OF(masked); i++) {
        secret_mask(&KEY, span_of(TEXT, sizeof TEXT), masked[i]);
        assert_memory_not_equal(masked[i] + NONCE_BYTES, TEXT, sizeof TEXT);
    }
    assert_memory_not_equal(masked[0] + NONCE_BYTES, masked[1] + NONCE_BYTES, sizeof TEXT);

    uint8_t plain[sizeof TEXT];
    secret_unmask(&KEY, span_of(masked[0], sizeof masked[0]), plain);
    assert_memory_equal(plain, TEXT, sizeof TEXT);
    secret_unmask(&OTHER_KEY, span_of(masked[0], sizeof masked[0]), plain);
    assert_memory_not_equal(plain, TEXT, sizeof TEXT);
}

int main(void)
{
    struct error error;
    if (random_start(&error) != STATUS_OK)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_hides_its_text_anew_each_time_and_only_its_key_lifts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
