/* Append is a batch of one: the two differ only in how they answer. */
#include "base/failure.h"
#include "base/message.h"
#include "base/wire.h"
#include "quipu/v1/event_store.pb-c.h"
#include "service/counters.h"
#include "service/handlers/handlers.h"
#include "store/append/appending.h"

/* The fields of AppendBatchRequest. */
enum {
    BATCH_APPENDS = 1,
    BATCH_STOP_AT_FAILURE
};

enum {
    BATCH_MAX_APPENDS = 1000
};

struct append_call {
    struct appending *appending;
    size_t count;
    bool is_batch;
};

static void answer(struct call *call);
static void after_commit(void *context);

static void settle(struct call *call)
{
    appending_settle(((struct append_call *)call_state(call))->appending);
}

static void go_on(struct call *call)
{
    struct append_call *state = call_state(call);
    enum appending_step step = appending_next(state->appending);
    if (step == APPENDING_SUBMIT && call_is_stopping(call)) {
        appending_abandon(state->appending, &SERVER_STOPPING);
        step = appending_next(state->appending);
    }
    if (step == APPENDING_SUBMIT) {
        call_suspend(call, go_on);
        appending_submit(state->appending, after_commit, call);
    } else if (step == APPENDING_SETTLE) {
        call_offload(call, settle, go_on);
    } else if (appending_failure(state->appending) != NULL) {
        counters_note_appends(APPENDS_FAILED, state->count);
        call_fail(call, appending_failure(state->appending));
    } else {
        answer(call);
    }
}

static void start(struct call *call, const struct span *requests, size_t count,
                  bool stop_at_failure, bool is_batch)
{
    struct append_call *state = arena_allocate(call_arena(call), sizeof *state);
    *state = (struct append_call){.count = count, .is_batch = is_batch};
    call_attach(call, state, NULL, NULL);
    struct error error;
    if (appending_start(call_store(call), call_caller(call), requests, count, stop_at_failure,
                        call_arena(call), &state->appending, &error) == STATUS_OK)
        go_on(call);
    else
        call_fail(call, &error);
}

static Quipu__V1__Failure *failure_of_outcome(struct append_outcome outcome, struct arena *arena)
{
    Quipu__V1__Failure *failure = failure_of(outcome.failure, arena);
    failure->first_answer = outcome.answer;
    return failure;
}

static enum append_tally tally_of(struct append_outcome outcome)
{
    if (outcome.failure == NULL)
        return outcome.answer->duplicate ? APPENDS_DUPLICATE : APPENDS_STORED;
    if (outcome.failure->status == STATUS_VERSION_CONFLICT)
        return APPENDS_VERSION_CONFLICT;
    return outcome.failure->status == STATUS_CONDITION_FAILED ? APPENDS_CONDITION_FAILED
                                                              : APPENDS_FAILED;
}

static struct append_outcome counted_outcome(struct append_call *state, size_t index)
{
    struct append_outcome outcome = appending_outcome(state->appending, index);
    counters_note_appends(tally_of(outcome), 1);
    return outcome;
}

static void answer_one(struct call *call)
{
    struct append_call *state = call_state(call);
    struct append_outcome outcome = counted_outcome(state, 0);
    if (outcome.failure == NULL)
        call_reply(call, outcome.answer);
    else
        call_fail_with(call, failure_of_outcome(outcome, call_arena(call)));
}

static void answer_batch(struct call *call)
{
    struct append_call *state = call_state(call);
    struct arena *arena = call_arena(call);
    Quipu__V1__AppendBatchResponse response = QUIPU__V1__APPEND_BATCH_RESPONSE__INIT;
    response.n_results = state->count;
    response.results = arena_new(arena, state->count, sizeof(Quipu__V1__AppendResult *));
    for (size_t i = 0; i < state->count; i++) {
        struct append_outcome outcome = counted_outcome(state, i);
        Quipu__V1__AppendResult *result = message_new(&quipu__v1__append_result__descriptor, arena);
        if (outcome.failure == NULL) {
            result->outcome_case = QUIPU__V1__APPEND_RESULT__OUTCOME_RESPONSE;
            result->response = outcome.answer;
        } else {
            result->outcome_case = QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE;
            result->failure = failure_of_outcome(outcome, arena);
        }
        response.results[i] = result;
    }
    call_reply(call, &response);
}

static void answer(struct call *call)
{
    if (((struct append_call *)call_state(call))->is_batch)
        answer_batch(call);
    else
        answer_one(call);
}

/* On the writer's thread, which has time to send an answer if it has no other. */
static void after_commit(void *context)
{
    struct call *call = context;
    struct append_call *state = call_state(call);
    if (!state->is_batch && appending_was_stored_alone(state->appending))
        call_resume_with_reply(call, counted_outcome(state, 0).answer);
    else
        call_resume(call);
}

void handle_append(struct call *call, const void *request)
{
    start(call, request, 1, false, false);
}

/* Each append is decoded by itself later, so that a bad string in one fails no other. */
static enum status split_batch(struct span batch, struct span *appends, size_t *count,
                               bool *stop_at_failure, struct error *error)
{
    while (batch.size > 0) {
        struct wire_field field;
        bool is_field = wire_read_field(&batch, &field);
        if (is_field && field.number == BATCH_STOP_AT_FAILURE && field.type == WIRE_VARINT) {
            *stop_at_failure = field.integer != 0;
            continue;
        }
        if (!is_field || field.number != BATCH_APPENDS || field.type != WIRE_BYTES)
            return error_invalid(error, "request",
                                 "is not a valid protobuf AppendBatchRequest, or has a field that "
                                 "this server lacks");
        if (*count == BATCH_MAX_APPENDS)
            return error_invalid(error, "appends", "a batch holds at most %d appends",
                                 BATCH_MAX_APPENDS);
        appends[(*count)++] = field.bytes;
    }
    return STATUS_OK;
}

void handle_append_batch(struct call *call, const void *request)
{
    struct span appends[BATCH_MAX_APPENDS];
    size_t count = 0;
    bool stop_at_failure = false;
    struct error error;
    if (split_batch(*(const struct span *)request, appends, &count, &stop_at_failure, &error))
        call_fail(call, &error);
    else
        start(call, appends, count, stop_at_failure, true);
}
