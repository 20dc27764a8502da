#include "store/read/bounds.h"

#include "base/text.h"
#include "store/log/locate.h"
#include "store/parts.h"
#include "store/read/checkpoint.h"

static enum status select_events(struct log *log, const struct caller *caller,
                                 const struct start_request *request, struct arena *arena,
                                 struct query *query, struct error *error)
{
    if (request->stream[0] == '\0')
        return query_build(request->query, log_term_key(log), arena, query, error) ||
                       caller_check_names(caller, query, error)
                   ? error_within(error, "query")
                   : STATUS_OK;
    if (request->query != NULL && request->query->n_items > 0)
        return error_invalid(error, "query", "cannot be set together with stream");
    if (text_check_name(span_text(request->stream), error) != STATUS_OK)
        return error_within(error, "stream");
    *query = query_of(TERM_STREAM, span_text(request->stream), log_term_key(log), arena);
    return caller_check_stream(caller, RIGHT_READ, span_text(request->stream), error);
}

static enum status start_at_position(struct log *log, const struct start_request *request,
                                     struct start *start, struct error *error)
{
    start->after = request->after_position;
    if (request->after_checkpoint[0] == '\0')
        return start->after <= start->head.position
                   ? STATUS_OK
                   : log_beyond_head("after_position", start->after, start->head.position, error);
    if (request->after_position > 0)
        return error_invalid(error, "after_checkpoint",
                             "cannot be set together with after_position");
    if (checkpoint_resolve(log, request->after_checkpoint, &start->head, &start->after, error))
        return error_within(error, "after_checkpoint");
    return STATUS_OK;
}

static enum status start_at_version(struct store *store, uint64_t version, struct start *start,
                                    struct error *error)
{
    uint64_t position;
    TRY(bounds_reached_version(store, start, version, "after_version", &position, error));
    if (position > start->after)
        start->after = position;
    return STATUS_OK;
}

enum status bounds_start(struct store *store, const struct caller *caller,
                         const struct start_request *request, struct arena *arena,
                         struct start *start, struct error *error)
{
    *start = (struct start){.head = log_head(store->log)};
    TRY(select_events(store->log, caller, request, arena, &start->query, error));
    TRY(start_at_position(store->log, request, start, error));
    if (request->after_version > 0)
        TRY(start_at_version(store, request->after_version, start, error));
    return STATUS_OK;
}

enum status bounds_find_end(struct store *store, struct start *start, struct error *error)
{
    const struct query_term *stream = query_stream(&start->query);
    if (stream == NULL || start->stream_end.version > 0)
        return STATUS_OK;
    return locate_stream_end(store->log, stream->term, start->head.position, &start->stream_end,
                             error);
}

enum status bounds_version(struct store *store, struct start *start, uint64_t version,
                           const char *field, uint64_t *position, struct error *error)
{
    const struct query_term *stream = query_stream(&start->query);
    if (stream == NULL)
        return error_invalid(error, field, "needs a single stream");
    TRY(bounds_find_end(store, start, error));
    *position = version == 0 ? 0 : start->head.position;
    if (version == 0 || version > start->stream_end.version)
        return STATUS_OK;
    return locate_version(store->log, stream, version, start->head.position, position, error);
}

enum status bounds_reached_version(struct store *store, struct start *start, uint64_t version,
                                   const char *field, uint64_t *position, struct error *error)
{
    TRY(bounds_version(store, start, version, field, position, error));
    if (version <= start->stream_end.version)
        return STATUS_OK;
    error_describe(error, STATUS_BEYOND_HEAD,
                   "version %" PRIu64 " lies beyond the stream's, which is %" PRIu64, version,
                   start->stream_end.version);
    error->actual_version = start->stream_end.version;
    return error_within(error, "%s", field);
}

enum status bounds_setting(uint32_t given, const char *field, uint32_t least, uint32_t usual,
                           uint32_t most, uint32_t *setting, struct error *error)
{
    *setting = given > 0 ? given : usual;
    if (*setting < least || *setting > most)
        return error_invalid(error, field, "must be from %" PRIu32 " to %" PRIu32, least, most);
    return STATUS_OK;
}
