#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

enum {
    PAGE_STREAMS = 5000
};

static const char details[] =
    "Streams come in the byte order of their names, each with its last event's\n"
    "version, position and time.\n\n"
    "Example:\n"
    "  quipu streams cart- --limit 20";

static void print_stream(struct output *output, const Quipu__V1__StreamInfo *stream)
{
    const struct cell cells[] = {
        {"stream", CELL_TEXT, .text = stream->stream},
        {"version", CELL_NUMBER, .number = stream->version},
        {"position", CELL_NUMBER, .number = stream->position},
        {"recorded_at", CELL_TIME, .time = stream->recorded_at},
    };
    output_row(output, cells, COUNT_OF(cells));
}

/* Moves `request` on to the next page, and counts down `left`, to 0 after the last page. */
static enum status print_page(struct cli *cli, Quipu__V1__ListStreamsRequest *request,
                              uint64_t *left, struct arena *arena)
{
    Quipu__V1__ListStreamsResponse *page;
    request->limit = *left < PAGE_STREAMS ? (uint32_t)*left : PAGE_STREAMS;
    TRY(quipu_list_streams(cli->client, request, arena, &page, &cli->error));
    for (size_t i = 0; i < page->n_streams; i++)
        print_stream(&cli->output, page->streams[i]);
    *left = page->next_after[0] != '\0' ? *left - page->n_streams : 0;
    request->after = arena_text(&cli->arena, span_text(page->next_after));
    return output_flush(&cli->output, &cli->error);
}

enum status command_streams(struct cli *cli)
{
    Quipu__V1__ListStreamsRequest request = QUIPU__V1__LIST_STREAMS_REQUEST__INIT;
    uint64_t left = UINT64_MAX;
    const struct option_row rows[] = {
        {"PREFIX", AT_MOST_ONCE, take_text, &request.prefix, "only names that start with this"},
        {"--after NAME", AT_MOST_ONCE, take_name, &request.after, "only names after this one"},
        {"--limit N", AT_MOST_ONCE, take_positive, &left, "at most this many streams"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    enum status status = STATUS_OK;
    while (status == STATUS_OK && left > 0) {
        struct arena arena = {0};
        status = print_page(cli, &request, &left, &arena);
        arena_free(&arena);
    }
    if (status == STATUS_OK && cli->output.as_table && cli->output.table.column_count == 0)
        terminal_say("no streams");
    return status;
}
