#include "base/wire.h"
#include "tests/unit/unit.h"

TEST(varints_of_every_length_read_back)
{
    struct buffer output = {0};
    for (int bits = 1; bits <= 64; bits++) {
        uint64_t written = UINT64_MAX >> (64 - bits);
        output.size = 0;
        wire_add_varint(&output, written);
        assert_int_equal(output.size, (bits + 6) / 7);

        struct span input = buffer_span(&output);
        uint64_t read = 0;
        assert_true(wire_read_varint(&input, &read));
        assert_int_equal(read, written);
        assert_int_equal(input.size, 0);
    }
    buffer_free(&output);
}

TEST(fields_are_written_as_protobuf_writes_them)
{
    struct buffer output = {0};
    wire_add_integer_field(&output, 1, 150);
    wire_add_bytes_field(&output, 16, BYTES("hi"));
    assert_span_equal(buffer_span(&output), BYTES("\x08\x96\x01\x82\x01\x02hi"));
    buffer_free(&output);
}

TEST(a_field_is_read_whole_or_not_at_all)
{
    const char *const fields[] = {"\x08\x96\x01", "\x09stuvwxyz", "\x0a\x02hi", "\x0dwxyz"};
    const enum wire_type types[] = {WIRE_VARINT, WIRE_FIXED64, WIRE_BYTES, WIRE_FIXED32};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct span input = span_text(fields[i]);
        struct wire_field field = {0};
        assert_true(wire_read_field(&input, &field));
        assert_int_equal(field.number, 1);
        assert_int_equal(field.type, types[i]);
        assert_int_equal(input.size, 0);
        for (size_t size = 0; size < strlen(fields[i]); size++) {
            input = span_of(fields[i], size);
            assert_false(wire_read_field(&input, &field));
        }
    }
}

TEST(malformed_fields_are_refused)
{
    const char *const fields[] = {
        "\x02\x01x",                                        /* number 0 */
        "\x0b\x0c",                                         /* a group */
        "\x0e\x01",                                         /* no such type */
        "\x88\x80\x80\x80\x10\x01",                         /* a tag past 32 bits */
        "\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", /* a varint of 11 bytes */
        "\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x02",     /* a varint past 64 bits */
        "\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01x",    /* a length that would wrap */
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct span input = span_text(fields[i]);
        struct wire_field field;
        assert_false(wire_read_field(&input, &field));
    }
}

TEST(big_endian_puts_the_highest_byte_first)
{
    uint8_t bytes[8];
    big_endian_put(bytes, 0x0102030405060708);
    assert_memory_equal(bytes, "\1\2\3\4\5\6\7\10", 8);
    assert_int_equal(big_endian_get(bytes), 0x0102030405060708);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varints_of_every_length_read_back),
        cmocka_unit_test(fields_are_written_as_protobuf_writes_them),
        cmocka_unit_test(a_field_is_read_whole_or_not_at_all),
        cmocka_unit_test(malformed_fields_are_refused),
        cmocka_unit_test(big_endian_puts_the_highest_byte_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
