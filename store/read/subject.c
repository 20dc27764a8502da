/* All that is sealed for one subject, for an access request. The names of new streams follow each
 * batch in a response of their own, so that neither can outgrow the limit. */
#include "base/text.h"
#include "base/wire.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/privacy/exports.h"
#include "store/read/batch.h"
#include "store/read/read.h"

/* The fields of ExportSubjectResponse. */
enum {
    RESPONSE_EVENTS = 1,
    RESPONSE_STREAMS
};

struct subject_export {
    struct feed feed;
    struct store *store;
    const struct caller *caller;
    const Quipu__V1__ExportSubjectRequest *request;
    struct span subject;
    struct arena *arena;
    bool started;
    struct query query;
    struct cursor cursor;
    struct term_map named_streams;
    struct buffer new_streams;
};

static enum status start(struct subject_export *export, struct error *error)
{
    struct store *store = export->store;
    if (text_check_subject(export->subject, error) != STATUS_OK)
        return error_within(error, "subject");
    /* A part of a person's data would pass for all of it. */
    TRY(caller_check_unlimited(export->caller, RIGHT_READ, "a subject's export", error));
    export->query =
        query_of(TERM_SUBJECT, export->subject, log_term_key(store->log), export->arena);
    export->cursor = cursor_over(store, export->caller, &export->query,
                                 (struct window){0, log_head(store->log).position});
    struct shape *shape = &export->cursor.shape;
    *shape = (struct shape){{.withhold = true, .except = export->subject},
                            .is_raw = export->request->raw};
    TRY(shape_set_caps(shape, export->request->max_versions, export->request->n_max_versions,
                       export->arena, error));
    struct query erasure = erasure_query(store, export->subject, export->arena);
    cursor_add_erasures(&export->cursor, &erasure, export->arena);
    export->started = true;
    return exports_record(store, export->caller, export->subject, export->arena, error);
}

static void note_streams(struct subject_export *export, struct span response)
{
    for (struct wire_field event, stream; wire_read_field(&response, &event);) {
        if (event.number != RESPONSE_EVENTS || !wire_read_field(&event.bytes, &stream))
            continue;
        struct term term = term_of(log_term_key(export->store->log), TERM_STREAM, stream.bytes);
        if ((*term_map_at(&export->named_streams, term))++ == 0)
            wire_add_bytes_field(&export->new_streams, RESPONSE_STREAMS, stream.bytes);
    }
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct subject_export *export = (struct subject_export *)feed;
    if (!export->started)
        TRY(start(export, error));
    if (export->new_streams.size > 0) {
        buffer_add(response, buffer_span(&export->new_streams));
        export->new_streams.size = 0;
    } else {
        struct batch batch;
        TRY(batch_fill(&export->cursor, response, &batch, error));
        note_streams(export, buffer_span(response));
    }
    feed->state =
        cursor_is_done(&export->cursor) && export->new_streams.size == 0 ? FEED_ENDED : FEED_MORE;
    return STATUS_OK;
}

static void end(struct feed *feed)
{
    struct subject_export *export = (struct subject_export *)feed;
    term_map_free(&export->named_streams);
    buffer_free(&export->new_streams);
}

struct feed *subject_feed(struct store *store, const struct caller *caller,
                          const Quipu__V1__ExportSubjectRequest *request, struct arena *arena)
{
    struct subject_export *export = arena_allocate(arena, sizeof *export);
    *export = (struct subject_export){.feed = {.next = next, .close = end},
                                      .store = store,
                                      .caller = caller,
                                      .request = request,
                                      .subject = span_text(request->subject),
                                      .arena = arena};
    return &export->feed;
}
