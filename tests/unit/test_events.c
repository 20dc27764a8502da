#include "base/event_fields.h"
#include "base/message.h"
#include "clients/c/events.h"
#include "quipu/v1/event_store.pb-c.h"
#include "tests/unit/unit.h"

/* As protobuf-c packs it, with fields that the reader has no place for. */
static void add_full_event(struct buffer *response)
{
    Google__Protobuf__Timestamp time = GOOGLE__PROTOBUF__TIMESTAMP__INIT;
    time.seconds = 1700000000;
    time.nanos = 5;
    Quipu__V1__Event event = QUIPU__V1__EVENT__INIT;
    event.stream = "cart-7";
    event.version = 3;
    event.position = 300;
    event.recorded_at = event.occurred_at = &time;
    event.type = "ItemAdded";
    event.schema_version = 2;
    event.content_type = "application/json";
    event.id = "first";
    event.n_tags = 2;
    event.tags = (char *[]){"red", "large"};
    event.data = message_bytes(BYTES("{}"));
    event.stored_schema_version = 1;
    message_pack_field(1, &event, response);
}

TEST(events_are_read_in_place_and_leave_the_rest_of_their_response)
{
    struct buffer response = {0};
    add_full_event(&response);
    wire_add_bytes_field(&response, 1, BYTES("\x18\x09"));
    wire_add_integer_field(&response, 2, 7);

    struct span rest = buffer_span(&response);
    struct quipu_event event;
    assert_true(quipu_event_next(&rest, &event));
    assert_span_equal(event.stream, BYTES("cart-7"));
    assert_int_equal(event.version, 3);
    assert_int_equal(event.position, 300);
    assert_int_equal(event.recorded_at.seconds, 1700000000);
    assert_int_equal(event.recorded_at.nanos, 5);
    assert_span_equal(event.type, BYTES("ItemAdded"));
    assert_int_equal(event.schema_version, 2);
    assert_span_equal(event.content_type, BYTES("application/json"));
    assert_span_equal(event.id, BYTES("first"));
    assert_span_equal(event.data, BYTES("{}"));

    assert_true(quipu_event_next(&rest, &event));
    assert_int_equal(event.position, 9);
    assert_int_equal(event.version + event.stream.size + event.data.size, 0);
    assert_false(quipu_event_next(&rest, &event));
    assert_span_equal(rest, BYTES("\x10\x07"));
    buffer_free(&response);
}

TEST(fields_may_come_in_any_order_and_the_last_one_counts)
{
    struct buffer fields = {0};
    wire_add_bytes_field(&fields, EVENT_DATA, BYTES("{}"));
    wire_add_integer_field(&fields, EVENT_POSITION, 4);
    wire_add_integer_field(&fields, 1000, 1);
    wire_add_integer_field(&fields, EVENT_POSITION, 5);
    wire_add_bytes_field(&fields, EVENT_STREAM, BYTES("cart-7"));
    struct buffer response = {0};
    wire_add_bytes_field(&response, 1, buffer_span(&fields));

    struct span rest = buffer_span(&response);
    struct quipu_event event;
    assert_true(quipu_event_next(&rest, &event));
    assert_span_equal(event.data, BYTES("{}"));
    assert_int_equal(event.position, 5);
    assert_span_equal(event.stream, BYTES("cart-7"));
    buffer_free(&response);
    buffer_free(&fields);
}

TEST(an_event_that_is_cut_short_is_not_taken)
{
    const struct span responses[] = {BYTES("\x0a\x03\x18\x09"), BYTES("\x0a\x02\x18\x89"),
                                     BYTES("\x0a\x03\x62\x02{"), BYTES("\x0a\x01\x0a")};
    for (size_t i = 0; i < COUNT_OF(responses); i++) {
        uint8_t *copy = exact_copy(responses[i]);
        struct span rest = span_of(copy, responses[i].size);
        struct quipu_event event;
        assert_false(quipu_event_next(&rest, &event));
        assert_span_equal(rest, responses[i]);
        free(copy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_read_in_place_and_leave_the_rest_of_their_response),
        cmocka_unit_test(fields_may_come_in_any_order_and_the_last_one_counts),
        cmocka_unit_test(an_event_that_is_cut_short_is_not_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
