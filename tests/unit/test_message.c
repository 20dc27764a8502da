#include "base/message.h"
#include "base/wire.h"
#include "quipu/v1/failure.pb-c.h"
#include "quipu/v1/groups.pb-c.h"
#include "tests/unit/unit.h"

enum {
    STREAM_APPEND_EVENTS = 4,
    NEW_EVENT_DATA = 2,
    NEW_EVENT_TAGS = 7
};

static enum status check(const ProtobufCMessageDescriptor *type, struct span bytes,
                         struct error *error)
{
    struct arena arena = {0};
    void *message;
    enum status status = message_decode(type, bytes, &arena, &message, error);
    arena_free(&arena);
    return status;
}

/* Checks a StreamAppend whose second event has the field twice: empty, and with `value`. */
static enum status check_event_field(uint32_t number, struct span value, struct error *error)
{
    struct buffer event = {0};
    wire_add_bytes_field(&event, number, BYTES(""));
    wire_add_bytes_field(&event, number, value);
    struct buffer part = {0};
    wire_add_bytes_field(&part, STREAM_APPEND_EVENTS, BYTES(""));
    wire_add_bytes_field(&part, STREAM_APPEND_EVENTS, buffer_span(&event));
    enum status status = check(&quipu__v1__stream_append__descriptor, buffer_span(&part), error);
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
    assert_int_equal(check(failure, BYTES("\x08\x01"), &error), STATUS_OK);
    assert_int_equal(check(failure, BYTES("\x08\x7f"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "reason");
    assert_int_equal(check(failure, BYTES("\x18\x01"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "message");
    assert_int_equal(check(failure, BYTES("\x1a\x05hi"), &error), STATUS_INVALID);
    assert_string_equal(error.field, "request");
}

static void assert_decodes_as_protobuf_c(const ProtobufCMessageDescriptor *type, struct span bytes)
{
    struct arena arena = {0};
    struct error error;
    void *ours;
    assert_int_equal(message_decode(type, bytes, &arena, &ours, &error), STATUS_OK);
    assert_span_equal(message_encode(ours, &arena),
                      message_encode(message_unpack(type, bytes, &arena, SIZE_MAX), &arena));
    arena_free(&arena);
}

TEST(a_field_that_comes_twice_is_replaced_or_listed)
{
    const ProtobufCMessageDescriptor *part = &quipu__v1__stream_append__descriptor;
    assert_decodes_as_protobuf_c(part, BYTES("\x0a\x01x\x0a\x02yz"));
    assert_decodes_as_protobuf_c(part, BYTES("\x10\xff\xff\xff\xff\x7f\x18\x05"));
    assert_decodes_as_protobuf_c(part, BYTES("\x18\x01\x10\x00"));
    const ProtobufCMessageDescriptor *event = &quipu__v1__new_event__descriptor;
    assert_decodes_as_protobuf_c(event, BYTES("\x3a\x01x\x12\x01\x00\x3a\x00\x3a\x01z"));
}

TEST(a_message_that_comes_twice_is_merged)
{
    struct arena arena = {0};
    struct error error;
    Quipu__V1__NewEvent *event;
    assert_int_equal(message_decode(&quipu__v1__new_event__descriptor,
                                    BYTES("\x42\x02\x08\x07\x42\x02\x10\x09"), &arena,
                                    (void **)&event, &error),
                     STATUS_OK);
    assert_int_equal(event->occurred_at->seconds, 7);
    assert_int_equal(event->occurred_at->nanos, 9);
    arena_free(&arena);
}

TEST(numbers_may_come_packed_or_one_by_one)
{
    const ProtobufCMessageDescriptor *consume = &quipu__v1__consume_request__descriptor;
    assert_decodes_as_protobuf_c(consume,
                                 BYTES("\x10\x01\x12\x04\x02\x83\x01\x04\x10\x05\x12\x00"));
    struct error error;
    assert_int_equal(check(consume, BYTES("\x12\x01\x83"), &error), STATUS_INVALID);
    assert_int_equal(check(consume, BYTES("\x15\x01\x01\x01\x01"), &error), STATUS_INVALID);
}

TEST(decoding_gives_up_on_a_million_empty_events)
{
    struct buffer bytes = {0};
    for (int i = 0; i < 1000000; i++)
        wire_add_bytes_field(&bytes, STREAM_APPEND_EVENTS, BYTES(""));
    struct error error;
    assert_int_equal(check(&quipu__v1__stream_append__descriptor, buffer_span(&bytes), &error),
                     STATUS_INVALID);
    assert_string_equal(error.message, "has too many parts");
    buffer_free(&bytes);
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
        cmocka_unit_test(a_field_that_comes_twice_is_replaced_or_listed),
        cmocka_unit_test(a_message_that_comes_twice_is_merged),
        cmocka_unit_test(numbers_may_come_packed_or_one_by_one),
        cmocka_unit_test(decoding_gives_up_on_a_million_empty_events),
        cmocka_unit_test(unpacking_gives_up_at_the_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
