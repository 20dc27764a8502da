#include "base/json.h"
#include "clients/cli/apply.h"
#include "clients/cli/input.h"
#include "clients/cli/options.h"

enum {
    DOCUMENT_MAX_BYTES = 1024 * 1024
};

static const char apply_details[] =
    "The rules are checked against the stored events, and added all or none. Those\n"
    "that the store has already change nothing. A dry run fails if a real one would.\n\n"
    "Example:\n"
    "  quipu schema apply schema.json --dry-run\n"
    "with this in schema.json:\n"
    "  {\"personal\": [{\"type\": \"OrderPlaced\", \"subject\": \"{/customerId}\",\n"
    "                 \"paths\": [\"/email\", \"/address\"]}]}";

static const char list_details[] = "Example:\n"
                                   "  quipu schema list > schema.json";

static void print_document(struct output *output, const char *document)
{
    buffer_add(&output->lines, json_trim(span_text(document)));
    buffer_add_byte(&output->lines, '\n');
}

static void print_result(struct output *output, const Quipu__V1__ApplyResult *result, bool dry_run)
{
    bool has_changes = result->changes[0] != '\0';
    const struct cell cells[] = {
        {"dry_run", CELL_BOOLEAN, .boolean = dry_run},
        {"has_changes", CELL_BOOLEAN, .boolean = has_changes},
        {"revision", CELL_NUMBER, .number = result->revision},
        {"clear_events", CELL_NUMBER, .number = result->clear_events},
        {"changes", CELL_JSON, .text = result->changes,
         .is_absent = !has_changes || output->as_table},
    };
    if (has_changes && output->as_table)
        print_document(output, result->changes);
    output_record(output, cells, COUNT_OF(cells));
}

static const char *remedy(enum status status)
{
    switch (status) {
    case STATUS_REPLACE_NEEDED:
        return "if that is meant, add --replace";
    case STATUS_STORED_IN_CLEAR:
        return "to accept that, add --accept-clear";
    case STATUS_OUTCOME_UNKNOWN:
        return "run the same command again: it adds each rule only once";
    default:
        return NULL;
    }
}

enum status command_schema_apply(struct cli *cli)
{
    Quipu__V1__ApplyRequest request = QUIPU__V1__APPLY_REQUEST__INIT;
    char *path = NULL;
    const struct option_row rows[] = {
        {"FILE", EXACTLY_ONCE, take_text, &path, "a JSON document, or - for standard input"},
        {"--dry-run", AT_MOST_ONCE, take_flag, &request.dry_run, "only say what would happen"},
        {"--replace", AT_MOST_ONCE, take_flag, &request.replace,
         "allow a rule to change, as to seal less than before"},
        {"--accept-clear", AT_MOST_ONCE, take_flag, &request.accept_clear,
         "accept that stored events stay in clear"},
    };
    options_parse(cli, rows, COUNT_OF(rows), apply_details);

    struct span document;
    TRY(input_read(cli, path, DOCUMENT_MAX_BYTES, "a schema's 1 MiB", &document));
    request.document = arena_text(&cli->arena, document);
    if (strlen(request.document) < document.size)
        return error_set(&cli->error, STATUS_INVALID, "the document holds a NUL; save it as UTF-8");

    Quipu__V1__ApplyResult *result;
    enum status status =
        apply_schema(cli->client, &request, true, &cli->arena, &result, &cli->error);
    if (status == STATUS_OK) {
        print_result(&cli->output, result, request.dry_run);
        if (result->refusal != NULL)
            status = quipu_error_from_failure(result->refusal, &cli->error);
    }
    cli->advice = remedy(status);
    return status;
}

enum status command_schema_list(struct cli *cli)
{
    options_parse(cli, NULL, 0, list_details);
    Quipu__V1__ListResponse *rules;
    TRY(quipu_list_schema(cli->client, &cli->arena, &rules, &cli->error));
    print_document(&cli->output, rules->document);
    return STATUS_OK;
}
