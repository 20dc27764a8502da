#include "base/message.h"
#include "base/wire.h"
#include "quipu/v1/failure.pb-c.h"
#include "tests/unit/unit.h"

enum {
    STREAM_APPEND_EVENTS = 4,
    NEW_EVENT_DATA = 2,
    NEW_EVENT_TAGS = 7
};

/* Checks a StreamAppend whose second event has the field twice: empty, and with `value`. */
static enum status check_event_field(uint32_t number, struct span value, struct error *error)
{
    struct buffer event = {0};
    wire_add_bytes_field(&event, number, BYTES(""));
    wire_add_bytes_field(&event, number, value);
    struct buffer part = {0};
    wire_add_bytes_field(&part, STREAM_APPEND_EVENTS, BYTES(""));
    wire_add_bytes_field(&part, STREAM_APPEND_EVENTS, buffer_span(&event));
    enum status status =
        message_check(&quipu__v1__stream_append__descriptor, buffer_span(&part), error);
    buffer_free(&part);
    buffer_free(&event);
    return status;
}

TEST(a_bad_string_is_blamed_by_its_whole_path)
{
    struct error error;
    assert_int_equal(check_event_field(NEW_EVENT_TAGS, BYTES("a\0b"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "events[1].tags[1]");
    assert_string_equal(error.message, "holds a NUL");
    assert_int_equal(check_event_field(NEW_EVENT_TAGS, BYTES("\xff"), &error), STATUS_INVALID);
    assert_string_equal(error.message, "is not valid UTF-8");
}

TEST(bytes_may_hold_anything_but_a_field_must_be_known)
{
    struct error error;
    assert_int_equal(check_event_field(NEW_EVENT_DATA, BYTES("\0\xff"), &error), STATUS_OK);
    assert_int_equal(check_event_field(999, BYTES(""), &error), STATUS_INVALID);
    assert_string_equal(error.field, "events[1]");
}

TEST(unknown_enum_values_wrong_wire_types_and_cut_messages_are_refused)
{
    const ProtobufCMessageDescriptor *failure = &quipu__v1__failure__descriptor;
    struct error error;
    assert_int_equal(message_check(failure, BYTES("\x08\x01"), &error), STATUS_OK);
    assert_int_equal(message_check(failure, BYTES("\x08\x7f"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "reason");
    assert_int_equal(message_check(failure, BYTES("\x18\x01"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "message");
    assert_int_equal(message_check(failure, BYTES("\x1a\x05hi"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "");
}

TEST(unpacking_gives_up_at_the_memory_limit)
{
    const ProtobufCMessageDescriptor *part = &quipu__v1__stream_append__descriptor;
    struct buffer bytes = {0};
    for (int i = 0; i < 10000; i++)
        wire_add_bytes_field(&bytes, STREAM_APPEND_EVENTS, BYTES(""));
    struct arena arena = {0};
    assert_null(message_unpack(part, buffer_span(&bytes), &arena, 64 * 1024));
    arena_reset(&arena);

    void *message = message_unpack(part, buffer_span(&bytes), &arena, 64 * 1024 * 1024);
    assert_non_null(message);
    struct buffer packed = {0};
    message_pack(message, &packed);
    assert_span_equal(buffer_span(&packed), buffer_span(&bytes));
    buffer_free(&packed);
    arena_free(&arena);
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_string_is_blamed_by_its_whole_path),
        cmocka_unit_test(bytes_may_hold_anything_but_a_field_must_be_known),
        cmocka_unit_test(unknown_enum_values_wrong_wire_types_and_cut_messages_are_refused),
        cmocka_unit_test(unpacking_gives_up_at_the_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
