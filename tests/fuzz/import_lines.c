/* The input is a line to import, and also a time. What is accepted must be a request that can be
 * sent, and must come back the same from the line that an export would write. */
#include <sodium.h>
#include <time.h>

#include "base/json.h"
#include "base/message.h"
#include "base/text.h"
#include "base/wire.h"
#include "clients/cli/event_print.h"
#include "clients/cli/import/line.h"
#include "clients/cli/input.h"
#include "clients/cli/time_text.h"
#include "tests/fuzz/harness/fuzz.h"

/* Takes the input's first bytes for a time and a zone, which the C library then writes. */
static void check_spellings(struct span input, struct arena *arena)
{
    static const char *const formats[] = {"%FT%T%z", "%Y%m%dT%H%M%S%z", "%a, %d %b %Y %T %z",
                                          "%Y/%m/%d %I:%M:%S %p %z", "%a %b %d %Y %T GMT%z"};
    enum {
        DAY_MINUTES = 24 * 60
    };
    if (input.size < sizeof(uint64_t))
        return;
    uint64_t number = big_endian_get(input.data);
    time_t local = (time_t)(number % 250000000000) - 20000000000; /* the years 1336 to 9258 */
    struct tm time;
    gmtime_r(&local, &time);
    time.tm_gmtoff = ((long)(number % (2 * DAY_MINUTES - 1)) - (DAY_MINUTES - 1)) * 60;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char text[64];
        Google__Protobuf__Timestamp *read;
        bool has_zone;
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        strftime(text, sizeof text, formats[i], &time);
        CHECK(time_text_parse(text, arena, &read, &has_zone) == NULL && has_zone);
        CHECK(read->seconds == local - time.tm_gmtoff && read->nanos == 0);
    }
}

static void check_time(const char *text, struct arena *arena)
{
    Google__Protobuf__Timestamp *time;
    Google__Protobuf__Timestamp *again;
    bool has_zone;
    if (time_text_parse(text, arena, &time, &has_zone) != NULL)
        return;
    char written[INSTANT_TEXT_BYTES];
    CHECK(instant_is_valid(instant_of(time)));
    instant_format(instant_of(time), written);
    CHECK(time_text_parse(written, arena, &again, &has_zone) == NULL && has_zone);
    CHECK(again->seconds == time->seconds && again->nanos == time->nanos);
}

static struct span exported(const struct one_event *append, struct arena *arena)
{
    const Quipu__V1__NewEvent *sent = &append->event;
    Quipu__V1__Event event = QUIPU__V1__EVENT__INIT;
    event.stream = append->stream.stream;
    if (append->stream.expectation_case == QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION)
        event.version = append->stream.expected_version + 1;
    event.type = sent->type;
    event.schema_version = sent->schema_version;
    event.content_type = sent->content_type;
    event.id = sent->id;
    event.recorded_at = sent->recorded_at;
    event.occurred_at = sent->occurred_at;
    event.tags = sent->tags;
    event.n_tags = sent->n_tags;
    event.metadata = (Quipu__V1__Event__MetadataEntry **)sent->metadata;
    event.n_metadata = sent->n_metadata;
    event.personal = sent->personal;
    event.n_personal = sent->n_personal;
    event.erased = sent->erased;
    event.n_erased = sent->n_erased;
    event.data = sent->data;

    struct output output = {0};
    event_print_exact(&output, &event);
    struct span rest = buffer_span(&output.lines);
    struct span line = take_part(&rest, '\n', arena);
    CHECK(rest.size == 0);
    buffer_free(&output.lines);
    return line;
}

/* Base64 spells given bytes in one way only, but for line breaks. */
static void check_base64(struct span line, struct span payload, struct arena *arena)
{
    struct span value;
    if (!json_member(json_trim(without_byte_order_mark(line)), "data_base64", &value) ||
        json_kind(value) != JSON_STRING)
        return;
    size_t room = sodium_base64_encoded_len(payload.size, sodium_base64_VARIANT_ORIGINAL);
    const char *expected = sodium_bin2base64(arena_allocate(arena, room), room, payload.data,
                                             payload.size, sodium_base64_VARIANT_ORIGINAL);
    struct buffer text = {0};
    json_unescape(value, &text);
    for (size_t i = 0; i < text.size; i++)
        CHECK(text.data[i] == '\r' || text.data[i] == '\n' || text.data[i] == (uint8_t)*expected++);
    buffer_free(&text);
}

void fuzz(struct span input, struct arena *arena)
{
    check_spellings(input, arena);
    check_time(arena_text(arena, input), arena);
    struct line line;
    struct span text = take_part(&input, '\n', arena);
    if (is_refused(line_parse(text, arena, &line, &error)) || line.append == NULL)
        return;
    Quipu__V1__NewEvent *event = &line.append->event;
    check_base64(text, message_span(event->data), arena);
    CHECK_OK(instant_check(event->occurred_at, "occurred_at", &error));
    CHECK_OK(instant_check(event->recorded_at, "recorded_at", &error));

    /* As the server would fill them in, or refuse the event. */
    event->schema_version += event->schema_version == 0;
    if (event->content_type[0] == '\0')
        event->content_type = "application/json";
    struct span request = message_encode(&line.append->request, arena);
    void *decoded;
    CHECK_OK(
        message_decode(&quipu__v1__append_request__descriptor, request, arena, &decoded, &error));
    if (text_is_json_media_type(span_text(event->content_type)) && event->data.len > 0 &&
        !json_check(message_span(event->data), JSON_MAX_DEPTH, NULL))
        return;

    struct line again;
    CHECK_OK(line_parse(exported(line.append, arena), arena, &again, &error));
    CHECK(span_equals(request, message_encode(&again.append->request, arena)));
}
