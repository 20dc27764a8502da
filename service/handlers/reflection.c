/* The standard reflection service, over the descriptors that the build embeds. Descriptors are
 * recursive messages, which protobuf-c cannot decode safely, and only their outer fields matter
 * here; so they are read as they lie. */
#include <grpc/status.h>

#include "base/message.h"
#include "base/wire.h"
#include "grpc/reflection/v1/reflection.pb-c.h"
#include "service/handlers/handlers.h"

extern const unsigned char proto_descriptors[];
extern const size_t proto_descriptors_size;

/* Fields of FileDescriptorSet, of FileDescriptorProto, and of what that declares. */
enum {
    SET_FILE = 1
};
enum {
    FILE_NAME = 1,
    FILE_PACKAGE,
    FILE_DEPENDENCY,
    FILE_MESSAGE,
    FILE_ENUM,
    FILE_SERVICE
};
enum {
    DECLARED_NAME = 1
};

enum {
    MAX_FILES = 64,
    MAX_SERVICES = 64
};

#define ASKS(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##name
#define GIVES(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##name

typedef Grpc__Reflection__V1__ServerReflectionResponse response_message;

static struct span all_files(void)
{
    return span_of(proto_descriptors, proto_descriptors_size);
}

static bool next_field(struct span *message, uint32_t number, struct span *value)
{
    for (struct wire_field field; wire_read_field(message, &field);) {
        if (field.number == number) {
            *value = field.bytes;
            return true;
        }
    }
    return false;
}

static struct span field_of(struct span message, uint32_t number)
{
    struct span value = {0};
    next_field(&message, number, &value);
    return value;
}

static char *full_name(struct span file, struct span declaration, struct arena *arena)
{
    struct buffer name = {0};
    buffer_printf(&name, "%.*s.%.*s", SPAN_ARGS(field_of(file, FILE_PACKAGE)),
                  SPAN_ARGS(field_of(declaration, DECLARED_NAME)));
    return arena_take_text(arena, &name);
}

static bool has_name(struct span file, struct span name, struct arena *arena)
{
    (void)arena;
    return span_equals(field_of(file, FILE_NAME), name);
}

/* True also for what lies within a declaration, such as a service's methods. */
static bool has_symbol(struct span file, struct span symbol, struct arena *arena)
{
    for (uint32_t kind = FILE_MESSAGE; kind <= FILE_SERVICE; kind++) {
        for (struct span rest = file, declaration; next_field(&rest, kind, &declaration);) {
            struct span name = span_text(full_name(file, declaration, arena));
            if (span_starts_with(symbol, name) &&
                (symbol.size == name.size || symbol.data[name.size] == '.'))
                return true;
        }
    }
    return false;
}

typedef bool file_test(struct span file, struct span wanted, struct arena *arena);

/* Adds the file that passes `test`, and then those that it imports. */
static void add_file(Grpc__Reflection__V1__FileDescriptorResponse *files, file_test *test,
                     struct span wanted, struct arena *arena)
{
    struct span file;
    struct span rest = all_files();
    do
        if (!next_field(&rest, SET_FILE, &file))
            return;
    while (!test(file, wanted, arena));
    for (size_t i = 0; i < files->n_file_descriptor_proto; i++)
        if (files->file_descriptor_proto[i].data == file.data)
            return;
    if (files->n_file_descriptor_proto < MAX_FILES)
        files->file_descriptor_proto[files->n_file_descriptor_proto++] = message_bytes(file);
    for (struct span dependency; next_field(&file, FILE_DEPENDENCY, &dependency);)
        add_file(files, has_name, dependency, arena);
}

static void give_not_found(response_message *response, struct arena *arena)
{
    response->message_response_case = GIVES(ERROR_RESPONSE);
    response->error_response =
        message_new(&grpc__reflection__v1__error_response__descriptor, arena);
    response->error_response->error_code = GRPC_STATUS_NOT_FOUND;
    response->error_response->error_message = "not found";
}

static void give_files(response_message *response, file_test *test, const char *wanted,
                       struct arena *arena)
{
    Grpc__Reflection__V1__FileDescriptorResponse *files =
        message_new(&grpc__reflection__v1__file_descriptor_response__descriptor, arena);
    files->file_descriptor_proto = arena_new(arena, MAX_FILES, sizeof(ProtobufCBinaryData));
    add_file(files, test, span_text(wanted), arena);
    response->message_response_case = GIVES(FILE_DESCRIPTOR_RESPONSE);
    response->file_descriptor_response = files;
    if (files->n_file_descriptor_proto == 0)
        give_not_found(response, arena);
}

static void give_services(response_message *response, struct arena *arena)
{
    Grpc__Reflection__V1__ListServiceResponse *list =
        message_new(&grpc__reflection__v1__list_service_response__descriptor, arena);
    list->service = arena_new(arena, MAX_SERVICES, sizeof(Grpc__Reflection__V1__ServiceResponse *));
    for (struct span files = all_files(), file; next_field(&files, SET_FILE, &file);) {
        for (struct span rest = file, service;
             list->n_service < MAX_SERVICES && next_field(&rest, FILE_SERVICE, &service);) {
            list->service[list->n_service] =
                message_new(&grpc__reflection__v1__service_response__descriptor, arena);
            list->service[list->n_service++]->name = full_name(file, service, arena);
        }
    }
    response->message_response_case = GIVES(LIST_SERVICES_RESPONSE);
    response->list_services_response = list;
}

static void answer(const Grpc__Reflection__V1__ServerReflectionRequest *request,
                   response_message *response, struct arena *arena)
{
    switch (request->message_request_case) {
    case ASKS(LIST_SERVICES):
        give_services(response, arena);
        break;
    case ASKS(FILE_BY_FILENAME):
        give_files(response, has_name, request->file_by_filename, arena);
        break;
    case ASKS(FILE_CONTAINING_SYMBOL):
        give_files(response, has_symbol, request->file_containing_symbol, arena);
        break;
    case ASKS(ALL_EXTENSION_NUMBERS_OF_TYPE):
        response->message_response_case = GIVES(ALL_EXTENSION_NUMBERS_RESPONSE);
        response->all_extension_numbers_response =
            message_new(&grpc__reflection__v1__extension_number_response__descriptor, arena);
        response->all_extension_numbers_response->base_type_name =
            request->all_extension_numbers_of_type;
        break;
    default:
        give_not_found(response, arena);
    }
}

static void receive_next(struct call *call)
{
    if (!call_end_if_stopping(call))
        call_receive(call);
}

void handle_reflection(struct call *call, const void *request)
{
    if (request == NULL) {
        call_succeed(call);
        return;
    }
    response_message response = GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__INIT;
    response.original_request = (Grpc__Reflection__V1__ServerReflectionRequest *)request;
    response.valid_host = response.original_request->host;
    answer(request, &response, call_arena(call));
    struct buffer bytes = {0};
    message_pack(&response, &bytes);
    call_attach(call, NULL, receive_next, NULL);
    call_send(call, &bytes);
}
