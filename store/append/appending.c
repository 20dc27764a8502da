#include "store/append/appending.h"

#include "base/message.h"
#include "store/append/permit.h"
#include "store/append/prepare.h"
#include "store/append/repeat.h"
#include "store/log/scan.h"
#include "store/log/sealed.h"
#include "store/parts.h"

/* These keep the answer to a batch within one response. */
enum {
    MAX_STREAMS = 4096,
    MAX_EVENTS = 100000
};

enum {
    SETTLE_SLICE_MS = 50
};

static const struct error SKIPPED = {
    .status = STATUS_SKIPPED,
    .message = "not tried, as an earlier append of the batch failed",
};

struct appending {
    struct store *store;
    const struct caller *caller;
    Quipu__V1__AppendRequest *const *requests; /* NULL where undecodable or not permitted */
    struct submission submission;
    Quipu__V1__AppendResponse **first_answers; /* of those whose keys were used */
    size_t settled;                            /* how many appends have their final outcomes */
    bool may_submit;
    uint64_t erasures; /* the store's count before the appends were last prepared */
};

static enum status check_totals(Quipu__V1__AppendRequest *const *requests, size_t count,
                                struct error *error)
{
    size_t streams = 0;
    size_t events = 0;
    for (size_t i = 0; i < count; i++) {
        if (requests[i] == NULL)
            continue;
        streams += requests[i]->n_streams;
        for (size_t j = 0; j < requests[i]->n_streams; j++)
            events += requests[i]->streams[j]->n_events;
    }
    if (streams > MAX_STREAMS)
        return error_invalid(error, "streams", "a request holds at most %d streams, not %zu",
                             MAX_STREAMS, streams);
    if (events > MAX_EVENTS)
        return error_invalid(error, "events", "a request holds at most %d events, not %zu",
                             MAX_EVENTS, events);
    return STATUS_OK;
}

static bool uses_erased_key(struct keys *keys, const struct stream_append *stream)
{
    struct sealed_part part;
    for (size_t i = 0; i < stream->draft_count; i++)
        for (struct span sealed = stream->drafts[i].sealed; sealed_next(&sealed, &part);)
            if (part.box.size > 0 && keys_is_erased(keys, part.slot))
                return true;
    return false;
}

static bool is_stale(void *owner, const struct append *append)
{
    const struct appending *appending = owner;
    struct store *store = appending->store;
    if (append->failure != NULL)
        return false;
    if (append->schema_revision != store->schema_revision)
        return true;
    for (size_t i = 0;
         appending->erasures != store->erasures_since_start && i < append->stream_count; i++)
        if (uses_erased_key(store->keys, &append->streams[i]))
            return true;
    return false;
}

/* Prepares the undecided appends that are new or stale. */
static void prepare_rest(struct appending *appending)
{
    struct submission *submission = &appending->submission;
    uint64_t erasures = appending->store->erasures_since_start;
    struct preparer preparer =
        preparer_start(appending->store, appending->caller, submission->arena);
    struct error error;
    for (size_t i = submission->decided; i < submission->count; i++) {
        struct append *append = &submission->appends[i];
        if (append->failure == NULL && (append->streams == NULL || is_stale(appending, append)) &&
            prepare_append(&preparer, appending->requests[i], append, &error) != STATUS_OK)
            append_fail(append, &error, submission->arena);
    }
    for (size_t i = submission->decided; i < submission->count; i++) {
        struct append *append = &submission->appends[i];
        if (append->failure == NULL && prepare_seal(&preparer, append, &error) != STATUS_OK)
            append_fail(append, &error, submission->arena);
    }
    preparer_end(&preparer);
    appending->erasures = erasures;
}

enum status appending_start(struct store *store, const struct caller *caller,
                            const struct span *encoded, size_t count, bool stop_at_failure,
                            struct arena *arena, struct appending **result, struct error *error)
{
    struct append *appends = arena_new(arena, count, sizeof *appends);
    Quipu__V1__AppendRequest **requests =
        arena_new(arena, count, sizeof(Quipu__V1__AppendRequest *));
    for (size_t i = 0; i < count; i++) {
        void *request;
        if (message_decode_in_place(&quipu__v1__append_request__descriptor, encoded[i], arena,
                                    &request, error) ||
            permit_append(caller, request, error))
            append_fail(&appends[i], error, arena);
        else
            requests[i] = request;
    }
    TRY(check_totals(requests, count, error));

    struct appending *appending = *result = arena_allocate(arena, sizeof *appending);
    *appending = (struct appending){
        .store = store,
        .caller = caller,
        .requests = requests,
        .submission = {.appends = appends,
                       .count = count,
                       .stop_at_failure = stop_at_failure,
                       .arena = arena,
                       .is_stale = is_stale,
                       .owner = appending},
        .first_answers = arena_new(arena, count, sizeof(Quipu__V1__AppendResponse *)),
        .may_submit = true,
    };
    prepare_rest(appending);
    return STATUS_OK;
}

/* Gives every append from `first` on the same failure. */
static void fail_rest(struct appending *appending, size_t first, const struct error *failure)
{
    struct submission *submission = &appending->submission;
    for (size_t i = first; i < submission->count; i++)
        submission->appends[i] = (struct append){.failure = failure};
    appending->settled = submission->decided = submission->count;
}

