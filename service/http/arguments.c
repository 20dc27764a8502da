#include "service/http/arguments.h"

#include <microhttpd.h>

#include "base/json.h"
#include "base/message.h"
#include "base/wire.h"

struct argument {
    struct span name; /* what is left of it, below the message at hand */
    struct span value;
};

static enum MHD_Result collect(void *arguments, enum MHD_ValueKind kind, const char *name,
                               size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    *BUFFER_PUSH(arguments, struct argument) =
        (struct argument){span_of(name, name_size), span_of(value, value_size)};
    return MHD_YES;
}

static enum status add_scalar(const ProtobufCFieldDescriptor *field, struct span value,
                              struct buffer *output, struct error *error)
{
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        wire_add_bytes_field(output, field->id, value);
        return STATUS_OK;
    }
    uint64_t number = span_is(value, "true");
    if (field->type == PROTOBUF_C_TYPE_BOOL) {
        if (!number && !span_is(value, "false"))
            return error_set(error, STATUS_INVALID, "must be true or false");
    } else {
        bool is_wide =
            field->type == PROTOBUF_C_TYPE_UINT64 || field->type == PROTOBUF_C_TYPE_INT64;
        if (value.size == 0 || !json_uint64(value, &number) ||
            number > (is_wide ? INT64_MAX : INT32_MAX))
            return error_set(error, STATUS_INVALID, "must be a whole number that fits");
    }
    wire_add_integer_field(output, field->id, number);
    return STATUS_OK;
}

static enum status encode(const ProtobufCMessageDescriptor *type, const struct buffer *arguments,
                          struct buffer *output, struct error *error);

/* Encodes the arguments that are for `field`, and counts them in `*taken`. */
static enum status add_field(const ProtobufCFieldDescriptor *field, const struct buffer *arguments,
                             struct buffer *output, size_t *taken, struct error *error)
{
    enum status status = STATUS_OK;
    struct buffer within = {0};
    struct buffer message = {0};
    bool is_message = field->type == PROTOBUF_C_TYPE_MESSAGE;
    for (size_t i = 0; i < BUFFER_COUNT(arguments, struct argument) && status == STATUS_OK; i++) {
        struct argument argument = BUFFER_ITEMS(arguments, struct argument)[i];
        if (!span_starts_with(argument.name, span_text(field->name)))
            continue;
        struct span rest = span_from(argument.name, strlen(field->name));
        if (is_message && span_starts_with(rest, span_text(".")))
            *BUFFER_PUSH(&within, struct argument) =
                (struct argument){span_from(rest, 1), argument.value};
        else if (!is_message && rest.size == 0)
            status = add_scalar(field, argument.value, output, error);
        else
            continue;
        ++*taken;
    }
    if (within.size > 0 &&
        (status = encode(field->descriptor, &within, &message, error)) == STATUS_OK)
        wire_add_bytes_field(output, field->id, buffer_span(&message));
    buffer_free(&within);
    buffer_free(&message);
    return status == STATUS_OK ? status : error_within(error, "%s", field->name);
}

static enum status encode(const ProtobufCMessageDescriptor *type, const struct buffer *arguments,
                          struct buffer *output, struct error *error)
{
    size_t taken = 0;
    for (unsigned i = 0; i < type->n_fields; i++)
        TRY(add_field(&type->fields[i], arguments, output, &taken, error));
    if (taken == BUFFER_COUNT(arguments, struct argument))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "an argument names no field of %s", type->short_name);
}

enum status arguments_to_message(struct MHD_Connection *connection,
                                 const ProtobufCMessageDescriptor *type, struct arena *arena,
                                 void **message, struct error *error)
{
    struct buffer arguments = {0};
    struct buffer bytes = {0};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, collect, &arguments);
    enum status status = encode(type, &arguments, &bytes, error);
    if (status == STATUS_OK)
        status = message_decode(type, buffer_span(&bytes), arena, message, error);
    buffer_free(&arguments);
    buffer_free(&bytes);
    return status;
}
