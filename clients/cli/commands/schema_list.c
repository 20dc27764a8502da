#include "clients/cli/json_line.h"
#include "clients/cli/options.h"

enum status command_schema_list(struct cli *cli)
{
    options_parse(cli, NULL, 0, "Example:\n  quipu schema list > schema.json");
    Quipu__V1__ListResponse *rules;
    TRY(quipu_list_schema(cli->client, &cli->arena, &rules, &cli->error));
    json_line_add(&cli->output.lines, span_text(rules->document));
    buffer_add_byte(&cli->output.lines, '\n');
    return STATUS_OK;
}
