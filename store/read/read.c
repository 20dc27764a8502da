/* A finite read. Its bounds become a window of positions once, at the start. */
#include "store/read/read.h"

#include "base/message.h"
#include "store/log/locate.h"
#include "store/parts.h"
#include "store/read/batch.h"
#include "store/read/bounds.h"
#include "store/read/checkpoint.h"

struct reading {
    struct feed feed;
    struct store *store;
    const Quipu__V1__ReadRequest *request;
    struct arena *arena;
    bool started;
    struct start start;
    struct cursor cursor;
};

static struct time_range range_of(const Google__Protobuf__Timestamp *from,
                                  const Google__Protobuf__Timestamp *until)
{
    return (struct time_range){from != NULL ? instant_of(from) : INSTANT_MIN,
                               until != NULL ? instant_of(until) : INSTANT_MAX};
}

static struct instant just_before(struct instant time)
{
    return time.nanos > 0 ? (struct instant){time.seconds, time.nanos - 1}
                          : (struct instant){time.seconds - 1, INSTANT_MAX.nanos};
}

static void end_by(struct window *window, uint64_t position)
{
    if (position < window->to)
        window->to = position;
}

static enum status bound_by_time(struct reading *reading, struct error *error)
{
    const Quipu__V1__ReadRequest *request = reading->request;
    struct cursor *cursor = &reading->cursor;
    TRY(instant_check(request->recorded_from, "recorded_from", error));
    TRY(instant_check(request->recorded_until, "recorded_until", error));
    TRY(instant_check(request->occurred_from, "occurred_from", error));
    TRY(instant_check(request->occurred_until, "occurred_until", error));
    cursor->recorded = range_of(request->recorded_from, request->recorded_until);
    cursor->occurred = range_of(request->occurred_from, request->occurred_until);
    cursor->by_time = request->recorded_from || request->recorded_until || request->occurred_from ||
                      request->occurred_until;

    /* Only users' events are in the order of their times. */
    if (query_names_own_stream(&reading->start.query))
        return STATUS_OK;
    struct log *log = reading->store->log;
    struct window *window = &cursor->scan.window;
    uint64_t head = reading->start.head.position;
    uint64_t position;
    if (request->recorded_until != NULL) {
        TRY(locate_time(log, cursor->recorded.until, head, &position, error));
        end_by(window, position);
    }
    if (request->recorded_from != NULL) {
        TRY(locate_time(log, just_before(cursor->recorded.from), head, &position, error));
        if (position > window->after)
            window->after = position;
    }
    return STATUS_OK;
}

static enum status start(struct reading *reading, struct error *error)
{
    const Quipu__V1__ReadRequest *request = reading->request;
    struct start_request from = {request->stream, request->query, request->after_position,
                                 request->after_checkpoint, request->after_version};
    TRY(bounds_start(reading->store, &from, reading->arena, &reading->start, error));

    struct window window = {reading->start.after, reading->start.head.position};
    if (request->has_to_position_case)
        end_by(&window, request->to_position);
    if (request->has_to_version_case) {
        uint64_t position;
        TRY(bounds_version(reading->store, &reading->start, request->to_version, "to_version",
                           &position, error));
        end_by(&window, position);
    }
    reading->cursor = cursor_over(reading->store, &reading->start.query, window);
    reading->cursor.scan.last_record = reading->start.stream_end.record;
    if (request->backwards)
        reading->cursor.scan.direction = DB_BACKWARDS;
    if (request->limit > 0)
        reading->cursor.limit = request->limit;
    struct shape *shape = &reading->cursor.shape;
    *shape =
        (struct shape){.audience.withhold = request->withhold_personal, .is_raw = request->raw};
    TRY(shape_set_caps(shape, request->max_versions, request->n_max_versions, reading->arena,
                       error));
    reading->started = true;
    return bound_by_time(reading, error);
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct reading *reading = (struct reading *)feed;
    if (!reading->started)
        TRY(start(reading, error));
    struct batch batch;
    TRY(batch_fill(&reading->cursor, response, &batch, error));
    feed->state = cursor_is_done(&reading->cursor) ? FEED_ENDED : FEED_MORE;
    if (batch.count == 0 && feed->state == FEED_MORE)
        return STATUS_OK;

    const struct head *head = &reading->start.head;
    char checkpoint[CHECKPOINT_TEXT_BYTES];
    uint64_t reached =
        reading->request->backwards ? head->position : reading->cursor.scan.window.after;
    TRY(checkpoint_at(reading->store->log, reached, head, checkpoint, error));
    Quipu__V1__ReadResponse rest = QUIPU__V1__READ_RESPONSE__INIT;
    rest.head = head->position;
    rest.checkpoint = checkpoint;
    rest.stream_version = reading->start.stream_end.version;
    message_pack(&rest, response);
    return STATUS_OK;
}

/* The plain load of a stream that was loaded a moment ago. */
static bool is_cached(struct store *store, const Quipu__V1__ReadRequest *request)
{
    Quipu__V1__ReadRequest plain = QUIPU__V1__READ_REQUEST__INIT;
    plain.stream = request->stream;
    struct term stream = term_of(log_term_key(store->log), TERM_STREAM, span_text(request->stream));
    return quipu__v1__read_request__get_packed_size(request) ==
               quipu__v1__read_request__get_packed_size(&plain) &&
           stream_cache_has_all(log_stream_cache(store->log), stream,
                                log_head(store->log).position);
}

struct feed *read_feed(struct store *store, const Quipu__V1__ReadRequest *request,
                       struct arena *arena)
{
    struct reading *reading = arena_allocate(arena, sizeof *reading);
    *reading =
        (struct reading){.feed.next = next, .store = store, .request = request, .arena = arena};
    reading->feed.runs_ahead = true;
    reading->feed.starts_quickly = is_cached(store, request);
    return &reading->feed;
}
