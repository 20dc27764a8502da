/* protobuf-c messages in arenas and buffers. Any thread. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Decodes `bytes` into `arena`. NULL if they are malformed, or if the arena would pass
 * `max_arena_bytes`. A string is cut at its first NUL: see `message_decode`. */
void *message_unpack(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                     struct arena *arena, size_t max_arena_bytes);

/* The same for a message from outside. Refuses, naming the field, what protobuf-c would let through
 * or change silently: a string with a NUL or invalid UTF-8, and an unknown enum value. An unknown
 * field too: to ignore a newer client's condition or mark would be worse than to refuse it. It
 * gives up once the arena has passed 64 MiB. */
MUST_USE enum status message_decode(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                                    struct arena *arena, void **message, struct error *error);

/* The same, but the message borrows `bytes`. */
MUST_USE enum status message_decode_in_place(const ProtobufCMessageDescriptor *descriptor,
                                             struct span bytes, struct arena *arena, void **message,
                                             struct error *error);

/* A message with its default values. */
void *message_new(const ProtobufCMessageDescriptor *descriptor, struct arena *arena);

/* Adds the encoding of `message` to `output`. Encodings that follow each other merge. */
void message_pack(const void *message, struct buffer *output);

/* The same, as the field with that number of an enclosing message. */
void message_pack_field(uint32_t number, const void *message, struct buffer *output);

/* The encoding of `message`, in `arena`. */
struct span message_encode(const void *message, struct arena *arena);

static inline struct span message_span(ProtobufCBinaryData bytes)
{
    return span_of(bytes.data, bytes.len);
}

static inline ProtobufCBinaryData message_bytes(struct span bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}
