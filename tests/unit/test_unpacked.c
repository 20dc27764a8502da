#include "store/log/unpacked.h"
#include "tests/unit/unit.h"

enum {
    RECORD_COUNT = 300,
    PAYLOAD_BYTES = 20 * 1024
};

/* Two letters at random, which compress but not too well. */
static void add_record(struct records *records, uint64_t position)
{
    static uint8_t payload[PAYLOAD_BYTES];
    uint64_t state = position;
    for (size_t i = 0; i < sizeof payload; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        payload[i] = state >> 63 ? 'a' : 'b';
    }
    records_add(records, &(struct entry_parts){.position = position,
                                               .append_end = position,
                                               .version = position,
                                               .origin = 1,
                                               .stream = span_text("cart-7"),
                                               .data = span_of(payload, sizeof payload)});
    records_close(records);
}

TEST(each_record_gives_its_own_entries_whether_kept_or_pushed_out)
{
    struct records records = {0};
    for (uint64_t position = 1; position <= RECORD_COUNT; position++)
        add_record(&records, position);
    static struct record stored[RECORD_COUNT];
    static struct record plain[RECORD_COUNT];
    struct span stored_bytes = buffer_span(&records.bytes);
    struct span plain_bytes = buffer_span(&records.plain);
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        assert_true(records_next(&stored_bytes, &stored[i]));
        assert_true(records_next(&plain_bytes, &plain[i]));
        assert_true(record_is_compressed(&stored[i]));
    }

    struct unpacked *unpacked = unpacked_new();
    struct buffer room = {0};
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        const size_t order[] = {i, i / 2, i};
        for (size_t j = 0; j < COUNT_OF(order); j++)
            assert_true(span_equals(unpacked_entries(unpacked, &stored[order[j]], &room),
                                    plain[order[j]].body));
    }
    buffer_free(&room);
    unpacked_free(unpacked);
    records_free(&records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_record_gives_its_own_entries_whether_kept_or_pushed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
