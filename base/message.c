#include "base/message.h"

#include "base/text.h"
#include "base/wire.h"

/* A message of many tiny parts takes far more room decoded than on the wire. */
enum {
    DECODED_MAX_BYTES = 64 * 1024 * 1024
};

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

static enum status check_value(const ProtobufCFieldDescriptor *declared,
                               const struct wire_field *field, struct error *error)
{
    bool has_length = declared->type == PROTOBUF_C_TYPE_STRING ||
                      declared->type == PROTOBUF_C_TYPE_BYTES ||
                      declared->type == PROTOBUF_C_TYPE_MESSAGE;
    bool packed = declared->label == PROTOBUF_C_LABEL_REPEATED && !has_length;
    if (!packed && field->type != (has_length ? WIRE_BYTES : WIRE_VARINT))
        return error_set(error, STATUS_INVALID, "has the wrong protobuf wire type");

    switch (declared->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_check(declared->descriptor, field->bytes, error);
    case PROTOBUF_C_TYPE_STRING:
        if (field->bytes.size > 0 && memchr(field->bytes.data, '\0', field->bytes.size) != NULL)
            return error_set(error, STATUS_INVALID, "holds a NUL");
        if (!text_is_utf8(field->bytes))
            return error_set(error, STATUS_INVALID, "is not valid UTF-8");
        return STATUS_OK;
    case PROTOBUF_C_TYPE_ENUM:
        if (!protobuf_c_enum_descriptor_get_value(declared->descriptor, (int)field->integer))
            return error_set(error, STATUS_INVALID, "is not one of the enum's values");
        return STATUS_OK;
    default:
        return STATUS_OK;
    }
}

/* `before` is the part of the message ahead of the field at fault. */
static enum status blame(const ProtobufCFieldDescriptor *declared, struct span before,
                         struct error *error)
{
    if (declared->label != PROTOBUF_C_LABEL_REPEATED)
        return error_within(error, "%s", declared->name);
    size_t index = 0;
    for (struct wire_field field; wire_read_field(&before, &field);)
        index += field.number == declared->id;
    return error_within(error, "%s[%zu]", declared->name, index);
}

enum status message_check(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                          struct error *error)
{
    for (struct span rest = bytes; rest.size > 0;) {
        struct span before = span_between(bytes.data, rest.data);
        struct wire_field field;
        if (!wire_read_field(&rest, &field))
            return error_set(error, STATUS_INVALID, "is not a valid protobuf %s", descriptor->name);
        const ProtobufCFieldDescriptor *declared =
            protobuf_c_message_descriptor_get_field(descriptor, field.number);
        if (declared == NULL)
            return error_set(error, STATUS_INVALID,
                             "has the field number %u, which this server's %s lacks", field.number,
                             descriptor->name);
        if (check_value(declared, &field, error) != STATUS_OK)
            return blame(declared, before, error);
    }
    return STATUS_OK;
}

enum status message_decode(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                           struct arena *arena, void **message, struct error *error)
{
    if (message_check(descriptor, bytes, error) != STATUS_OK)
        return error->field[0] != '\0' ? error->status : error_within(error, "request");
    *message = message_unpack(descriptor, bytes, arena, DECODED_MAX_BYTES);
    if (*message == NULL)
        return error_invalid(error, "request", "is malformed, or has too many parts");
    return STATUS_OK;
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

void message_pack_field(uint32_t number, const void *message, struct buffer *output)
{
    wire_add_tag(output, number, WIRE_BYTES);
    wire_add_varint(output, protobuf_c_message_get_packed_size(message));
    message_pack(message, output);
}

struct span message_encode(const void *message, struct arena *arena)
{
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(message));
    return span_of(bytes, protobuf_c_message_pack(message, bytes));
}
