#include "store/log/record.h"
#include "tests/unit/entries.h"
#include "tests/unit/unit.h"

/* The records of one append to a new store. Half of each payload is zeroes. */
static struct records records_of(uint64_t count, size_t data_bytes)
{
    struct arena arena = {0};
    struct records records = {0};
    unsigned seed = 1;
    for (uint64_t position = 1; position <= count; position++) {
        uint8_t *data = arena_new(&arena, data_bytes, 1);
        for (size_t i = 0; i < data_bytes / 2; i++)
            data[i] = (uint8_t)rand_r(&seed);
        struct entry_parts parts = {
            .stream = BYTES("cart-7"),
            .version = position,
            .position = position,
            .recorded_at = {-5, (int32_t)position},
            .body = body_of("Added", "xy", &arena),
            .data = span_of(data, data_bytes),
            .key = position == 1 ? BYTES("once") : BYTES(""),
            .append_end = count,
        };
        records_add(&records, &parts);
    }
    records_close(&records);
    arena_free(&arena);
    return records;
}

static struct record first_of(const struct records *records)
{
    struct span bytes = buffer_span(&records->bytes);
    struct record record = {0};
    assert_true(records_next(&bytes, &record));
    return record;
}

TEST(an_entry_holds_the_event_as_protobuf_reads_it)
{
    struct records records = records_of(2, 3);
    struct span entries = first_of(&records).body;
    struct entry entry;
    assert_true(entry_read(&entries, &entry));
    assert_span_equal(entry.key, BYTES("once"));
    assert_int_equal(entry.append_end, 2);
    assert_int_equal(entry_occurred_at(&entry).seconds, -5);

    Quipu__V1__Event *event = quipu__v1__event__unpack(NULL, entry.event.size, entry.event.data);
    assert_string_equal(event->stream, "cart-7");
    assert_int_equal(event->position, 1);
    assert_int_equal(event->recorded_at->seconds, -5);
    assert_string_equal(event->tags[1], "y");
    assert_span_equal(message_span(event->data), entry.data);
    quipu__v1__event__free_unpacked(event, NULL);
    records_free(&records);
}

TEST(an_entry_that_is_cut_short_is_refused)
{
    struct records records = records_of(1, 3);
    for (struct span whole = first_of(&records).body; whole.size-- > 0;) {
        uint8_t *copy = exact_copy(whole);
        struct span cut = span_of(copy, whole.size);
        struct entry entry;
        assert_false(entry_read(&cut, &entry));
        free(copy);
    }
    records_free(&records);
}

TEST(a_long_append_becomes_a_chain_of_records_with_every_entry)
{
    struct records records = records_of(100, 2000);
    struct span bytes = buffer_span(&records.bytes);
    struct head head = {0};
    struct buffer room = {0};
    int count = 0;
    for (struct record record; records_next(&bytes, &record); count++) {
        assert_true(record_follows(&record, &head));
        struct span entries = record_entries(&record, &room);
        assert_true(record.body.size < entries.size || entries.size < 8192);
        for (struct entry entry; entry_read(&entries, &entry);)
            assert_int_equal(entry.position, ++head.position);
        assert_int_equal(record.head.position, head.position);
        head = record.head;
    }
    assert_true(count >= 2 && count <= 20);
    assert_int_equal(head.events, 100);
    assert_int_equal(head.streams, 1);
    assert_int_equal(head.clock.nanos, 100);
    assert_memory_equal(head.hash, records.head.hash, HASH_BYTES);
    buffer_free(&room);
    records_free(&records);
}

TEST(a_compressed_record_that_is_cut_short_gives_no_entry)
{
    struct records records = records_of(10, 2000);
    struct record record = first_of(&records);
    struct buffer room = {0};
    assert_true(record_ends_append(&record));
    while (--record.body.size > 0) {
        struct span entries = record_entries(&record, &room);
        struct entry entry;
        assert_true(entries.size > 0 && !entry_read(&entries, &entry));
    }
    buffer_free(&room);
    records_free(&records);
}

TEST(a_record_follows_no_other_history)
{
    struct records records = records_of(1, 3);
    struct record record = first_of(&records);
    assert_true(record_follows(&record, &(struct head){0}));
    assert_false(record_follows(&record, &(struct head){.hash = {1}}));
    assert_false(record_follows(&record, &(struct head){.position = 1}));
    records_free(&records);
}

TEST(any_flipped_bit_breaks_the_chain)
{
    struct records records = records_of(3, 3);
    struct span whole = first_of(&records).bytes;
    for (size_t bit = 0; bit < 8 * whole.size; bit++) {
        uint8_t *copy = exact_copy(whole);
        copy[bit / 8] ^= 1U << bit % 8;
        struct record record;
        if (record_read(span_of(copy, whole.size), &record)) {
            assert_false(record_follows(&record, &(struct head){0}));
            /* Whatever it makes of them, the reader stays within the bytes. */
            for (struct entry entry; entry_read(&record.body, &entry);)
                assert_true(entry.data.size < whole.size);
        }
        free(copy);
    }
    records_free(&records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_holds_the_event_as_protobuf_reads_it),
        cmocka_unit_test(an_entry_that_is_cut_short_is_refused),
        cmocka_unit_test(a_long_append_becomes_a_chain_of_records_with_every_entry),
        cmocka_unit_test(a_compressed_record_that_is_cut_short_gives_no_entry),
        cmocka_unit_test(a_record_follows_no_other_history),
        cmocka_unit_test(any_flipped_bit_breaks_the_chain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
