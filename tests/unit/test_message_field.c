#include "base/message.h"
#include "base/wire.h"
#include "quipu/v1/event_store.pb-c.h"
#include "quipu/v1/failure.pb-c.h"
#include "quipu/v1/groups.pb-c.h"
#include "tests/unit/unit.h"

enum {
    NUMBER = 19
};

static void assert_packs_as_protobuf_c(const void *message)
{
    struct arena arena = {0};
    struct buffer ours = {0};
    struct buffer theirs = {0};
    buffer_add_text(&ours, "before");
    buffer_add_text(&theirs, "before");
    message_pack_field(NUMBER, message, &ours);
    wire_add_bytes_field(&theirs, NUMBER, message_encode(message, &arena));
    assert_span_equal(buffer_span(&ours), buffer_span(&theirs));
    buffer_free(&ours);
    buffer_free(&theirs);
    arena_free(&arena);
}

static void assert_repacks(const ProtobufCMessageDescriptor *type, struct span bytes)
{
    struct arena arena = {0};
    void *message = message_unpack(type, bytes, &arena, SIZE_MAX);
    assert_non_null(message);
    assert_packs_as_protobuf_c(message);
    arena_free(&arena);
}

TEST(inner_messages_of_every_length_are_framed)
{
    const size_t leaps[] = {16, 1 << 7, 1 << 14, 1 << 21};
    uint8_t *payload = memory_new(leaps[COUNT_OF(leaps) - 1], 1);
    for (size_t i = 0; i < leaps[COUNT_OF(leaps) - 1]; i++)
        payload[i] = (uint8_t)(i % 251);
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    Quipu__V1__StreamAppend stream = QUIPU__V1__STREAM_APPEND__INIT;
    stream.events = (Quipu__V1__NewEvent *[]){&event, &event};
    for (stream.n_events = 1; stream.n_events <= 2; stream.n_events++) {
        for (size_t i = 0; i < COUNT_OF(leaps); i++) {
            for (size_t size = leaps[i] - 16; size <= leaps[i]; size++) {
                event.data = message_bytes(span_of(payload, size));
                assert_packs_as_protobuf_c(&stream);
            }
        }
    }
    free(payload);
}

TEST(numbers_keep_their_sign_and_width)
{
    Quipu__V1__Failure failure = QUIPU__V1__FAILURE__INIT;
    failure.reason = QUIPU__V1__REASON__REASON_SKIPPED;
    failure.code = -2;
    failure.position = UINT64_MAX;
    Quipu__V1__AppendResponse answer = QUIPU__V1__APPEND_RESPONSE__INIT;
    answer.duplicate = 7;
    answer.raised_times = UINT32_MAX;
    failure.first_answer = &answer;
    assert_packs_as_protobuf_c(&failure);
    assert_repacks(&quipu__v1__consume_request__descriptor, BYTES("\x12\x04\x00\x83\x01\x04"));
}

TEST(a_zero_that_was_chosen_is_sent)
{
    assert_repacks(&quipu__v1__stream_append__descriptor, BYTES("\x10\x00"));
    assert_repacks(&quipu__v1__stream_append__descriptor, BYTES("\x18\x01"));
    assert_repacks(&quipu__v1__append_request__descriptor, BYTES("\x12\x00"));
}

TEST(a_chosen_message_that_is_missing_is_not_sent)
{
    Quipu__V1__AppendResult result = QUIPU__V1__APPEND_RESULT__INIT;
    result.outcome_case = QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE;
    assert_packs_as_protobuf_c(&result);
}

TEST(fields_of_a_newer_contract_are_passed_on)
{
    assert_repacks(&quipu__v1__append_request__descriptor, BYTES("\x1a\x01k\x78\x05\x72\x02hi"));
}

TEST(an_empty_text_is_sent_only_in_a_list)
{
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = NULL;
    event.tags = (char *[]){"", "a"};
    event.n_tags = 2;
    assert_packs_as_protobuf_c(&event);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inner_messages_of_every_length_are_framed),
        cmocka_unit_test(numbers_keep_their_sign_and_width),
        cmocka_unit_test(a_zero_that_was_chosen_is_sent),
        cmocka_unit_test(a_chosen_message_that_is_missing_is_not_sent),
        cmocka_unit_test(fields_of_a_newer_contract_are_passed_on),
        cmocka_unit_test(an_empty_text_is_sent_only_in_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
