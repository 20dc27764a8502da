#include "crypto/box_series.h"
#include "crypto/random.h"
#include "tests/unit/unit.h"

enum {
    LONGEST = 300
};

static const struct secret KEY = {{1, 2, 3}};

TEST(libsodium_opens_a_box_of_any_size_with_any_context)
{
    uint8_t text[2 * LONGEST];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (uint8_t)(i * 7);
    struct box_series series;
    box_series_start(&series);
    box_series_use_key(&series, &KEY);
    for (size_t size = 0; size <= LONGEST; size++) {
        for (size_t context_size = 0; context_size <= LONGEST; context_size++) {
            struct span plain = span_of(text, size);
            struct span context = span_of(text + LONGEST, context_size);
            uint8_t *box = memory_new(size + BOX_OVERHEAD_BYTES, 1);
            uint8_t opened[LONGEST];
            box_series_seal(&series, context, plain, box);
            assert_true(
                secret_open(&KEY, context, span_of(box, size + BOX_OVERHEAD_BYTES), opened));
            assert_span_equal(span_of(opened, size), plain);
            free(box);
        }
    }
}

static int compare_nonces(const void *left, const void *right)
{
    return memcmp(left, right, NONCE_BYTES);
}

TEST(no_nonce_comes_twice_within_a_series_or_across_them)
{
    static uint8_t boxes[LONGEST * LONGEST][BOX_OVERHEAD_BYTES];
    struct box_series series;
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        if (i % LONGEST == 0)
            box_series_start(&series);
        if (i % 7 == 0 || i % LONGEST == 0)
            box_series_use_key(&series, &KEY);
        box_series_seal(&series, (struct span){0}, (struct span){0}, boxes[i]);
    }
    qsort(boxes, COUNT_OF(boxes), sizeof *boxes, compare_nonces);
    for (size_t i = 1; i < COUNT_OF(boxes); i++)
        assert_int_not_equal(compare_nonces(boxes[i - 1], boxes[i]), 0);
}

int main(void)
{
    struct error error;
    if (random_start(&error) != STATUS_OK)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libsodium_opens_a_box_of_any_size_with_any_context),
        cmocka_unit_test(no_nonce_comes_twice_within_a_series_or_across_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
