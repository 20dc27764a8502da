#include "clients/cli/event_print.h"
#include "clients/cli/selector.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "An event must meet every option given. A TIME is such as 2024-01-31T09:30:00Z or\n"
    "'2024-01-31 10:30+01'. Without a zone it is in UTC; a date alone is its 00:00.\n"
    "A table cuts long payloads; --format json shows every field in full.\n\n"
    "Examples:\n"
    "  quipu read cart-7\n"
    "  quipu read --category cart --type ItemAdded --backwards --limit 10";

static const char *take_to_position(char *text, void *target, struct arena *arena)
{
    Quipu__V1__ReadRequest *request = target;
    request->has_to_position_case = QUIPU__V1__READ_REQUEST__HAS_TO_POSITION_TO_POSITION;
    return take_number(text, &request->to_position, arena);
}

static const char *take_to_version(char *text, void *target, struct arena *arena)
{
    Quipu__V1__ReadRequest *request = target;
    request->has_to_version_case = QUIPU__V1__READ_REQUEST__HAS_TO_VERSION_TO_VERSION;
    return take_number(text, &request->to_version, arena);
}

static enum status print_events(struct cli *cli, const Quipu__V1__ReadRequest *request)
{
    struct quipu_call *call = quipu_read(cli->client, request);
    enum status status = STATUS_OK;
    bool is_empty = true;
    bool awaits_snapshot = request->snapshot_kind[0] != '\0';
    for (const Quipu__V1__ReadResponse *batch;
         status == STATUS_OK && (batch = quipu_read_next(call)) != NULL;) {
        if (awaits_snapshot)
            snapshot_print(&cli->output, batch);
        awaits_snapshot = false;
        for (size_t i = 0; i < batch->n_events; i++)
            event_print(&cli->output, batch->events[i]);
        is_empty = is_empty && batch->n_events == 0;
        status = output_flush(&cli->output, &cli->error);
    }
    TRY(quipu_stream_finish(call, &cli->error));
    if (is_empty && cli->output.as_table)
        terminal_say("no events");
    return status;
}

enum status command_read(struct cli *cli)
{
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    struct selector selector = {0};
    struct version_caps caps = {0};
    const struct option_row rows[] = {
        SELECTOR_ROWS(selector),
        START_ROWS(request),
        WITHHOLD_ROW(request),
        UPCAST_ROWS(request, caps),
        {"--to-position POSITION", AT_MOST_ONCE, take_to_position, &request,
         "only events up to this position"},
        {"--to-version N", AT_MOST_ONCE, take_to_version, &request,
         "only events up to this version of STREAM"},
        {"--since TIME", AT_MOST_ONCE, take_time, &request.recorded_from,
         "only events recorded at or after this time"},
        {"--until TIME", AT_MOST_ONCE, take_time, &request.recorded_until,
         "only events recorded at or before this time"},
        {"--occurred-since TIME", AT_MOST_ONCE, take_time, &request.occurred_from,
         "only events that occurred at or after this time"},
        {"--occurred-until TIME", AT_MOST_ONCE, take_time, &request.occurred_until,
         "only events that occurred at or before this time"},
        {"--backwards", AT_MOST_ONCE, take_flag, &request.backwards, "the newest first"},
        {"--limit N", AT_MOST_ONCE, take_positive, &request.limit, "at most this many events"},
        {"--snapshot KIND", AT_MOST_ONCE, take_name, &request.snapshot_kind,
         "start with STREAM's newest snapshot of this kind"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if (selector.stream == NULL && (request.after_version > 0 || request.has_to_version_case))
        usage_fail(cli, "--after-version and --to-version need a STREAM");
    if (request.after_position > 0 && request.after_checkpoint[0] != '\0')
        usage_fail(cli, "give only one of --after and --after-checkpoint");

    if (request.snapshot_kind[0] == '\0')
        request.query = selector_query(&selector, &cli->arena);
    else if (selector.stream != NULL && selector.category == NULL &&
             selector.types.count + selector.tags.count == 0)
        request.stream = selector.stream;
    else
        usage_fail(cli, "--snapshot needs a STREAM, and no --category, --type or --tag");
    SET_VERSION_CAPS(request, caps);
    return print_events(cli, &request);
}
