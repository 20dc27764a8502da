#include "clients/cli/event_print.h"
#include "clients/cli/groups/member.h"
#include "clients/cli/outage.h"
#include "clients/cli/selector.h"

static const char details[] =
    "Starts at the first event unless told otherwise, and runs until interrupted.\n"
    "If the server goes away, waits for it and resumes without a gap or a repeat.\n"
    "Every erasure is printed in its place, whatever the options select.\n\n"
    "With --group, the server remembers the progress and shares the streams among all\n"
    "who run the command. An event is acknowledged once it is written out; one that\n"
    "may have been written before has a \"delivery\" number. The first run creates the\n"
    "group from its selection and start. Later runs need neither.\n\n"
    "Examples:\n"
    "  quipu subscribe --category cart --from-now\n"
    "  quipu subscribe cart-7 --after-version 3 --limit 1\n"
    "  quipu subscribe --group mail --type OrderPlaced | ./send-mail";

struct subscription {
    struct cli *cli;
    Quipu__V1__SubscribeRequest request;
    uint64_t events_left;
    protobuf_c_boolean prints_checkpoints;
    struct buffer checkpoint; /* empty until the first response */
    struct outage outage;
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
        outage_end(&subscription->outage);
        status = print_batch(subscription, batch);
    }
    TRY(quipu_stream_finish(call, &cli->error));
    return status;
}

static enum status follow_across_restarts(struct subscription *subscription)
{
    for (;;) {
        enum status status = follow(subscription);
        if (!outage_wait(&subscription->outage, status, &subscription->cli->error))
            return status;

        Quipu__V1__SubscribeRequest *request = &subscription->request;
        request->after_position = request->after_version = 0;
        request->from_now = false;
        request->after_checkpoint = buffer_text(&subscription->checkpoint);
    }
}

static enum status follow_as_member(const struct subscription *subscription, Quipu__V1__Join *join,
                                    struct version_caps caps)
{
    const Quipu__V1__SubscribeRequest *request = &subscription->request;
    if (request->after_version > 0 || subscription->prints_checkpoints)
        usage_fail(subscription->cli,
                   "--group goes with neither --after-version nor --checkpoints");
    join->start = message_new(&quipu__v1__group_start__descriptor, &subscription->cli->arena);
    join->start->after_position = request->after_position;
    join->start->after_checkpoint = request->after_checkpoint;
    join->start->from_now = request->from_now;
    join->query = request->query;
    join->withhold_personal = request->withhold_personal;
    join->raw = request->raw;
    SET_VERSION_CAPS(*join, caps);
    return member_run(subscription->cli, join, subscription->events_left);
}

enum status command_subscribe(struct cli *cli)
{
    struct subscription subscription = {
        .cli = cli, .request = QUIPU__V1__SUBSCRIBE_REQUEST__INIT, .events_left = UINT64_MAX};
    Quipu__V1__SubscribeRequest *request = &subscription.request;
    Quipu__V1__Join join = QUIPU__V1__JOIN__INIT;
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
        {"--group NAME", AT_MOST_ONCE, take_name, &join.group, "consume as a member of this group"},
        {"--member NAME", AT_MOST_ONCE, take_name, &join.member,
         "what 'quipu groups' calls this member"},
        {"--window N", AT_MOST_ONCE, take_window, &join.window,
         "how many events the member may hold; default: 100"},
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
    if (join.group[0] != '\0')
        return follow_as_member(&subscription, &join, caps);
    if (join.member[0] != '\0' || join.window > 0)
        usage_fail(cli, "--member and --window need --group");
    SET_VERSION_CAPS(*request, caps);
    enum status status = follow_across_restarts(&subscription);
    buffer_free(&subscription.checkpoint);
    return status;
}
