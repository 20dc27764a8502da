#include <time.h>

#include "clients/cli/event_print.h"
#include "clients/cli/selector.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "Starts at the first event unless told otherwise, and runs until interrupted.\n"
    "If the server goes away, waits for it and resumes without a gap or a repeat.\n"
    "Every erasure is printed in its place, whatever the options select.\n\n"
    "Examples:\n"
    "  quipu subscribe --category cart --from-now\n"
    "  quipu subscribe cart-7 --after-version 3 --limit 1";

static const struct timespec pause_before_resuming = {.tv_nsec = 250000000};

struct subscription {
    struct cli *cli;
    Quipu__V1__SubscribeRequest request;
    uint64_t events_left;
    protobuf_c_boolean prints_checkpoints;
    struct buffer checkpoint; /* empty until the first response */
    bool is_away;
};

static void print_checkpoint(struct output *output, const Quipu__V1__SubscribeResponse *batch)
{
    const struct cell cells[] = {
        {"checkpoint", CELL_TEXT, .text = batch->checkpoint},
        {"position", CELL_NUMBER, .number = batch->position},
        {"caught_up", CELL_BOOLEAN, .boolean = batch->caught_up},
    };
    output_record(output, cells, COUNT_OF(cells));
}

static enum status print_batch(struct subscription *subscription,
                               const Quipu__V1__SubscribeResponse *batch)
{
    struct cli *cli = subscription->cli;
    struct erasures erasures = {batch->erasures, batch->n_erasures};
    size_t next = 0;
    for (; next < batch->n_events && subscription->events_left > 0; next++) {
        erasures_print_before(&cli->output, &erasures, batch->events[next]->position);
        event_print(&cli->output, batch->events[next]);
        subscription->events_left--;
    }
    bool ends_in_checkpoint = subscription->prints_checkpoints && next == batch->n_events;
    if (subscription->events_left > 0 || ends_in_checkpoint)
        erasures_print_before(&cli->output, &erasures, UINT64_MAX);
    if (ends_in_checkpoint)
        print_checkpoint(&cli->output, batch);
    subscription->checkpoint.size = 0;
    buffer_add_text(&subscription->checkpoint, batch->checkpoint);
    return output_flush(&cli->output, &cli->error);
}

/* One call, until it breaks or the limit is reached. */
static enum status follow(struct subscription *subscription)
{
    struct cli *cli = subscription->cli;
    struct quipu_call *call = quipu_subscribe(cli->client, &subscription->request);
    enum status status = STATUS_OK;
    for (const Quipu__V1__SubscribeResponse *batch; status == STATUS_OK &&
                                                    subscription->events_left > 0 &&
                                                    (batch = quipu_subscribe_next(call)) != NULL;) {
        if (subscription->is_away)
            terminal_say("resumed");
        subscription->is_away = false;
        status = print_batch(subscription, batch);
    }
    TRY(quipu_stream_finish(call, &cli->error));
    return status;
}

/* A server that was never there is a mistake to report, not one to wait for. */
static enum status follow_across_restarts(struct subscription *subscription)
{
    for (;;) {
        enum status status = follow(subscription);
        if ((status != STATUS_UNAVAILABLE && status != STATUS_OVERLOADED) ||
            subscription->checkpoint.size == 0)
            return status;
        if (!subscription->is_away)
            terminal_say("%s; waiting to resume", subscription->cli->error.message);
        subscription->is_away = true;
        nanosleep(&pause_before_resuming, NULL);

        Quipu__V1__SubscribeRequest *request = &subscription->request;
        request->after_position = request->after_version = 0;
        request->from_now = false;
        request->after_checkpoint = buffer_text(&subscription->checkpoint);
    }
}

enum status command_subscribe(struct cli *cli)
{
    struct subscription subscription = {
        .cli = cli, .request = QUIPU__V1__SUBSCRIBE_REQUEST__INIT, .events_left = UINT64_MAX};
    Quipu__V1__SubscribeRequest *request = &subscription.request;
    struct selector selector = {0};
    struct version_caps caps = {0};
    const struct option_row rows[] = {
        SELECTOR_ROWS(selector),
        START_ROWS(*request),
        WITHHOLD_ROW(*request),
        UPCAST_ROWS(*request, caps),
        {"--from-now", AT_MOST_ONCE, take_flag, &request->from_now, "only events yet to come"},
        {"--limit N", AT_MOST_ONCE, take_positive, &subscription.events_left,
         "stop after this many events"},
        {"--checkpoints", AT_MOST_ONCE, take_flag, &subscription.prints_checkpoints,
         "print JSON, with a checkpoint line after each batch"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if (selector.stream == NULL && request->after_version > 0)
        usage_fail(cli, "--after-version needs a STREAM");
    int starts = (request->after_position > 0) + (request->after_checkpoint[0] != '\0') +
                 (request->after_version > 0) + request->from_now;
    if (starts > 1)
        usage_fail(cli, "give only one of --after, --after-checkpoint, --after-version and "
                        "--from-now");

    if (subscription.prints_checkpoints)
        cli->output.as_table = false;
    request->query = selector_query(&selector, &cli->arena);
    SET_VERSION_CAPS(*request, caps);
    enum status status = follow_across_restarts(&subscription);
    buffer_free(&subscription.checkpoint);
    return status;
}
