#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "The subject's sealed values then read as null, and new ones are refused. It\n"
    "cannot be undone. Keep the receipt; running it again prints the same one.\n\n"
    "Examples:\n"
    "  quipu erase c-42 --dry-run\n"
    "  quipu erase c-42 > receipt.json";

static void print_receipt(struct output *output, const Quipu__V1__EraseResponse *receipt,
                          bool dry_run)
{
    const Quipu__V1__Erasure *erasure = receipt->erasure;
    bool is_pending = erasure->position == 0;
    const struct cell cells[] = {
        {"subject", CELL_TEXT, .text = erasure->subject},
        {"dry_run", CELL_BOOLEAN, .boolean = dry_run},
        {"already_erased", CELL_BOOLEAN, .boolean = receipt->already_erased},
        {"events", CELL_NUMBER, .number = erasure->events},
        {"values", CELL_NUMBER, .number = erasure->values},
        {"erased_at", CELL_TIME, .time = erasure->erased_at, .is_absent = is_pending},
        {"caller", CELL_TEXT, .text = erasure->caller, .is_absent = is_pending},
        {"position", CELL_NUMBER, .number = erasure->position, .is_absent = is_pending},
        {"store_id", CELL_TEXT, .text = receipt->store_id},
        {"checkpoint", CELL_TEXT, .text = receipt->checkpoint, .is_absent = is_pending},
    };
    output_record(output, cells, COUNT_OF(cells));
}

enum status command_erase(struct cli *cli)
{
    Quipu__V1__EraseRequest request = QUIPU__V1__ERASE_REQUEST__INIT;
    const struct option_row rows[] = {
        {"SUBJECT", EXACTLY_ONCE, take_text, &request.subject, "whom to forget"},
        {"--dry-run", AT_MOST_ONCE, take_flag, &request.dry_run, "only count what would be erased"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    Quipu__V1__EraseResponse *receipt;
    enum status status = quipu_erase(cli->client, &request, &cli->arena, &receipt, &cli->error);
    if (status == STATUS_OUTCOME_UNKNOWN)
        cli->advice = "run the same command again: it erases only once";
    TRY(status);
    if (receipt->erasure == NULL)
        return error_set(&cli->error, STATUS_OUTCOME_UNKNOWN, "the server gave no receipt");
    print_receipt(&cli->output, receipt, request.dry_run);
    if (receipt->erasure->events == 0)
        terminal_say("no event has values sealed for this subject; check its spelling");
    return STATUS_OK;
}
