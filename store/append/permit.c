#include "store/append/permit.h"

bool permits_version(const struct caller *caller, struct span stream)
{
    return caller_may(caller, RIGHT_APPEND, stream) || caller_may(caller, RIGHT_READ, stream);
}

static enum status permit_stream(const struct caller *caller, const Quipu__V1__StreamAppend *part,
                                 struct error *error)
{
    struct span stream = span_text(part->stream);
    if (part->n_events == 0 && permits_version(caller, stream))
        return STATUS_OK;
    TRY(caller_check_stream(caller, RIGHT_APPEND, stream, error));
    for (size_t i = 0; i < part->n_events; i++) {
        const Quipu__V1__NewEvent *event = part->events[i];
        bool is_imported = event->recorded_at != NULL || event->n_erased > 0;
        if (is_imported && caller_check(caller, RIGHT_ADMIN, error) != STATUS_OK)
            return error_within(error, "events[%zu].%s", i,
                                event->recorded_at != NULL ? "recorded_at" : "erased");
    }
    return STATUS_OK;
}

enum status permit_append(const struct caller *caller, const Quipu__V1__AppendRequest *request,
                          struct error *error)
{
    for (size_t i = 0; i < request->n_streams; i++)
        if (permit_stream(caller, request->streams[i], error) != STATUS_OK)
            return error_within(error, "streams[%zu]", i);
    return STATUS_OK;
}
