/* Encodes a message as a field, in one pass. With protobuf-c, the length in front takes a pass of
 * its own, and an inner message is moved once for each message around it. The bytes are the same.
 */
#include "base/message.h"
#include "base/message_layout.h"
#include "base/wire.h"

/* What the length of most events takes, so that they stay where they are written. */
enum {
    LIKELY_LENGTH_BYTES = 2
};

/* Gives the offset of the field's contents. */
static size_t open_field(uint32_t number, struct buffer *output)
{
    wire_add_tag(output, number, WIRE_BYTES);
    buffer_extend(output, LIKELY_LENGTH_BYTES);
    return output->size;
}

static void close_field(size_t start, struct buffer *output)
{
    size_t size = output->size - start;
    size_t length_bytes = wire_varint_bytes(size);
    buffer_reserve(output, less_or_none(length_bytes, LIKELY_LENGTH_BYTES));
    uint8_t *length = output->data + start - LIKELY_LENGTH_BYTES;
    if (length_bytes != LIKELY_LENGTH_BYTES)
        memmove(length + length_bytes, output->data + start, size);
    output->size = (size_t)(wire_put_varint(length, size) - output->data) + size;
}

static uint64_t number_at(const declaration *declared, const void *place)
{
    if (declared_value_bytes(declared) == sizeof(uint64_t))
        return *(const uint64_t *)place;
    int32_t number = *(const int32_t *)place;
    if (declared->type == PROTOBUF_C_TYPE_BOOL)
        return number != 0;
    return declared->type == PROTOBUF_C_TYPE_UINT32 ? (uint32_t)number : (uint64_t)number;
}

static bool is_set(const declaration *declared, const uint8_t *message)
{
    const void *place = message + declared->offset;
    bool is_choice = declared->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
    if (is_choice && *(const uint32_t *)(message + declared->quantifier_offset) != declared->id)
        return false;
    if (declared->type == PROTOBUF_C_TYPE_MESSAGE)
        return *(void *const *)place != NULL;
    if (declared->type == PROTOBUF_C_TYPE_BYTES)
        return is_choice || ((const ProtobufCBinaryData *)place)->len > 0;
    if (declared->type != PROTOBUF_C_TYPE_STRING)
        return is_choice || number_at(declared, place) != 0;
    const char *text = *(char *const *)place;
    return text != NULL && (is_choice || text[0] != '\0');
}

static void add_value(const declaration *declared, const void *place, struct buffer *output)
{
    uint32_t number = declared->id;
    if (declared->type == PROTOBUF_C_TYPE_STRING)
        wire_add_bytes_field(output, number, span_text(*(char *const *)place));
    else if (declared->type == PROTOBUF_C_TYPE_MESSAGE)
        message_pack_field(number, *(void *const *)place, output);
    else if (declared->type == PROTOBUF_C_TYPE_BYTES)
        wire_add_bytes_field(output, number, message_span(*(const ProtobufCBinaryData *)place));
    else
        wire_add_integer_field(output, number, number_at(declared, place));
}

static void add_list(const declaration *declared, const uint8_t *message, struct buffer *output)
{
    size_t count = *(const size_t *)(message + declared->quantifier_offset);
    if (count == 0)
        return;
    const uint8_t *items = *(uint8_t *const *)(message + declared->offset);
    size_t size = declared_value_bytes(declared);
    if (!declared_is_number(declared)) {
        for (size_t i = 0; i < count; i++)
            add_value(declared, items + i * size, output);
        return;
    }
    size_t start = open_field(declared->id, output);
    for (size_t i = 0; i < count; i++)
        wire_add_varint(output, number_at(declared, items + i * size));
    close_field(start, output);
}

static void add_fields(const ProtobufCMessage *message, struct buffer *output)
{
    const uint8_t *bytes = (const uint8_t *)message;
    const declaration *declared = message->descriptor->fields;
    for (const declaration *end = declared + message->descriptor->n_fields; declared < end;
         declared++) {
        if (declared->label == PROTOBUF_C_LABEL_REPEATED)
            add_list(declared, bytes, output);
        else if (is_set(declared, bytes))
            add_value(declared, bytes + declared->offset, output);
    }
    for (size_t i = 0; i < message->n_unknown_fields; i++) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        wire_add_tag(output, unknown->tag, (enum wire_type)unknown->wire_type);
        buffer_add(output, span_of(unknown->data, unknown->len));
    }
}

FLATTENED void message_pack_field(uint32_t number, const void *message, struct buffer *output)
{
    size_t start = open_field(number, output);
    add_fields(message, output);
    close_field(start, output);
}
