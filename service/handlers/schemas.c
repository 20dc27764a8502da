#include "service/handlers/handlers.h"
#include "store/schema/registry.h"

void handle_schema_apply(struct call *call, const void *request)
{
    answer_with_feed(
        call, schema_apply_feed(call_store(call), request, call_caller(call), call_arena(call)));
}

static enum status list(struct call *call, const void *request, void *response, struct error *error)
{
    (void)request;
    TRY(schema_check_reader(call_caller(call), error));
    schema_list(call_store(call), call_arena(call), response);
    return STATUS_OK;
}

void handle_schema_list(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__list_response__descriptor, list);
}
