#include "base/message.h"

struct capped_arena {
    struct arena *arena;
    size_t max_bytes;
};

static void *allocate_capped(void *context, size_t size)
{
    struct capped_arena *capped = context;
    if (capped->arena->size + size > capped->max_bytes)
        return NULL;
    return arena_allocate(capped->arena, size);
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

void *message_unpack(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                     struct arena *arena, size_t max_arena_bytes)
{
    struct capped_arena capped = {arena, max_arena_bytes};
    ProtobufCAllocator allocator = {allocate_capped, leave_to_arena, &capped};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
}

void *message_new(const ProtobufCMessageDescriptor *descriptor, struct arena *arena)
{
    void *message = arena_allocate(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

void message_pack(const void *message, struct buffer *output)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    protobuf_c_message_pack(message, buffer_extend(output, size));
}

struct span message_encode(const void *message, struct arena *arena)
{
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(message));
    return span_of(bytes, protobuf_c_message_pack(message, bytes));
}
