#include "base/own_streams.h"
#include "clients/cli/event_print.h"
#include "clients/cli/options.h"
#include "clients/cli/progress.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "Prints the events stored when it began, with the schema changes and erasures,\n"
    "in order and always as JSON Lines. Importing them into an empty store gives the\n"
    "same events, byte for byte. Nothing is upcast.\n\n"
    "A store with personal data needs --personal. 'include' prints it in clear, where\n"
    "no later erasure reaches it. 'redact' leaves it out; it imports as erased.\n\n"
    "Example:\n"
    "  quipu export --personal redact > events.jsonl";

enum personal_choice {
    PERSONAL_UNCHOSEN,
    PERSONAL_INCLUDE,
    PERSONAL_REDACT
};

struct exporter {
    struct cli *cli;
    enum personal_choice choice;
    struct progress progress;
    uint64_t count;
    uint64_t head; /* of the last read */
};

static const char *take_choice(char *text, void *target, struct arena *arena)
{
    (void)arena;
    bool includes = strcmp(text, "include") == 0;
    *(enum personal_choice *)target = includes ? PERSONAL_INCLUDE : PERSONAL_REDACT;
    return includes || strcmp(text, "redact") == 0 ? NULL : "is neither include nor redact";
}

static enum status refuse_unchosen(struct error *error)
{
    return error_set(error, STATUS_INVALID,
                     "the store has personal data: choose --personal include, which prints it in "
                     "clear, or --personal redact, which leaves it out");
}

static enum status print_batch(struct exporter *exporter, const Quipu__V1__ReadResponse *batch)
{
    struct cli *cli = exporter->cli;
    for (size_t i = 0; i < batch->n_events; i++) {
        /* The store's first subject may have come since it was asked. */
        if (exporter->choice == PERSONAL_UNCHOSEN && batch->events[i]->n_withheld > 0)
            return refuse_unchosen(&cli->error);
        if (exporter->choice == PERSONAL_INCLUDE && batch->events[i]->n_withheld > 0)
            return error_set(&cli->error, STATUS_FORBIDDEN,
                             "--personal include needs a token with the right \"unseal\"");
        event_print_exact(&cli->output, batch->events[i]);
        exporter->count++;
    }
    exporter->head = batch->head;
    TRY(output_flush(&cli->output, &cli->error));
    progress_update(&exporter->progress, exporter->count, exporter->count, batch->head);
    return STATUS_OK;
}

static enum status print_read(struct exporter *exporter, const Quipu__V1__ReadRequest *request)
{
    struct quipu_call *call = quipu_read(exporter->cli->client, request);
    enum status status = STATUS_OK;
    for (const Quipu__V1__ReadResponse *batch;
         status == STATUS_OK && (batch = quipu_read_next(call)) != NULL;)
        status = print_batch(exporter, batch);
    TRY(quipu_stream_finish(call, &exporter->cli->error));
    return status;
}

static enum status print_store(struct exporter *exporter)
{
    Quipu__V1__QueryItem users = QUIPU__V1__QUERY_ITEM__INIT;
    Quipu__V1__QueryItem schema = users;
    Quipu__V1__QueryItem erasures = users;
    schema.stream = SCHEMA_STREAM;
    erasures.stream = ERASURES_STREAM;
    Quipu__V1__QueryItem *items[] = {&users, &schema, &erasures};
    Quipu__V1__Query query = QUIPU__V1__QUERY__INIT;
    query.items = items;
    query.n_items = COUNT_OF(items);
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    request.query = &query;
    request.raw = true;
    request.withhold_personal = exporter->choice != PERSONAL_INCLUDE;
    return print_read(exporter, &request);
}

/* Without those that came during the export, an import would bring their subjects back. */
static enum status print_late_erasures(struct exporter *exporter)
{
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    request.stream = ERASURES_STREAM;
    request.after_position = exporter->head;
    uint64_t count_before = exporter->count;
    TRY(print_read(exporter, &request));
    if (exporter->count > count_before && exporter->choice == PERSONAL_INCLUDE) {
        progress_end(&exporter->progress);
        terminal_say("the output may hold the data of subjects who were erased meanwhile; export "
                     "again to be rid of it");
    }
    return STATUS_OK;
}

enum status command_export(struct cli *cli)
{
    struct exporter exporter = {.cli = cli};
    const struct option_row rows[] = {
        {"--personal include|redact", AT_MOST_ONCE, take_choice, &exporter.choice,
         "what to do with personal data"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if (exporter.choice == PERSONAL_UNCHOSEN) {
        Quipu__V1__InfoResponse *info;
        TRY(quipu_info(cli->client, &cli->arena, &info, &cli->error));
        if (info->subjects > 0)
            return refuse_unchosen(&cli->error);
    }

    exporter.progress = progress_start(!cli->output.is_terminal);
    enum status status = print_store(&exporter);
    if (status == STATUS_OK)
        status = print_late_erasures(&exporter);
    progress_end(&exporter.progress);
    if (exporter.count > 0)
        cli->advice = "the export is incomplete";
    return status;
}
