#include "clients/cli/options.h"
#include "clients/cli/schema/apply.h"
#include "clients/cli/schema/file.h"
#include "clients/cli/schema/result.h"

static const char details[] =
    "The rules are checked against the stored events, and added all or none. Those\n"
    "that the store has already change nothing. A dry run shows a few events before\n"
    "and after the upcasters, lists the failures, and fails if a real one would.\n\n"
    "Example:\n"
    "  quipu schema apply schema.json --dry-run\n"
    "with this in schema.json:\n"
    "  {\"upcasters\": [{\"type\": \"ItemAdded\", \"from\": 1, \"steps\": [\n"
    "      {\"op\": \"move\", \"from\": \"/qty\", \"path\": \"/quantity\"}]}],\n"
    "   \"personal\": [{\"type\": \"OrderPlaced\", \"subject\": \"{/customerId}\",\n"
    "                 \"paths\": [\"/email\", \"/address\"]}]}";

static const char *remedy(enum status status, bool dry_run)
{
    switch (status) {
    case STATUS_REPLACE_NEEDED:
        return "if that is meant, add --replace";
    case STATUS_STORED_IN_CLEAR:
        return "to accept that, add --accept-clear";
    case STATUS_UPCAST_FAILED:
        return dry_run ? NULL : "nothing was changed; --dry-run lists the failures";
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
         "allow an upcaster to change, or a policy to seal less"},
        {"--accept-clear", AT_MOST_ONCE, take_flag, &request.accept_clear,
         "accept that stored events stay in clear"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    TRY(schema_file_read(cli, path, &request.document));

    Quipu__V1__ApplyResult *result;
    enum status status =
        apply_schema(cli->client, &request, true, &cli->arena, &result, &cli->error);
    if (status == STATUS_OK) {
        result_print(&cli->output, result, request.dry_run);
        if (result->refusal != NULL)
            status = quipu_error_from_failure(result->refusal, &cli->error);
    }
    cli->advice = remedy(status, request.dry_run);
    return status;
}
