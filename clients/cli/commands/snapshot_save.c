#include "base/json.h"
#include "base/text.h"
#include "clients/cli/input.h"
#include "clients/cli/options.h"

enum {
    STATE_MAX_BYTES = 3 * 1024 * 1024
};

static const char details[] =
    "The token is in the first line of 'quipu read STREAM --snapshot KIND'. Give the\n"
    "one of the read that the state was folded from.\n\n"
    "Example:\n"
    "  quipu snapshot save cart-7 cart/1 state.json --version 120 --token \"$token\"";

enum status command_snapshot_save(struct cli *cli)
{
    Quipu__V1__SaveSnapshotRequest request = QUIPU__V1__SAVE_SNAPSHOT_REQUEST__INIT;
    char *path = NULL;
    const struct option_row rows[] = {
        {"STREAM", EXACTLY_ONCE, take_name, &request.stream, "the stream that was folded"},
        {"KIND", EXACTLY_ONCE, take_name, &request.kind, "names the fold, such as cart/1"},
        {"FILE", EXACTLY_ONCE, take_text, &path, "the state, or - for standard input"},
        {"--version N", EXACTLY_ONCE, take_positive, &request.version,
         "the version of the last event in the state"},
        {"--token TOKEN", EXACTLY_ONCE, take_name, &request.snapshot_token,
         "the read's snapshot_token"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    struct span state;
    TRY(input_read(cli, path, STATE_MAX_BYTES, "a snapshot's 3 MiB", &state));
    if (json_check(without_byte_order_mark(state), JSON_MAX_DEPTH, NULL))
        state = without_byte_order_mark(state);
    request.data = message_bytes(state);
    Quipu__V1__SaveSnapshotResponse *response;
    TRY(quipu_save_snapshot(cli->client, &request, &cli->arena, &response, &cli->error));
    const struct cell cells[] = {
        {"stream", CELL_TEXT, .text = request.stream},
        {"kind", CELL_TEXT, .text = request.kind},
        {"version", CELL_NUMBER, .number = request.version},
        {"kept", CELL_BOOLEAN, .boolean = response->kept},
    };
    output_record(&cli->output, cells, COUNT_OF(cells));
    return STATUS_OK;
}
