#include "clients/cli/import/own_line.h"

#include "base/own_streams.h"
#include "base/schema/fields.h"
#include "clients/cli/schema/apply.h"

struct redo {
    struct quipu *client;
    const Quipu__V1__NewEvent *event;
    Quipu__V1__Origin origin;
    struct arena arena;
    struct error *error;
    bool is_new;
};

static enum status check_event(const Quipu__V1__NewEvent *event, const char *type,
                               size_t most_metadata, struct error *error)
{
    if (strcmp(event->type, type) != 0)
        return error_set(error, STATUS_INVALID, "in this stream, \"type\" must be %s", type);
    if (event->n_tags + event->n_personal + event->n_erased > 0 || event->occurred_at != NULL ||
        event->n_metadata > most_metadata)
        return error_set(error, STATUS_INVALID, "it has fields that the store never gives a %s",
                         type);
    if (!json_check(message_span(event->data), JSON_MAX_DEPTH, NULL))
        return error_set(error, STATUS_INVALID, "in this stream, the payload must be JSON");
    return STATUS_OK;
}

static enum status read_text(struct redo *redo, struct span value, const char *name, char **text)
{
    struct span unescaped;
    TRY(fields_text(value, name, &redo->arena, &unescaped, redo->error));
    *text = arena_text(&redo->arena, unescaped);
    return strlen(*text) < unescaped.size ? error_invalid(redo->error, name, "holds a NUL")
                                          : STATUS_OK;
}

/* The counts are not kept: the store makes its own. */
static enum status read_erasure(struct redo *redo, char **subject)
{
    static const char *const names[] = {"subject", "caller", "events", "values", NULL};
    struct span values[COUNT_OF(names)];
    TRY(fields_read(json_trim(message_span(redo->event->data)), names, values, redo->error));
    TRY(read_text(redo, values[0], names[0], subject));
    return values[1].data == NULL ? STATUS_OK
                                  : read_text(redo, values[1], names[1], &redo->origin.caller);
}

static enum status redo_erasure(struct redo *redo)
{
    struct error *error = redo->error;
    TRY(check_event(redo->event, ERASURE_TYPE, 1, error));
    Quipu__V1__EraseRequest request = QUIPU__V1__ERASE_REQUEST__INIT;
    request.origin = &redo->origin;
    if (read_erasure(redo, &request.subject) != STATUS_OK) {
        error_within(error, "data");
        return error_set(error, STATUS_INVALID, "%s: %s", error->field, error->message);
    }
    Quipu__V1__EraseResponse *receipt;
    TRY(quipu_erase(redo->client, &request, &redo->arena, &receipt, error));
    redo->is_new = !receipt->already_erased;
    return STATUS_OK;
}

static char *metadata_value(const Quipu__V1__NewEvent *event, const char *key)
{
    for (size_t i = 0; i < event->n_metadata; i++)
        if (strcmp(event->metadata[i]->key, key) == 0)
            return event->metadata[i]->value;
    return "";
}

static enum status find_schema_change(struct redo *redo, bool *is_there)
{
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    request.stream = SCHEMA_STREAM;
    struct quipu_call *call = quipu_read(redo->client, &request);
    *is_there = false;
    for (const Quipu__V1__ReadResponse *batch;
         !*is_there && (batch = quipu_read_next(call)) != NULL;)
        for (size_t i = 0; i < batch->n_events; i++)
            *is_there |=
                strcmp(batch->events[i]->id, redo->event->id) == 0 &&
                span_equals(message_span(batch->events[i]->data), message_span(redo->event->data));
    return quipu_stream_finish(call, redo->error);
}

/* A used key also makes the server answer that nothing changed, whatever it was used for. */
static enum status confirm_unchanged(struct redo *redo, Quipu__V1__ApplyRequest request)
{
    request.origin = NULL;
    request.dry_run = request.replace = true;
    Quipu__V1__ApplyResult *result;
    TRY(apply_schema(redo->client, &request, false, &redo->arena, &result, redo->error));
    if (result->changes[0] != '\0')
        return error_set(redo->error, STATUS_KEY_REUSED, "its key was used for another event");
    return STATUS_OK;
}

/* A change that the store has recorded is not made again, which could undo a later one. */
static enum status redo_schema_change(struct redo *redo)
{
    TRY(check_event(redo->event, SCHEMA_TYPE, 2, redo->error));
    if (redo->event->id[0] == '\0')
        return error_set(redo->error, STATUS_INVALID, "in this stream, \"id\" is required");
    bool is_there;
    TRY(find_schema_change(redo, &is_there));
    if (is_there)
        return STATUS_OK;

    Quipu__V1__ApplyRequest request = QUIPU__V1__APPLY_REQUEST__INIT;
    request.document = arena_text(&redo->arena, message_span(redo->event->data));
    request.replace = strcmp(metadata_value(redo->event, "replace"), "true") == 0;
    request.accept_clear = true;
    request.origin = &redo->origin;
    redo->origin.caller = metadata_value(redo->event, "caller");
    Quipu__V1__ApplyResult *result;
    TRY(apply_schema(redo->client, &request, false, &redo->arena, &result, redo->error));
    redo->is_new = result->changes[0] != '\0';
    return redo->is_new ? STATUS_OK : confirm_unchanged(redo, request);
}

static bool is_in(const struct line *line, const char *stream)
{
    return strcmp(line->append->stream.stream, stream) == 0;
}

bool own_line_is(const struct line *line)
{
    return is_in(line, SCHEMA_STREAM) || is_in(line, ERASURES_STREAM);
}

enum status own_line_import(struct quipu *client, const struct line *line, struct tally *tally,
                            struct error *error)
{
    struct redo redo = {client, &line->append->event, QUIPU__V1__ORIGIN__INIT, .error = error};
    redo.origin.id = redo.event->id;
    redo.origin.recorded_at = redo.event->recorded_at;
    redo.origin.idempotency_key = line->append->request.idempotency_key;
    enum status status =
        is_in(line, SCHEMA_STREAM) ? redo_schema_change(&redo) : redo_erasure(&redo);
    arena_free(&redo.arena);
    TRY(status);
    tally->own_stored += redo.is_new;
    tally->already_there += !redo.is_new;
    tally->zoneless_times += redo.is_new ? line->zoneless_times : 0;
    return STATUS_OK;
}
