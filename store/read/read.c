/* A finite read. Its bounds become a window of positions once, at the start. */
#include "store/read/read.h"

#include "base/budget.h"
#include "base/message.h"
#include "store/log/locate.h"
#include "store/parts.h"
#include "store/read/batch.h"
#include "store/read/bounds.h"
#include "store/read/checkpoint.h"
#include "store/snapshots/quick.h"
#include "store/snapshots/snapshots.h"
#include "store/snapshots/token.h"

enum {
    QUICK_LOAD_US = 100,
    LONG_READ_BYTES = 4 * 1024 * 1024
};

struct reading {
    struct feed feed;
    struct store *store;
    const struct caller *caller;
    const Quipu__V1__ReadRequest *request;
    struct arena *arena;
    bool started;
    size_t sent_bytes;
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

static bool wants_snapshot(const Quipu__V1__ReadRequest *request)
{
    return request->snapshot_kind[0] != '\0';
}

static bool withholds(const struct reading *reading)
{
    return reading->request->withhold_personal || !caller_has(reading->caller, RIGHT_UNSEAL);
}

/* True if it names a stream, perhaps a snapshot's kind, and nothing else. */
static bool is_plain(const Quipu__V1__ReadRequest *request)
{
    Quipu__V1__ReadRequest plain = QUIPU__V1__READ_REQUEST__INIT;
    plain.stream = request->stream;
    plain.snapshot_kind = request->snapshot_kind;
    return quipu__v1__read_request__get_packed_size(request) ==
           quipu__v1__read_request__get_packed_size(&plain);
}

/* A snapshot stands for all of a stream's events up to some version, so the read must too. */
static enum status check_for_snapshot(const Quipu__V1__ReadRequest *request, struct error *error)
{
    const struct {
        const char *field;
        bool is_set;
    } others[] = {
        {"query", request->query != NULL && request->query->n_items > 0},
        {"backwards", request->backwards},
        {"limit", request->limit > 0},
        {"after_position", request->after_position > 0},
        {"after_checkpoint", request->after_checkpoint[0] != '\0'},
        {"after_version", request->after_version > 0},
        {"recorded_from", request->recorded_from != NULL},
        {"occurred_from", request->occurred_from != NULL},
        {"occurred_until", request->occurred_until != NULL},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].is_set)
            return error_invalid(error, others[i].field,
                                 "cannot be set together with snapshot_kind, which reads one "
                                 "stream forwards from its start and skips nothing");
    if (text_check_name(span_text(request->snapshot_kind), error) != STATUS_OK)
        return error_within(error, "snapshot_kind");
    return snapshot_check_stream(request->stream, error);
}

static enum status start(struct reading *reading, struct error *error)
{
    const Quipu__V1__ReadRequest *request = reading->request;
    if (wants_snapshot(request))
        TRY(check_for_snapshot(request, error));
    struct start_request from = {request->stream, request->query, request->after_position,
                                 request->after_checkpoint, request->after_version};
    TRY(bounds_start(reading->store, reading->caller, &from, reading->arena, &reading->start,
                     error));
    /* A load of the whole stream from the indexes comes to its end anyway. */
    if (reading->feed.starts_quickly || wants_snapshot(request) || !is_plain(request))
        TRY(bounds_find_end(reading->store, &reading->start, error));

