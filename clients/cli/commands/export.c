#include "clients/cli/event_print.h"
#include "clients/cli/options.h"
#include "clients/cli/progress.h"

static const char details[] =
    "Prints the events stored when it began, in order, always as JSON Lines.\n"
    "Importing them into an empty store gives the same events, byte for byte.\n\n"
    "Example:\n"
    "  quipu export > events.jsonl";

enum status command_export(struct cli *cli)
{
    options_parse(cli, NULL, 0, details);

    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    struct quipu_call *call = quipu_read(cli->client, &request);
    struct progress progress = progress_start(!cli->output.is_terminal);
    enum status status = STATUS_OK;
    uint64_t count = 0;
    for (const Quipu__V1__ReadResponse *batch;
         status == STATUS_OK && (batch = quipu_read_next(call)) != NULL;) {
        for (size_t i = 0; i < batch->n_events; i++)
            event_print_exact(&cli->output, batch->events[i]);
        status = output_flush(&cli->output, &cli->error);
        count += batch->n_events;
        progress_update(&progress, count, count, batch->head);
    }
    progress_end(&progress);
    if (count > 0)
        cli->advice = "the export is incomplete";
    TRY(quipu_stream_finish(call, &cli->error));
    return status;
}
