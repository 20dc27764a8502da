#include "clients/cli/options.h"
#include "clients/cli/progress.h"

static const char details[] =
    "It prints the problems and exits with 1, or prints the checkpoint up to which\n"
    "all is sound. Keep that elsewhere, and give it to a later check.\n\n"
    "Examples:\n"
    "  quipu verify\n"
    "  quipu verify --checkpoint 1500-9f2c4e1a7b3d5068";

static void print_problem(struct output *output, const Quipu__V1__Problem *problem)
{
    bool has_no_place = problem->first_position == 0;
    const struct cell cells[] = {
        {"part", CELL_TEXT, .text = problem->part},
        {"first_position", CELL_NUMBER, has_no_place, .number = problem->first_position},
        {"last_position", CELL_NUMBER, has_no_place, .number = problem->last_position},
        {"problem", CELL_TEXT, .text = problem->message},
    };
    output_row(output, cells, COUNT_OF(cells));
}

static void print_result(struct output *output, const Quipu__V1__VerifyResponse *last,
                         const char *earlier)
{
    const struct cell cells[] = {
        {"sound", CELL_BOOLEAN, .boolean = true},
        {"head", CELL_NUMBER, .number = last->head},
        {"checkpoint", CELL_TEXT, .text = last->result->checkpoint},
        {"index_entries", CELL_NUMBER, .number = last->result->index_entries},
        {"keys", CELL_NUMBER, .number = last->result->keys},
        {"unchanged_up_to", CELL_TEXT, earlier[0] == '\0', .text = earlier},
    };
    output_record(output, cells, COUNT_OF(cells));
}

enum status command_verify(struct cli *cli)
{
    Quipu__V1__VerifyRequest request = QUIPU__V1__VERIFY_REQUEST__INIT;
    const struct option_row rows[] = {
        {"--checkpoint CHECKPOINT", AT_MOST_ONCE, take_name, &request.checkpoint,
         "also show that history up to there is unchanged"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    struct progress progress = progress_start(true);
    struct quipu_call *call = quipu_verify(cli->client, &request);
    for (const Quipu__V1__VerifyResponse *step; (step = quipu_verify_next(call)) != NULL;) {
        progress_update(&progress, step->position, step->permille, 1000);
        for (size_t i = 0; i < step->n_problems; i++)
            print_problem(&cli->output, step->problems[i]);
        if (step->result != NULL)
            print_result(&cli->output, step, request.checkpoint);
    }
    progress_end(&progress);
    return quipu_stream_finish(call, &cli->error);
}
