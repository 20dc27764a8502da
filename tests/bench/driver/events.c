#include "tests/bench/driver/events.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"

/* Enough that a compressed block seldom holds the same payload twice. */
enum {
    PAYLOADS = 16384,
    CACHE_LINE_BYTES = 64
};

static const char *const types[] = {"OrderPlaced",   "ItemAdded",    "ItemRemoved",
                                    "AddressChosen", "PaymentTaken", "OrderShipped"};
static const char *const words[] = {
    "after", "bell",   "blue",   "box",    "call",   "corner", "door",    "early",
    "floor", "friday", "front",  "garden", "gate",   "gift",   "handle",  "invoice",
    "keep",  "leave",  "monday", "noon",   "office", "parcel", "please",  "porch",
    "ring",  "second", "shed",   "side",   "twice",  "under",  "upright", "wrap"};

static const char BEFORE_CUSTOMER[] = "{\"customerId\":\"";

static uint8_t (*payloads)[EVENT_DATA_BYTES];

/* SplitMix64. */
uint64_t events_scatter(uint64_t value)
{
    value += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

static uint64_t draw(uint64_t *state)
{
    *state = events_scatter(*state);
    return *state;
}

static const char *draw_word(uint64_t *state)
{
    return words[draw(state) % COUNT_OF(words)];
}

static void add_payload(uint64_t seed, struct buffer *json)
{
    const struct span end = span_text("\"}");
    buffer_printf(json, "%s%016" PRIx64 "\"", BEFORE_CUSTOMER, draw(&seed));
    buffer_printf(json, ",\"email\":\"%s", draw_word(&seed));
    buffer_printf(json, "%" PRIu64 "@example.com\"", draw(&seed) % 10000);
    buffer_printf(json, ",\"sku\":\"%08" PRIX64 "\"", draw(&seed) >> 32);
    buffer_printf(json, ",\"quantity\":%" PRIu64, 1 + draw(&seed) % 20);
    buffer_printf(json, ",\"price\":\"%.2f\"", (double)(draw(&seed) % 100000) / 100);
    buffer_printf(json, ",\"address\":{\"street\":\"%s road", draw_word(&seed));
    buffer_printf(json, "\",\"postcode\":\"%05" PRIu64 "\"},\"note\":\"", draw(&seed) % 100000);
    while (json->size < EVENT_DATA_BYTES)
        buffer_printf(json, "%s ", draw_word(&seed));
    json->size = EVENT_DATA_BYTES - end.size;
    buffer_add(json, end);
}

void events_prepare(void)
{
    struct buffer json = {0};
    payloads = memory_new_table(PAYLOADS * sizeof *payloads);
    for (size_t i = 0; i < PAYLOADS; i++) {
        json.size = 0;
        add_payload(i, &json);
        memcpy(payloads[i], json.data, EVENT_DATA_BYTES);
    }
    buffer_free(&json);
}

/* snprintf() would take a good part of what a driver does for a small append. */
static void write_hex(char *text, uint64_t value)
{
    text[16] = '\0';
    for (int i = 15; i >= 0; i--, value >>= 4)
        text[i] = "0123456789abcdef"[value & 15];
}

void events_name_stream(uint64_t stream, char name[STREAM_NAME_BYTES])
{
    write_hex(stpcpy(name, "order-"), events_scatter(stream));
}

void events_name_subject(uint64_t subject, char name[SUBJECT_NAME_BYTES])
{
    write_hex(name, events_scatter(subject));
}

struct event events_get(uint64_t stream, uint64_t version)
{
    uint64_t choice = events_scatter(events_scatter(stream) + version);
    /* A real writer has just made its payload, and so has it in the processor's cache. */
    const uint8_t *payload = payloads[choice % PAYLOADS];
    for (size_t at = 0; at < EVENT_DATA_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch(payload + at);
    return (struct event){types[choice / PAYLOADS % COUNT_OF(types)],
                          span_of(payload, EVENT_DATA_BYTES)};
}

struct span events_with_subject(struct span data, const char *subject, struct arena *arena)
{
    uint8_t *copy = memcpy(arena_allocate(arena, data.size), data.data, data.size);
    memcpy(copy + strlen(BEFORE_CUSTOMER), subject, SUBJECT_NAME_BYTES - 1);
    return span_of(copy, data.size);
}
