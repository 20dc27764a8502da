#include "store/append/repeat.h"

#include "base/json.h"
#include "base/message.h"
#include "store/append/permit.h"

/* More would not fit the details of an error. */
enum {
    STREAMS_IN_A_FAILURE = 4
};

/* Goes through a request's events in the order of their positions. */
struct sent_events {
    const Quipu__V1__AppendRequest *request;
    size_t stream;
    size_t event;
};

static bool has_sent_event(struct sent_events *sent)
{
    while (sent->stream < sent->request->n_streams &&
           sent->event == sent->request->streams[sent->stream]->n_events) {
        sent->stream++;
        sent->event = 0;
    }
    return sent->stream < sent->request->n_streams;
}

/* Where the stored payload has an erased or withheld value, the sent one may have any. */
static bool data_equals(const struct view *stored, struct span sent)
{
    if (stored->opened == NULL)
        return span_equals(stored->entry->data, sent);
    const struct opened *opened = stored->opened;
    bool is_checked = false;
    size_t compared = 0;
    for (const struct hole *hole = opened->holes; hole < opened->holes + opened->hole_count;
         hole++) {
        if (hole->fate == FATE_SHOWN || hole->kind == HOLE_METADATA)
            continue;
        if (hole->kind == HOLE_PAYLOAD)
            return true;
        is_checked = is_checked || json_check(sent, JSON_MAX_DEPTH, NULL);
        struct span before = span_between(opened->data.data + compared, hole->value.data);
        if (!is_checked || !span_starts_with(sent, before))
            return false;
        struct json_walk rest = {sent.data + before.size, sent.data + sent.size};
        struct span value;
        if (!json_next_element(&rest, &value))
            return false;
        sent = span_between(rest.at, rest.end);
        compared += before.size + hole->value.size;
    }
    return span_equals(span_from(opened->data, compared), sent);
}

static bool next_sent_equals(struct sent_events *sent, const struct view *stored)
{
    if (!has_sent_event(sent))
        return false;
    const Quipu__V1__StreamAppend *stream = sent->request->streams[sent->stream];
    const Quipu__V1__NewEvent *event = stream->events[sent->event++];
    return span_is(stored->entry->stream, stream->stream) &&
           span_is(stored->entry->type, event->type) &&
           data_equals(stored, message_span(event->data));
}

static bool starts_stream(const Quipu__V1__AppendResponse *answer, const struct entry *entry)
{
    return answer->n_streams == 0 ||
           !span_is(entry->stream, answer->streams[answer->n_streams - 1]->stream);
}

struct verdict {
    bool is_same;
    bool is_foreign; /* it touched a stream that the caller may know nothing of */
};

static enum status compare(struct cursor *cursor, const struct caller *caller,
                           struct sent_events *sent, struct arena *arena,
                           Quipu__V1__AppendResponse *answer, struct verdict *verdict,
                           struct error *error)
{
    *verdict = (struct verdict){.is_same = true};
    while (!cursor_is_done(cursor)) {
        const struct view *view;
        TRY(cursor_next(cursor, &view, error));
        if (view == NULL)
            continue;
        verdict->is_same = verdict->is_same && next_sent_equals(sent, view);
        verdict->is_foreign |= !permits_version(caller, view->entry->stream);
        if (starts_stream(answer, view->entry)) {
            if (!verdict->is_same && answer->n_streams >= STREAMS_IN_A_FAILURE)
                continue;
            Quipu__V1__StreamVersion *stream =
                message_new(&quipu__v1__stream_version__descriptor, arena);
            stream->stream = arena_text(arena, view->entry->stream);
            answer->streams[answer->n_streams++] = stream;
        }
        answer->streams[answer->n_streams - 1]->version = view->entry->version;
    }
    verdict->is_same = verdict->is_same && !has_sent_event(sent) && answer->n_streams > 0;
    verdict->is_foreign |= answer->n_streams == 0 && !caller_reads_all(caller);
    return STATUS_OK;
}

/* For anyone else, a comparison would be a way to test guesses at sealed values. */
static bool may_unseal(const struct caller *caller, const Quipu__V1__AppendRequest *request)
{
    for (size_t i = 0; i < request->n_streams; i++)
        if (request->streams[i]->n_events > 0 &&
            !caller_may(caller, RIGHT_READ, span_text(request->streams[i]->stream)))
            return false;
    return caller_has(caller, RIGHT_UNSEAL);
}

struct cursor repeat_cursor(struct store *store)
{
    struct cursor cursor =
        cursor_over(store, &CALLER_TRUSTED, &QUERY_EVERYTHING, (struct window){0});
    cursor.shape.is_raw = true;
    return cursor;
}

enum status repeat_compare(struct cursor *cursor, const struct caller *caller,
                           const Quipu__V1__AppendRequest *request, const struct append *append,
                           struct arena *arena, Quipu__V1__AppendResponse *answer,
                           struct error *error)
{
    answer->streams = arena_new(arena, request->n_streams + STREAMS_IN_A_FAILURE,
                                sizeof(Quipu__V1__StreamVersion *));
    bool withholds = !may_unseal(caller, request);
    if (withholds != cursor->shape.audience.withhold)
        cursor_rest(cursor);
    cursor->shape.audience.withhold = withholds;
    /* A used key's append may be one of the store's own, which this then finds no event of. */
    cursor_leap(cursor, (struct window){append->first_position - 1, append->last_position});
    struct sent_events sent = {.request = request};
    struct verdict verdict;
    enum status status = compare(cursor, caller, &sent, arena, answer, &verdict, error);
    if (status != STATUS_OK)
        cursor_rest(cursor);
    if (status != STATUS_OK || verdict.is_same)
        return status;

    if (answer->n_streams > STREAMS_IN_A_FAILURE)
        answer->n_streams = STREAMS_IN_A_FAILURE;
    if (verdict.is_foreign) {
        answer->first_position = 0;
        return error_set(error, STATUS_KEY_REUSED,
                         "the idempotency key \"%s\" was used for other events",
                         request->idempotency_key);
    }
    return error_set(error, STATUS_KEY_REUSED,
                     "the idempotency key \"%s\" was used for other events, at position %" PRIu64,
                     request->idempotency_key, append->first_position);
}
