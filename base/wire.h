/* The primitives of protobuf's encoding, for the places that pass bytes through without decoding
 * them, and big-endian integers, whose byte order is their numeric order.
 *
 * Readers take from the front of `*input` and return false if it is cut short or malformed. */
#pragma once

#include <endian.h>

#include "base/buffer.h"

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
};
enum {
    WIRE_VARINT_MAX_BYTES = 10,
    WIRE_HEAD_MAX_BYTES = 5 + WIRE_VARINT_MAX_BYTES /* the longest tag, and a value or length */
};

struct wire_field {
    uint32_t number;
    enum wire_type type;
    uint64_t integer;  /* of a WIRE_VARINT */
    struct span bytes; /* of the others */
};

__attribute__((always_inline)) static inline bool wire_read_varint(struct span *input,
                                                                   uint64_t *value)
{
    uint64_t sum = 0;
#pragma GCC unroll 10
    for (size_t i = 0; i < WIRE_VARINT_MAX_BYTES; i++) {
        if (i == input->size)
            break;
        sum |= (uint64_t)(input->data[i] & 0x7f) << (7 * i);
        if (input->data[i] < (i < WIRE_VARINT_MAX_BYTES - 1 ? 0x80 : 2)) {
            *value = sum;
            *input = span_from(*input, i + 1);
            return true;
        }
    }
    return false;
}

static inline bool wire_read_fixed(struct span *input, uint64_t size, struct span *bytes)
{
    if (size > input->size)
        return false;
    *bytes = span_of(input->data, size);
    *input = span_from(*input, size);
    return true;
}

/* Bytes after their length. */
static inline bool wire_read_bytes(struct span *input, struct span *bytes)
{
    uint64_t size;
    return wire_read_varint(input, &size) && wire_read_fixed(input, size, bytes);
}

__attribute__((always_inline)) static inline bool wire_read_field(struct span *input,
                                                                  struct wire_field *field)
{
    uint64_t tag;
    if (!wire_read_varint(input, &tag) || tag < 8 || tag > UINT32_MAX)
        return false;
    *field = (struct wire_field){.number = (uint32_t)(tag >> 3), .type = (enum wire_type)(tag & 7)};
    if (field->type == WIRE_BYTES)
        return wire_read_bytes(input, &field->bytes);
    if (field->type == WIRE_VARINT)
        return wire_read_varint(input, &field->integer);
    return (field->type == WIRE_FIXED64 && wire_read_fixed(input, 8, &field->bytes)) ||
           (field->type == WIRE_FIXED32 && wire_read_fixed(input, 4, &field->bytes));
}

static inline uint64_t wire_tag(uint32_t number, enum wire_type type)
{
    return (uint64_t)number << 3 | type;
}

/* `number` is below 16, so that its tag is one byte. */
static inline bool wire_starts_with_tag(struct span input, uint32_t number, enum wire_type type)
{
    return input.size > 0 && input.data[0] == wire_tag(number, type);
}

/* For fields that come in a known order: each needs one look at the next tag and no dispatch. These
 * change nothing unless the next field is that one, and whole. */

__attribute__((always_inline)) static inline bool
wire_take_bytes(struct span *input, uint32_t number, struct span *bytes)
{
    if (!wire_starts_with_tag(*input, number, WIRE_BYTES))
        return false;
    struct span rest = span_from(*input, 1);
    if (!wire_read_bytes(&rest, bytes))
        return false;
    *input = rest;
    return true;
}

__attribute__((always_inline)) static inline bool
wire_take_integer(struct span *input, uint32_t number, uint64_t *value)
{
    if (!wire_starts_with_tag(*input, number, WIRE_VARINT))
        return false;
    struct span rest = span_from(*input, 1);
    if (!wire_read_varint(&rest, value))
        return false;
    *input = rest;
    return true;
}

static inline size_t wire_varint_bytes(uint64_t value)
{
    return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

/* For room that is reserved already. These give the place after what they put. */

static inline uint8_t *wire_put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *wire_put_fixed(uint8_t *at, struct span bytes)
{
    if (bytes.size > 0)
        memcpy(at, bytes.data, bytes.size);
    return at + bytes.size;
}

/* A field's tag, and then its value or its length. */
static inline uint8_t *wire_put_head(uint8_t *at, uint32_t number, enum wire_type type,
                                     uint64_t value)
{
    return wire_put_varint(wire_put_varint(at, wire_tag(number, type)), value);
}

static inline void wire_add_varint(struct buffer *output, uint64_t value)
{
    uint8_t *start = buffer_reserve(output, WIRE_VARINT_MAX_BYTES);
    uint8_t *end = wire_put_varint(start, value);
    output->size += (size_t)(end - start);
}

static inline void wire_add_bytes(struct buffer *output, struct span bytes)
{
    wire_add_varint(output, bytes.size);
    buffer_add(output, bytes);
}

static inline void wire_add_tag(struct buffer *output, uint32_t number, enum wire_type type)
{
    wire_add_varint(output, wire_tag(number, type));
}

static inline void wire_add_integer_field(struct buffer *output, uint32_t number, uint64_t value)
{
    uint8_t *start = buffer_reserve(output, WIRE_HEAD_MAX_BYTES);
    uint8_t *end = wire_put_head(start, number, WIRE_VARINT, value);
    output->size += (size_t)(end - start);
}

static inline void wire_add_bytes_field(struct buffer *output, uint32_t number, struct span bytes)
{
    uint8_t *start = buffer_reserve(output, WIRE_HEAD_MAX_BYTES + bytes.size);
    uint8_t *end = wire_put_fixed(wire_put_head(start, number, WIRE_BYTES, bytes.size), bytes);
    output->size += (size_t)(end - start);
}

static inline void big_endian_put(uint8_t *bytes, uint64_t value)
{
    value = htobe64(value);
    memcpy(bytes, &value, sizeof value);
}

static inline uint64_t big_endian_get(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return be64toh(value);
}
