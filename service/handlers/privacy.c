#include "service/handlers/handlers.h"
#include "store/privacy/erase.h"
#include "store/read/read.h"

static enum status erase(struct call *call, const void *request, void *response,
                         struct error *error)
{
    return erase_subject(call_store(call), request, call_caller(call), call_arena(call), response,
                         error);
}

void handle_erase(struct call *call, const void *request)
{
    call_use_lane(call, LANE_ERASURES);
    answer_once(call, request, &quipu__v1__erase_response__descriptor, erase);
}

void handle_export_subject(struct call *call, const void *request)
{
    answer_with_feed(call,
                     subject_feed(call_store(call), call_caller(call), request, call_arena(call)));
}
