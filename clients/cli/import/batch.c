/* An import stores nothing until it has seen that the lines already under its name are its own.
 * So until its first new line, a batch is a probe: each append expects a version that no stream
 * has. The server looks keys up first, so it answers the stored lines as duplicates and stops at
 * the first new one with a conflict. Once the duplicates are confirmed, the rest goes in earnest.
 */
#include "clients/cli/import/batch.h"

#include "base/schema/chain.h"
#include "clients/cli/import/repeats.h"

enum {
    /* What an append may add to its event: a stream, a key, and their framing. */
    ENVELOPE_MAX_BYTES = 1024,
    /* What the server allows an exported event for the marks that its policies added. */
    MARKS_MAX_BYTES = 512 * 1024
};

enum status batch_add(struct batch *batch, struct line line, struct error *error)
{
    size_t size = protobuf_c_message_get_packed_size(&line.append->request.base);
    if (size > EVENT_MAX_BYTES + MARKS_MAX_BYTES + ENVELOPE_MAX_BYTES)
        return error_set(error, STATUS_INVALID, "the event takes %zu bytes; the limit is 2 MiB",
                         size);
    batch->lines[batch->count++] = line;
    batch->bytes += size;
    return STATUS_OK;
}

static Quipu__V1__AppendRequest *probe_for(const struct one_event *append, struct arena *arena)
{
    struct one_event *probe = one_event_new(arena);
    probe->request.idempotency_key = append->request.idempotency_key;
    probe->stream = append->stream;
    one_event_expect(probe, INT64_MAX);
    return &probe->request;
}

static void send_unsettled(struct batch *batch, struct quipu *client, bool as_probe)
{
    Quipu__V1__AppendRequest *appends[BATCH_MAX_LINES];
    Quipu__V1__AppendBatchRequest request = QUIPU__V1__APPEND_BATCH_REQUEST__INIT;
    request.appends = appends;
    request.stop_at_failure = true;
    for (size_t i = batch->settled; i < batch->count; i++) {
        struct one_event *append = batch->lines[i].append;
        appends[request.n_appends++] =
            as_probe ? probe_for(append, &batch->arena) : &append->request;
    }
    batch->is_probe = as_probe;
    batch->call = quipu_append_batch_start(client, &request);
}

void batch_send(struct batch *batch, struct quipu *client, const struct tally *tally)
{
    if (batch->count > 0)
        send_unsettled(batch, client, tally->stored == 0);
}

/* Settles lines up to the first that failed. */
static enum status count_outcomes(struct batch *batch,
                                  const Quipu__V1__AppendBatchResponse *response,
                                  struct quipu *client, struct tally *tally, struct error *error)
{
    const struct line *lines = batch->lines + batch->settled;
    Quipu__V1__AppendResult **results = response->results;
    struct repeat *repeats = arena_allocate(&batch->arena, response->n_results * sizeof *repeats);
    size_t repeat_count = 0;
    size_t done = 0;
    for (; done < response->n_results &&
           results[done]->outcome_case == QUIPU__V1__APPEND_RESULT__OUTCOME_RESPONSE;
         done++) {
        const Quipu__V1__AppendResponse *answer = results[done]->response;
        if (answer->duplicate) {
            repeats[repeat_count++] = (struct repeat){&lines[done], answer->first_position};
            continue;
        }
        tally->stored++;
        tally->times_raised += answer->raised_times;
        tally->zoneless_times += lines[done].zoneless_times;
    }

    size_t confirmed;
    enum status status = repeats_confirm(client, repeats, repeat_count, &confirmed, error);
    tally->already_there += confirmed;
    batch->settled += confirmed < repeat_count ? (size_t)(repeats[confirmed].line - lines) : done;
    if (status != STATUS_OK || done == response->n_results)
        return status;
    if (results[done]->outcome_case != QUIPU__V1__APPEND_RESULT__OUTCOME_FAILURE)
        return error_set(error, STATUS_OUTCOME_UNKNOWN, "the server gave no outcome");
    return quipu_error_from_failure(results[done]->failure, error);
}

static enum status await_outcomes(struct batch *batch, struct quipu *client, struct tally *tally,
                                  struct error *error)
{
    Quipu__V1__AppendBatchResponse *response;
    TRY(quipu_unary_finish(batch->call, &batch->arena, &response, error));
    if (response->n_results != batch->count - batch->settled)
        return error_set(error, STATUS_OUTCOME_UNKNOWN, "the server's answer is incomplete");
    return count_outcomes(batch, response, client, tally, error);
}

enum status batch_settle(struct batch *batch, struct quipu *client, struct tally *tally,
                         struct error *error)
{
    if (batch->call == NULL)
        return STATUS_OK;
    enum status status = await_outcomes(batch, client, tally, error);
    if (status == STATUS_VERSION_CONFLICT && batch->is_probe) {
        send_unsettled(batch, client, false);
        status = await_outcomes(batch, client, tally, error);
    }
    if (batch->settled < batch->count)
        tally->failed_line = batch->lines[batch->settled].number;

    arena_reset(&batch->arena);
    batch->count = batch->bytes = batch->settled = 0;
    batch->call = NULL;
    return status;
}
