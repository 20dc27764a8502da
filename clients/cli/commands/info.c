#include "clients/cli/options.h"

enum status command_info(struct cli *cli)
{
    options_parse(cli, NULL, 0, "The head is the last position, and the checkpoint stands for it.");

    Quipu__V1__InfoResponse *info;
    TRY(quipu_info(cli->client, &cli->arena, &info, &cli->error));
    bool hidden = info->counts_withheld;
    const struct cell cells[] = {
        {"server_version", CELL_TEXT, .text = info->server_version},
        {"store_id", CELL_TEXT, .text = info->store_id},
        {"format", CELL_NUMBER, .number = info->format},
        {"head", CELL_NUMBER, .number = info->head},
        {"checkpoint", CELL_TEXT, .text = info->checkpoint},
        {"events", CELL_NUMBER, .number = info->events, .is_absent = hidden},
        {"streams", CELL_NUMBER, .number = info->streams, .is_absent = hidden},
        {"subjects", CELL_NUMBER, .number = info->subjects, .is_absent = hidden},
        {"erasures", CELL_NUMBER, .number = info->erasures, .is_absent = hidden},
        {"schema_revision", CELL_NUMBER, .number = info->schema_revision, .is_absent = hidden},
        {"disk_bytes", CELL_NUMBER, .number = info->disk_bytes, .is_absent = hidden},
        {"open_calls", CELL_NUMBER, .number = info->open_calls, .is_absent = hidden},
        {"subscriptions", CELL_NUMBER, .number = info->subscriptions, .is_absent = hidden},
        {"started_at", CELL_TIME, .time = info->started_at},
    };
    output_record(&cli->output, cells, COUNT_OF(cells));
    return STATUS_OK;
}
