#include "store/read/read.h"
#include "service/handlers/handlers.h"

void handle_read(struct call *call, const void *request)
{
    answer_with_feed(call,
                     read_feed(call_store(call), call_caller(call), request, call_arena(call)));
}

void handle_subscribe(struct call *call, const void *request)
{
    answer_with_feed(
        call, subscribe_feed(call_store(call), call_caller(call), request, call_arena(call)));
}

static enum status list(struct call *call, const void *request, void *response, struct error *error)
{
    return list_streams(call_store(call), call_caller(call), request, call_arena(call), response,
                        error);
}

void handle_list_streams(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__list_streams_response__descriptor, list);
}
