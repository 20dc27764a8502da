/* For inputs that are a byte and then protobuf. A change of size deep in a message would spoil the
 * lengths around it, so this changes one field and writes them anew. */
#include "base/wire.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static size_t draw(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % count;
}

/* 0 if `bytes` are no message. */
static size_t count_fields(struct span bytes)
{
    size_t count = 0;
    for (struct wire_field field; wire_read_field(&bytes, &field);)
        count++;
    return bytes.size == 0 ? count : 0;
}

static void mutate_bytes(struct span bytes, struct buffer *output)
{
    enum {
        GROWTH_BYTES = 300
    };
    uint8_t *start = buffer_reserve(output, bytes.size + GROWTH_BYTES);
    buffer_add(output, bytes);
    output->size -= bytes.size;
    output->size += LLVMFuzzerMutate(start, bytes.size, bytes.size + GROWTH_BYTES);
}

static void mutate(struct span bytes, uint64_t *state, struct buffer *output)
{
    size_t count = count_fields(bytes);
    if (count == 0 || draw(state, 8) == 0) {
        mutate_bytes(bytes, output);
        return;
    }
    struct wire_field field = {0};
    struct span rest = bytes;
    const uint8_t *start = bytes.data;
    for (size_t left = 1 + draw(state, count); left > 0; left--) {
        start = rest.data;
        wire_read_field(&rest, &field);
    }
    buffer_add(output, span_between(bytes.data, start));

    size_t choice = draw(state, 16);
    if (choice == 0) /* Repeat it. At 1, drop it. */
        buffer_add(output, span_between(start, rest.data));
    if (choice != 1 && field.type == WIRE_BYTES) {
        struct buffer inner = {0};
        mutate(field.bytes, state, &inner);
        wire_add_bytes_field(output, field.number, buffer_span(&inner));
        buffer_free(&inner);
    } else if (choice != 1) {
        LLVMFuzzerMutate((uint8_t *)&field.integer, sizeof field.integer, sizeof field.integer);
        wire_add_integer_field(output, field.number, choice < 8 ? draw(state, 12) : field.integer);
    }
    buffer_add(output, rest);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    if (size == 0 || draw(&state, 16) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    struct buffer output = {0};
    buffer_add_byte(&output, data[0]);
    mutate(span_of(data + 1, size - 1), &state, &output);
    size = smaller(output.size, max_size);
    memcpy(data, output.data, size);
    buffer_free(&output);
    return size;
}
