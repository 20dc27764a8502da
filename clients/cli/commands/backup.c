#include "clients/cli/options.h"
#include "clients/cli/progress.h"

static const char details[] =
    "The server copies what its --backup-dir lacks, and goes on serving meanwhile.\n"
    "'quipud restore' makes a store from a generation.";

static void print_generation(struct output *output, const Quipu__V1__BackupResponse *last)
{
    const Quipu__V1__Generation *generation = last->generation;
    const struct cell cells[] = {
        {"generation", CELL_NUMBER, .number = generation->number},
        {"folder", CELL_TEXT, .text = last->folder},
        {"taken_at", CELL_TIME, .time = generation->taken_at},
        {"head", CELL_NUMBER, .number = generation->head},
        {"checkpoint", CELL_TEXT, .text = generation->checkpoint},
        {"size_bytes", CELL_NUMBER, .number = generation->size_bytes},
        {"copied_bytes", CELL_NUMBER, .number = last->copied_bytes},
    };
    output_record(output, cells, COUNT_OF(cells));
}

enum status command_backup(struct cli *cli)
{
    options_parse(cli, NULL, 0, details);

    struct progress progress = progress_start(true);
    progress.unit = "MiB";
    struct quipu_call *call = quipu_backup(cli->client);
    for (const Quipu__V1__BackupResponse *step; (step = quipu_backup_next(call)) != NULL;) {
        progress_update(&progress, step->copied_bytes >> 20, step->copied_bytes,
                        step->bytes_to_copy);
        if (step->generation != NULL)
            print_generation(&cli->output, step);
    }
    progress_end(&progress);
    return quipu_stream_finish(call, &cli->error);
}
