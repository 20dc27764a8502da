#include "clients/cli/options.h"

static const char details[] = "No event changes. Reads of that kind start from the first event.\n\n"
                              "Examples:\n"
                              "  quipu snapshot drop cart/1\n"
                              "  quipu snapshot drop cart/1 --stream cart-7";

enum status command_snapshot_drop(struct cli *cli)
{
    Quipu__V1__DropSnapshotsRequest request = QUIPU__V1__DROP_SNAPSHOTS_REQUEST__INIT;
    const struct option_row rows[] = {
        {"KIND", EXACTLY_ONCE, take_name, &request.kind, "the kind to delete"},
        {"--stream NAME", AT_MOST_ONCE, take_name, &request.stream, "only this stream's"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    Quipu__V1__DropSnapshotsResponse *response;
    TRY(quipu_drop_snapshots(cli->client, &request, &cli->arena, &response, &cli->error));
    const struct cell cells[] = {
        {"kind", CELL_TEXT, .text = request.kind},
        {"dropped", CELL_NUMBER, .number = response->dropped},
    };
    output_record(&cli->output, cells, COUNT_OF(cells));
    return STATUS_OK;
}
