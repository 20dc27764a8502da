#include "store/append/appending.h"

#include "base/message.h"
#include "store/append/prepare.h"
#include "store/append/repeat.h"
#include "store/parts.h"

/* These keep the answer to a batch within one response. */
enum {
    MAX_STREAMS = 4096,
    MAX_EVENTS = 100000
};

static const struct error SKIPPED = {
    .status = STATUS_SKIPPED,
    .message = "not tried, as an earlier append of the batch failed",
};

struct appending {
    struct store *store;
    Quipu__V1__AppendRequest *const *requests; /* NULL where one could not be decoded */
    struct submission submission;
    Quipu__V1__AppendResponse **first_answers; /* of those whose keys were used */
    size_t settled;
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

enum status appending_start(struct store *store, const struct span *encoded, size_t count,
                            bool stop_at_failure, struct arena *arena, struct appending **result,
                            struct error *error)
{
    struct append *appends = arena_new(arena, count, sizeof *appends);
    Quipu__V1__AppendRequest **requests =
        arena_new(arena, count, sizeof(Quipu__V1__AppendRequest *));
    for (size_t i = 0; i < count; i++) {
        void *request;
        if (message_decode(&quipu__v1__append_request__descriptor, encoded[i], arena, &request,
                           error))
            append_fail(&appends[i], error, arena);
        else
            requests[i] = request;
    }
    TRY(check_totals(requests, count, error));
    for (size_t i = 0; i < count; i++)
        if (requests[i] != NULL && prepare_append(store, requests[i], arena, &appends[i], error))
            append_fail(&appends[i], error, arena);

    *result = arena_allocate(arena, sizeof **result);
    **result = (struct appending){
        .store = store,
        .requests = requests,
        .submission = {.appends = appends,
                       .count = count,
                       .stop_at_failure = stop_at_failure,
                       .arena = arena},
        .first_answers = arena_new(arena, count, sizeof(Quipu__V1__AppendResponse *)),
    };
    return STATUS_OK;
}

/* Gives every append from `first` on the same failure. */
static void fail_rest(struct appending *appending, size_t first, const struct error *failure)
{
    struct submission *submission = &appending->submission;
    for (size_t i = first; i < submission->count; i++)
        submission->appends[i] = (struct append){.failure = failure};
    submission->decided = submission->count;
}

void appending_submit(struct appending *appending, void (*done)(void *context), void *context)
{
    struct submission *submission = &appending->submission;
    submission->done = done;
    submission->context = context;
    writer_submit(appending->store->writer, submission);
}

const struct error *appending_failure(const struct appending *appending)
{
    return appending->submission.failure;
}

bool appending_is_finished(const struct appending *appending)
{
    const struct submission *submission = &appending->submission;
    for (size_t i = appending->settled; i < submission->decided; i++)
        if (submission->appends[i].key_was_used)
            return false;
    return submission->decided == submission->count;
}

static Quipu__V1__AppendResponse *new_answer(const struct append *append, struct arena *arena)
{
    Quipu__V1__AppendResponse *answer = message_new(&quipu__v1__append_response__descriptor, arena);
    answer->first_position = append->first_position;
    answer->last_position = append->last_position;
    answer->raised_times = append->raised_times;
    return answer;
}

static void settle_used_key(struct appending *appending, size_t index)
{
    struct arena *arena = appending->submission.arena;
    struct append *append = &appending->submission.appends[index];
    Quipu__V1__AppendResponse *answer = new_answer(append, arena);
    struct error error;
    enum status status =
        repeat_compare(appending->store, appending->requests[index], append, arena, answer, &error);
    if (status != STATUS_OK)
        append_fail(append, &error, arena);
    answer->duplicate = status == STATUS_OK;
    if (status == STATUS_OK || status == STATUS_KEY_REUSED)
        appending->first_answers[index] = answer;
}

void appending_settle(struct appending *appending)
{
    struct submission *submission = &appending->submission;
    while (appending->settled < submission->decided) {
        size_t index = appending->settled++;
        if (submission->appends[index].key_was_used)
            settle_used_key(appending, index);
        if (submission->stop_at_failure && submission->appends[index].failure != NULL) {
            fail_rest(appending, index + 1, &SKIPPED);
            appending->settled = submission->count;
        }
    }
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
