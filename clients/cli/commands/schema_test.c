#include <inttypes.h>

#include "base/schema/chain.h"
#include "base/schema/value.h"
#include "clients/cli/input.h"
#include "clients/cli/options.h"
#include "clients/cli/schema/difference.h"
#include "clients/cli/schema/file.h"
#include "clients/cli/schema/fixtures.h"
#include "clients/cli/terminal.h"

enum {
    FIXTURES_MAX_BYTES = 64 * 1024 * 1024
};

static const char details[] =
    "Needs no server. FIXTURES is a JSON array of payloads before and after the\n"
    "upcasters, which run to the latest version or to \"to\". In place of \"after\",\n"
    "\"fails\": true says that they must refuse the payload. The exit status is 1 if a\n"
    "fixture does not hold, or if an old version has none with an \"after\".\n\n"
    "Example:\n"
    "  quipu schema test schema.json fixtures.json\n"
    "with this in fixtures.json:\n"
    "  [{\"type\": \"ItemAdded\", \"from\": 1,\n"
    "    \"before\": {\"qty\": 2}, \"after\": {\"quantity\": 2}}]";

static void say_failure(const struct fixture *fixture, size_t number, const char *what)
{
    terminal_say("fixture %zu, on line %zu: %s", number, fixture->line, what);
}

/* Says why not. */
static bool holds(const struct fixture *fixture, size_t number, struct rules rules,
                  struct chain *chain)
{
    const struct chain_input input = {.data = fixture->before,
                                      .is_json = true,
                                      .version = fixture->from,
                                      .to_version = fixture->to,
                                      .max_bytes = EVENT_MAX_BYTES};
    struct error error;
    bool must_fail = fixture->after.data == NULL;
    if (chain_run(chain, rules_of_type(rules, fixture->type), &input, &error) != STATUS_OK) {
        if (!must_fail)
            say_failure(fixture, number, error.message);
        return must_fail;
    }
    struct span actual = buffer_span(&chain->data);
    if (!must_fail && value_equals(fixture->after, actual))
        return true;
    error_describe(&error, STATUS_INVALID, "\"%.*s\" from version %" PRIu32 " to %" PRIu32 " %s",
                   SPAN_ARGS(fixture->type), fixture->from, fixture->to,
                   must_fail ? "should fail, but does not" : "differs from \"after\"");
    say_failure(fixture, number, error.message);
    if (!must_fail)
        difference_say(fixture->after, actual);
    return false;
}

static size_t count_failed(struct fixtures fixtures, struct rules rules)
{
    struct chain chain = {0};
    size_t failed = 0;
    for (size_t i = 0; i < fixtures.count; i++)
        failed += !holds(&fixtures.items[i], i + 1, rules, &chain);
    chain_free(&chain);
    return failed;
}

/* Old versions from which no fixture shows a result. */
static size_t count_untested(struct fixtures fixtures, struct rules rules, struct arena *arena)
{
    bool *is_tested = arena_new(arena, rules.count, sizeof *is_tested);
    for (size_t i = 0; i < fixtures.count; i++) {
        const struct fixture *fixture = &fixtures.items[i];
        const struct rule *rule =
            rules_at_version(rules_of_type(rules, fixture->type), fixture->from);
        is_tested[rule - rules.items] |= fixture->after.data != NULL;
    }
    size_t untested = 0;
    for (size_t i = 0; i < rules.count; i++) {
        if (rules.items[i].upcaster == NULL || is_tested[i])
            continue;
        terminal_say("\"%.*s\" version %" PRIu32 " has no fixture with an \"after\"",
                     SPAN_ARGS(rules.items[i].type), rules.items[i].version);
        untested++;
    }
    return untested;
}

static enum status test_rules(struct cli *cli, struct rules rules, const char *path)
{
    struct span text;
    struct fixtures fixtures;
    TRY(input_read_text(cli, path, FIXTURES_MAX_BYTES, "the 64 MiB allowed for fixtures", &text));
    if (fixtures_read(text, rules, &cli->arena, &fixtures, &cli->error) != STATUS_OK) {
        input_blame(&cli->error, path);
        return STATUS_INVALID;
    }
    size_t failed = count_failed(fixtures, rules);
    size_t untested = count_untested(fixtures, rules, &cli->arena);
    const struct cell cells[] = {
        {"passed", CELL_NUMBER, .number = fixtures.count - failed},
        {"failed", CELL_NUMBER, .number = failed},
        {"untested_versions", CELL_NUMBER, .number = untested},
    };
    output_record(&cli->output, cells, COUNT_OF(cells));
    if (failed + untested > 0)
        return error_set(&cli->error, STATUS_UPCAST_FAILED, "the schema did not pass its test");
    return STATUS_OK;
}

enum status command_schema_test(struct cli *cli)
{
    char *schema_path = NULL;
    char *fixtures_path = NULL;
    const struct option_row rows[] = {
        {"FILE", EXACTLY_ONCE, take_text, &schema_path, "a schema file, or - for standard input"},
        {"FIXTURES", EXACTLY_ONCE, take_text, &fixtures_path, "a fixtures file, or -"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if (strcmp(schema_path, "-") == 0 && strcmp(fixtures_path, "-") == 0)
        usage_fail(cli, "only one of FILE and FIXTURES can be standard input");

    struct schema *schema;
    TRY(schema_file_load(cli, schema_path, &schema));
    enum status status = test_rules(cli, schema_rules(schema), fixtures_path);
    schema_release(schema);
    return status;
}