    struct window window = {reading->start.after, reading->start.head.position};
    if (request->has_to_position_case)
        end_by(&window, request->to_position);
    if (request->has_to_version_case) {
        uint64_t position;
        TRY(bounds_version(reading->store, &reading->start, request->to_version, "to_version",
                           &position, error));
        end_by(&window, position);
    }
    reading->cursor = cursor_over(reading->store, reading->caller, &reading->start.query, window);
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

/* Adds the fields that follow the events. `snapshot` may be NULL. */
static enum status finish_response(struct reading *reading, Quipu__V1__Snapshot *snapshot,
                                   struct buffer *response, struct error *error)
{
    const Quipu__V1__ReadRequest *request = reading->request;
    const struct head *head = &reading->start.head;
    char checkpoint[CHECKPOINT_TEXT_BYTES];
    uint64_t reached = request->backwards ? head->position : reading->cursor.scan.window.after;
    TRY(checkpoint_at(reading->store->log, reached, head, checkpoint, error));
    TRY(bounds_find_end(reading->store, &reading->start, error));
    Quipu__V1__ReadResponse rest = QUIPU__V1__READ_RESPONSE__INIT;
    rest.head = head->position;
    rest.checkpoint = checkpoint;
    rest.stream_version = reading->start.stream_end.version;
    rest.snapshot = snapshot;
    char token[TOKEN_TEXT_BYTES];
    if (wants_snapshot(request)) {
        token_format(&reading->start, withholds(reading), token);
        rest.snapshot_token = token;
    }
    message_pack(&rest, response);
    return STATUS_OK;
}

static enum status send_events(struct reading *reading, struct buffer *response,
                               struct error *error)
{
    struct batch batch;
    TRY(batch_fill(&reading->cursor, response, &batch, error));
    if (batch.count == 0 && !cursor_is_done(&reading->cursor))
        return STATUS_OK;
    return finish_response(reading, NULL, response, error);
}

/* With the first events after it, if there is room. */
static enum status send_snapshot(struct reading *reading, const struct snapshot *snapshot,
                                 struct buffer *response, struct error *error)
{
    struct cursor *cursor = &reading->cursor;
    cursor->scan.window.after = snapshot->position;
    struct bookmark after_snapshot = cursor_bookmark(cursor);
    struct batch batch;
    TRY(batch_fill(cursor, response, &batch, error));
    if (response->size + snapshot->data.size > SNAPSHOT_MAX_BYTES) {
        response->size = 0;
        cursor_move(cursor, after_snapshot);
    }
    Quipu__V1__Snapshot message = QUIPU__V1__SNAPSHOT__INIT;
    message.version = snapshot->version;
    message.data = message_bytes(buffer_span(&snapshot->data));
    return finish_response(reading, &message, response, error);
}

static enum status send_snapshot_or_events(struct reading *reading, struct buffer *response,
                                           struct error *error)
{
    const Quipu__V1__ReadRequest *request = reading->request;
    struct snapshot_wish wish = {span_text(request->stream), span_text(request->snapshot_kind),
                                 reading->cursor.scan.window.to, withholds(reading)};
    struct snapshot snapshot = {0};
    int64_t began_us = monotonic_us();
    unsigned loan = keys_borrow(reading->store->keys);
    enum status status = snapshot_load(reading->store, &wish, &snapshot, error);
    if (status == STATUS_OK)
        status = snapshot.version > 0 ? send_snapshot(reading, &snapshot, response, error)
                                      : send_events(reading, response, error);
    buffer_free(&snapshot.data);
    keys_give_back(reading->store->keys, loan);
    if (is_plain(request))
        quick_load_note(reading->store, request, reading->start.stream_end.version,
                        cursor_is_done(&reading->cursor) &&
                            monotonic_us() - began_us < QUICK_LOAD_US);
    return status;
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct reading *reading = (struct reading *)feed;
    bool is_first = !reading->started;
    if (is_first)
        TRY(start(reading, error));
    if (is_first && wants_snapshot(reading->request))
        TRY(send_snapshot_or_events(reading, response, error));
    else
        TRY(send_events(reading, response, error));
    reading->sent_bytes += response->size;
    reading->cursor.is_long = reading->sent_bytes >= LONG_READ_BYTES;
    feed->state = cursor_is_done(&reading->cursor) ? FEED_ENDED : FEED_MORE;
    return budget_admit_response(response, error);
}

/* The plain load of a stream that was loaded a moment ago. */
static bool is_cached(struct store *store, const Quipu__V1__ReadRequest *request)
{
    if (!is_plain(request) || !log_head_is_ready(store->log))
        return false;
    struct stream_cache *cache = log_stream_cache(store->log);
    struct term stream = term_of(log_term_key(store->log), TERM_STREAM, span_text(request->stream));
    uint64_t head = log_head(store->log).position;
    if (!wants_snapshot(request))
        return stream_cache_has_all(cache, stream, head);
    struct posting end;
    return stream_cache_get_end(cache, stream, head, &end) &&
           quick_load_is_likely(store, request, end.version);
}

struct feed *read_feed(struct store *store, const struct caller *caller,
                       const Quipu__V1__ReadRequest *request, struct arena *arena)
{
    struct reading *reading = arena_allocate(arena, sizeof *reading);
    *reading = (struct reading){.feed = {.next = next},
                                .store = store,
                                .caller = caller,
                                .request = request,
                                .arena = arena};
    reading->feed.runs_ahead = true;
    reading->feed.starts_quickly = is_cached(store, request);
    return &reading->feed;
}
