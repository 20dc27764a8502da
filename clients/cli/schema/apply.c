#include "clients/cli/schema/apply.h"

#include "clients/cli/progress.h"

enum status apply_schema(struct quipu *client, const Quipu__V1__ApplyRequest *request,
                         bool shows_progress, struct arena *arena, Quipu__V1__ApplyResult **result,
                         struct error *error)
{
    *result = NULL;
    struct progress progress = progress_start(shows_progress);
    struct quipu_call *call = quipu_apply_schema(client, request);
    for (const Quipu__V1__ApplyResponse *step; (step = quipu_apply_schema_next(call)) != NULL;) {
        progress_update(&progress, step->checked_events, step->position, step->head);
        if (step->result != NULL)
            *result = message_unpack(&quipu__v1__apply_result__descriptor,
                                     message_encode(step->result, arena), arena, SIZE_MAX);
    }
    progress_end(&progress);
    TRY(quipu_stream_finish(call, error));
    if (*result == NULL)
        return error_set(error, STATUS_OUTCOME_UNKNOWN, "the server gave no result");
    return STATUS_OK;
}
