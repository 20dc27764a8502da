/* Decodes a message from outside into protobuf-c's structs. Its own decoder lets too much through,
 * so every field has to be looked at here anyway, and storing it too takes half the time of a
 * second pass. No message of ours is recursive. */
#include "base/message.h"
#include "base/message_layout.h"
#include "base/text.h"
#include "base/wire.h"

/* A message of many tiny parts takes far more room decoded than on the wire. */
enum {
    DECODED_MAX_BYTES = 64 * 1024 * 1024
};

static enum status decode_into(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                               uint8_t *message, struct arena *arena, struct error *error);

/* A list has room for the next power of two. */
static void *extend_list(const declaration *declared, uint8_t *message, struct arena *arena)
{
    uint8_t **items = (uint8_t **)(message + declared->offset);
    size_t count = (*(size_t *)(message + declared->quantifier_offset))++;
    size_t size = declared_value_bytes(declared);
    if ((count & (count - 1)) == 0) {
        uint8_t *longer = arena_allocate(arena, larger(2 * count, 1) * size);
        *items = count > 0 ? memcpy(longer, *items, count * size) : longer;
    }
    return *items + count * size;
}

/* Where the field's next value goes. For a message, it holds NULL or the one to merge into. */
static void *place_for(const declaration *declared, uint8_t *message, struct arena *arena)
{
    void *place = message + declared->offset;
    bool is_new = declared->label == PROTOBUF_C_LABEL_REPEATED;
    if (is_new) {
        place = extend_list(declared, message, arena);
    } else if (declared->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        uint32_t *chosen = (uint32_t *)(message + declared->quantifier_offset);
        is_new = *chosen != declared->id;
        *chosen = declared->id;
    }
    if (is_new && declared->type == PROTOBUF_C_TYPE_MESSAGE)
        *(void **)place = NULL;
    return place;
}

static enum status store_number(const declaration *declared, uint64_t number, void *place,
                                struct error *error)
{
    if (declared->type == PROTOBUF_C_TYPE_ENUM &&
        !protobuf_c_enum_descriptor_get_value(declared->descriptor, (int)number))
        return error_set(error, STATUS_INVALID, "is not one of the enum's values");
    if (declared_value_bytes(declared) == sizeof(uint64_t))
        *(uint64_t *)place = number;
    else
        *(uint32_t *)place =
            declared->type == PROTOBUF_C_TYPE_BOOL ? number != 0 : (uint32_t)number;
    return STATUS_OK;
}

static enum status check_string(struct span text, struct error *error)
{
    bool is_plain = true;
    for (size_t i = 0; i < text.size; i++)
        is_plain &= text.data[i] > 0 && text.data[i] < 0x80;
    if (!is_plain && memchr(text.data, '\0', text.size) != NULL)
        return error_set(error, STATUS_INVALID, "holds a NUL");
    if (!is_plain && !text_is_utf8(text))
        return error_set(error, STATUS_INVALID, "is not valid UTF-8");
    return STATUS_OK;
}

static enum status store_bytes(const declaration *declared, struct span bytes, void *place,
                               struct arena *arena, struct error *error)
{
    if (declared->type == PROTOBUF_C_TYPE_BYTES) {
        *(ProtobufCBinaryData *)place = message_bytes(bytes);
        return STATUS_OK;
    }
    if (declared->type == PROTOBUF_C_TYPE_STRING) {
        *(char **)place = arena_text(arena, bytes);
        return check_string(bytes, error);
    }
    if (*(void **)place == NULL)
        *(void **)place = message_new(declared->descriptor, arena);
    return decode_into(declared->descriptor, bytes, *(void **)place, arena, error);
}

static enum status check_room(const struct arena *arena, struct error *error)
{
    return arena->size <= DECODED_MAX_BYTES
               ? STATUS_OK
               : error_set(error, STATUS_INVALID, "has too many parts");
}

static enum status store_packed(const declaration *declared, struct span numbers, uint8_t *message,
                                struct arena *arena, struct error *error)
{
    for (uint64_t number; numbers.size > 0;) {
        if (!wire_read_varint(&numbers, &number))
            return error_set(error, STATUS_INVALID, "is not a valid list of numbers");
        TRY(store_number(declared, number, place_for(declared, message, arena), error));
        TRY(check_room(arena, error));
    }
    return STATUS_OK;
}

static enum status store_field(const declaration *declared, const struct wire_field *field,
                               uint8_t *message, struct arena *arena, struct error *error)
{
    bool has_length = !declared_is_number(declared);
    if (!has_length && field->type == WIRE_BYTES && declared->label == PROTOBUF_C_LABEL_REPEATED)
        return store_packed(declared, field->bytes, message, arena, error);
    void *place = place_for(declared, message, arena);
    if (field->type != (has_length ? WIRE_BYTES : WIRE_VARINT))
        return error_set(error, STATUS_INVALID, "has the wrong protobuf wire type");
    return has_length ? store_bytes(declared, field->bytes, place, arena, error)
                      : store_number(declared, field->integer, place, error);
}

static const declaration *declaration_of(const ProtobufCMessageDescriptor *descriptor,
                                         uint32_t number)
{
    /* Most messages number their fields from 1, with no gap. */
    if (number <= descriptor->n_fields && descriptor->fields[number - 1].id == number)
        return &descriptor->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(descriptor, number);
}

static enum status blame(const declaration *declared, const uint8_t *message, struct error *error)
{
    size_t count = declared->label == PROTOBUF_C_LABEL_REPEATED
                       ? *(const size_t *)(message + declared->quantifier_offset)
                       : 0;
    return count > 0 ? error_within(error, "%s[%zu]", declared->name, count - 1)
                     : error_within(error, "%s", declared->name);
}

static enum status decode_into(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                               uint8_t *message, struct arena *arena, struct error *error)
{
    while (bytes.size > 0) {
        struct wire_field field;
        if (!wire_read_field(&bytes, &field))
            return error_set(error, STATUS_INVALID, "is not a valid protobuf %s", descriptor->name);
        const declaration *declared = declaration_of(descriptor, field.number);
        if (declared == NULL)
            return error_set(error, STATUS_INVALID,
                             "has the field number %u, which this server's %s lacks", field.number,
                             descriptor->name);
        if (store_field(declared, &field, message, arena, error) != STATUS_OK)
            return blame(declared, message, error);
        TRY(check_room(arena, error));
    }
    return STATUS_OK;
}

enum status message_decode_in_place(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                                    struct arena *arena, void **result, struct error *error)
{
    void *message = message_new(descriptor, arena);
    if (decode_into(descriptor, bytes, message, arena, error) == STATUS_OK) {
        *result = message;
        return STATUS_OK;
    }
    if (arena->size > DECODED_MAX_BYTES)
        return error_invalid(error, "request", "has too many parts");
    return error->field[0] != '\0' ? error->status : error_within(error, "request");
}

enum status message_decode(const ProtobufCMessageDescriptor *descriptor, struct span bytes,
                           struct arena *arena, void **result, struct error *error)
{
    return message_decode_in_place(descriptor, arena_copy(arena, bytes), arena, result, error);
}
