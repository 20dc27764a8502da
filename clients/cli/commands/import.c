#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

#include "base/text.h"
#include "clients/cli/import/importer.h"
#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "Each line is an object with stream, type, and data or data_base64. It may have\n"
    "id, tags, metadata, occurred_at, recorded_at, version, schema_version,\n"
    "content_type, personal, erased and withheld. A time without a zone is in UTC.\n"
    "An export's $schema lines are applied, and its $erasures lines erase for good.\n\n"
    "The import stops at the first bad line, with those before it stored. Run again\n"
    "under the same name, it skips the lines that are stored and goes on.\n\n"
    "Examples:\n"
    "  quipu import events.jsonl\n"
    "  gunzip -c 2024.jsonl.gz | quipu import - --name 2024";

static const char *take_import_name(char *text, void *target, struct arena *arena)
{
    take_text(text, target, arena);
    return text_name_fault(span_text(text), IMPORT_NAME_MAX_BYTES);
}

/* Names such as /dev/stdin and /dev/fd/63 stand for something else every time. */
static bool has_own_name(const char *path, const struct source *source)
{
    struct span text = span_text(path);
    return source->is_regular && !span_is(text, "-") && !span_is(text, "/dev/stdin") &&
           !span_starts_with(text, span_text("/dev/fd/")) &&
           !span_starts_with(text, span_text("/proc/"));
}

static char *name_of_file(const struct cli *cli, char *path)
{
    char *name = basename(path);
    const char *fault = text_name_fault(span_text(name), IMPORT_NAME_MAX_BYTES);
    if (fault != NULL)
        usage_fail(cli, "the file's name %s, so the import needs a --name", fault);
    return name;
}

static char *fresh_name(struct arena *arena)
{
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    char name[32];
    snprintf(name, sizeof name, "pipe-%016" PRIx64, random);
    terminal_say("to resume this import, give it the same input and --name %s", name);
    return arena_text(arena, span_text(name));
}

static void print_summary(struct output *output, const char *name, const struct tally *tally)
{
    const struct cell cells[] = {
        {"name", CELL_TEXT, .text = name},
        {"stored", CELL_NUMBER, .number = tally->stored + tally->own_stored},
        {"already_there", CELL_NUMBER, .number = tally->already_there},
        {"times_raised", CELL_NUMBER, .number = tally->times_raised},
    };
    output_row(output, cells, COUNT_OF(cells));
    if (tally->zoneless_times > 0)
        terminal_say("times without a zone, read as UTC: %" PRIu64, tally->zoneless_times);
}

static const char *remedy(enum status status)
{
    switch (status) {
    case STATUS_SUBJECT_ERASED:
        return "the lines before it are stored. The input holds data that this store has erased: "
               "remove that subject's data from it, or replace it with a newer export";
    case STATUS_REPLACE_NEEDED:
        return "the lines before it are stored. This store has other rules: remove the line, or "
               "put its rules in place with 'quipu schema apply --replace'";
    case STATUS_INVALID:
    case STATUS_POLICY_UNMET:
    case STATUS_UPCAST_FAILED:
        return "the lines before it are stored. Fix or remove the line";
    case STATUS_VERSION_CONFLICT:
        return "the lines before it are stored. A line's \"version\" must be the one it gets: "
               "correct or remove that field";
    case STATUS_KEY_REUSED:
        return "if this is another file, give it a --name of its own; its lines are then all new. "
               "If it is the same file, undo the changes to its stored lines";
    default:
        return "no line is stored twice. Put right the cause";
    }
}

static void explain_failure(struct cli *cli, const char *name, bool name_is_fresh, uint64_t line)
{
    struct error *error = &cli->error;
    one_event_shorten_error(error);
    if (error->status == STATUS_KEY_REUSED)
        error_describe(error, error->status,
                       "an earlier import named '%s' had a different event here", name);
    error_describe(error, error->status, "line %" PRIu64 ": %s", line, error->message);

    struct buffer advice = {0};
    buffer_printf(&advice, "%s, then run the same import again", remedy(error->status));
    if (name_is_fresh)
        buffer_printf(&advice, " with --name %s", name);
    cli->advice = arena_take_text(&cli->arena, &advice);
}

enum status command_import(struct cli *cli)
{
    char *path = NULL;
    char *name = NULL;
    const struct option_row rows[] = {
        {"FILE", EXACTLY_ONCE, take_text, &path, "a JSON Lines file, or - for standard input"},
        {"--name NAME", AT_MOST_ONCE, take_import_name, &name,
         "default: the file's base name, or a new one for a pipe"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);

    struct source source;
    TRY(source_open(&source, path, &cli->error));
    bool name_is_fresh = name == NULL && !has_own_name(path, &source);
    if (name == NULL)
        name = name_is_fresh ? fresh_name(&cli->arena) : name_of_file(cli, path);

    struct tally tally = {0};
    enum status status = import_lines(cli->client, &source, name, &tally, &cli->error);
    source_close(&source);
    print_summary(&cli->output, name, &tally);
    if (status != STATUS_OK)
        explain_failure(cli, name, name_is_fresh, tally.failed_line);
    return status;
}
