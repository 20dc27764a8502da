#include "store/groups/groups.h"

#include "service/handlers/handlers.h"

void handle_consume(struct call *call, const void *request)
{
    answer_two_way(call, request, consume_feed);
}

void handle_list_groups(struct call *call, const void *request)
{
    answer_with_feed(
        call, list_groups_feed(call_store(call), call_caller(call), request, call_arena(call)));
}

static enum status reset(struct call *call, const void *request, void *response,
                         struct error *error)
{
    return groups_reset(call_store(call), request, response, error);
}

void handle_reset_group(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__reset_group_response__descriptor, reset);
}

static enum status release(struct call *call, const void *request, void *response,
                           struct error *error)
{
    return groups_release(call_store(call), request, response, error);
}

void handle_release_parked(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__release_parked_response__descriptor, release);
}

static enum status forget(struct call *call, const void *request, void *response,
                          struct error *error)
{
    (void)response;
    return groups_delete(call_store(call), request, error);
}

void handle_delete_group(struct call *call, const void *request)
{
    answer_once(call, request, &quipu__v1__delete_group_response__descriptor, forget);
}