void appending_submit(struct appending *appending, void (*done)(void *context), void *context)
{
    struct submission *submission = &appending->submission;
    submission->done = done;
    submission->context = context;
    appending->may_submit = false;
    writer_submit(appending->store->writer, submission);
}

void appending_abandon(struct appending *appending, const struct error *cause)
{
    appending->submission.failure = cause;
}

enum appending_step appending_next(struct appending *appending)
{
    struct submission *submission = &appending->submission;
    if (submission->failure != NULL) {
        /* What earlier rounds stored must still be reported. */
        if (appending->settled > 0) {
            fail_rest(appending, appending->settled, submission->failure);
            submission->failure = NULL;
        }
        return APPENDING_ANSWER;
    }
    while (appending->settled < submission->decided) {
        const struct append *append = &submission->appends[appending->settled];
        if (append->key_was_used && append->failure == NULL &&
            appending->first_answers[appending->settled] == NULL)
            return APPENDING_SETTLE;
        appending->settled++;
        if (submission->stop_at_failure && append->failure != NULL)
            fail_rest(appending, appending->settled, &SKIPPED);
    }
    if (submission->decided == submission->count)
        return APPENDING_ANSWER;
    return appending->may_submit ? APPENDING_SUBMIT : APPENDING_SETTLE;
}

bool appending_was_stored_alone(const struct appending *appending)
{
    const struct submission *submission = &appending->submission;
    return submission->was_alone && submission->failure == NULL && submission->count == 1 &&
           submission->decided == 1 && submission->appends->failure == NULL &&
           !submission->appends->key_was_used;
}

const struct error *appending_failure(const struct appending *appending)
{
    return appending->submission.failure;
}

static Quipu__V1__AppendResponse *new_answer(const struct append *append, struct arena *arena)
{
    Quipu__V1__AppendResponse *answer = message_new(&quipu__v1__append_response__descriptor, arena);
    answer->first_position = append->first_position;
    answer->last_position = append->last_position;
    answer->raised_times = append->raised_times;
    return answer;
}

static void settle_used_key(struct appending *appending, size_t index, struct cursor *cursor)
{
    struct arena *arena = appending->submission.arena;
    struct append *append = &appending->submission.appends[index];
    Quipu__V1__AppendResponse *answer = new_answer(append, arena);
    struct error error;
    enum status status = repeat_compare(cursor, appending->caller, appending->requests[index],
                                        append, arena, answer, &error);
    if (status != STATUS_OK)
        append_fail(append, &error, arena);
    answer->duplicate = status == STATUS_OK;
    if (status == STATUS_OK || (status == STATUS_KEY_REUSED && answer->first_position > 0))
        appending->first_answers[index] = answer;
}

/* Searches ahead, so that the writer has only the newest events left to look at. */
static void search_condition(struct log *log, struct append *append, int64_t deadline_ms)
{
    struct scan scan = {.log = log,
                        .query = append->condition,
                        .window = {append->condition_searched, log_head(log).position}};
    /* The writer meets the same match or error, and reports it. */
    struct error error;
    const struct entry *match = NULL;
    while (!window_is_empty(scan.window) && monotonic_ms() < deadline_ms &&
           scan_next(&scan, &match, &error) == STATUS_OK && match == NULL)
        append->condition_searched = scan.window.after;
    if (match != NULL)
        append->condition_searched = match->position - 1;
    scan_rest(&scan);
}

void appending_settle(struct appending *appending)
{
    struct submission *submission = &appending->submission;
    log_head(appending->store->log); /* waits until what was just decided can be read */
    prepare_rest(appending);
    struct cursor cursor = repeat_cursor(appending->store);
    int64_t deadline_ms = monotonic_ms() + SETTLE_SLICE_MS;
    for (size_t i = appending->settled; i < submission->count && monotonic_ms() < deadline_ms;
         i++) {
        struct append *append = &submission->appends[i];
        if (append->key_was_used)
            settle_used_key(appending, i, &cursor);
        else if (i >= submission->decided && append->condition != NULL)
            search_condition(appending->store->log, append, deadline_ms);
    }
    cursor_rest(&cursor);
    appending->may_submit = true;
}

struct append_outcome appending_outcome(struct appending *appending, size_t index)
{
    struct arena *arena = appending->submission.arena;
    const struct append *append = &appending->submission.appends[index];
    if (append->failure != NULL || append->key_was_used)
        return (struct append_outcome){append->failure, appending->first_answers[index]};

    Quipu__V1__AppendResponse *answer = new_answer(append, arena);
    answer->streams = arena_new(arena, append->stream_count, sizeof(Quipu__V1__StreamVersion *));
    for (size_t i = 0; i < append->stream_count; i++) {
        if (append->streams[i].draft_count == 0)
            continue;
        Quipu__V1__StreamVersion *stream =
            message_new(&quipu__v1__stream_version__descriptor, arena);
        stream->stream = appending->requests[index]->streams[i]->stream;
        stream->version = append->streams[i].version;
        answer->streams[answer->n_streams++] = stream;
    }
    return (struct append_outcome){NULL, answer};
}
