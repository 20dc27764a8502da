#include "service/http/message_json.h"

#include <inttypes.h>
#include <sodium.h>

#include "base/instant.h"
#include "base/json.h"
#include "base/message.h"
#include "base/text.h"

static void add_base64(struct span bytes, struct buffer *json)
{
    size_t size = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    buffer_add_byte(json, '"');
    sodium_bin2base64((char *)buffer_extend(json, size), size, bytes.data, bytes.size,
                      sodium_base64_VARIANT_ORIGINAL);
    json->data[json->size - 1] = '"'; /* in the place of the NUL */
}

static bool is_binary(const ProtobufCFieldDescriptor *field, const void *value)
{
    return field->type == PROTOBUF_C_TYPE_BYTES &&
           !text_is_utf8(message_span(*(const ProtobufCBinaryData *)value));
}

/* Returns the value's size in memory. */
static size_t add_value(const ProtobufCFieldDescriptor *field, const void *value,
                        struct buffer *json)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        message_add_json(*(const void *const *)value, json);
        return sizeof(void *);
    case PROTOBUF_C_TYPE_STRING:
        json_add_string(json, span_text(*(const char *const *)value));
        return sizeof(char *);
    case PROTOBUF_C_TYPE_BYTES:
        if (is_binary(field, value))
            add_base64(message_span(*(const ProtobufCBinaryData *)value), json);
        else
            json_add_string(json, message_span(*(const ProtobufCBinaryData *)value));
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_BOOL:
        buffer_add_text(json, *(const protobuf_c_boolean *)value ? "true" : "false");
        return sizeof(protobuf_c_boolean);
    case PROTOBUF_C_TYPE_UINT64:
        buffer_printf(json, "%" PRIu64, *(const uint64_t *)value);
        return sizeof(uint64_t);
    default: /* the contract's only other number */
        buffer_printf(json, "%" PRIu32, *(const uint32_t *)value);
        return sizeof(uint32_t);
    }
}

static void add_list(const ProtobufCFieldDescriptor *field, const uint8_t *message,
                     struct buffer *json)
{
    size_t count = *(const size_t *)(message + field->quantifier_offset);
    const uint8_t *item = *(const uint8_t *const *)(message + field->offset);
    buffer_add_byte(json, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(json, i > 0 ? "," : "");
        item += add_value(field, item, json);
    }
    buffer_add_byte(json, ']');
}

void message_add_json(const void *message, struct buffer *json)
{
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    if (type == &google__protobuf__timestamp__descriptor) {
        char text[INSTANT_TEXT_BYTES];
        instant_format(instant_of(message), text);
        json_add_string(json, span_text(text));
        return;
    }
    buffer_add_byte(json, '{');
    size_t start = json->size;
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        const void *value = (const uint8_t *)message + field->offset;
        bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED;
        if (!is_list && field->type == PROTOBUF_C_TYPE_MESSAGE &&
            *(const void *const *)value == NULL)
            continue;
        buffer_printf(json, "%s\"%s%s\":", json->size > start ? "," : "", field->name,
                      !is_list && is_binary(field, value) ? "_base64" : "");
        if (is_list)
            add_list(field, message, json);
        else
            add_value(field, value, json);
    }
    buffer_add_byte(json, '}');
}
