#include "base/schema/chain.h"
#include "base/text.h"
#include "clients/cli/input.h"
#include "clients/cli/list.h"
#include "clients/cli/one_event.h"
#include "clients/cli/options.h"

static const char details[] =
    "The exit status is 3 if the stream is not at the expected version.\n\n"
    "A MARK says what to seal under a subject's key. The subject is an opaque id.\n"
    "  --personal SUBJECT                    the whole payload\n"
    "  --personal SUBJECT=/PATH,...          JSON Pointers, with * for every element\n"
    "  --personal-metadata SUBJECT=KEY,...   metadata values\n\n"
    "Examples:\n"
    "  quipu append cart-7 ItemAdded '{\"sku\":\"A1\"}' --expect 0\n"
    "  quipu append order-9 OrderPlaced - --expect 0 --personal c-42=/email,/address\n"
    "  quipu append scan-3 Scanned --data-file page.png \\\n"
    "      --content-type image/png --expect any --key scan-3/page-1";

static const char *take_expectation(char *text, void *target, struct arena *arena)
{
    uint64_t version;
    if (strcmp(text, "any") == 0)
        return NULL;
    if (take_number(text, &version, arena) != NULL)
        return "is neither a version nor 'any'";
    one_event_expect(target, version);
    return NULL;
}

/* The next three run after the options are parsed, so that a message never quotes their text. */
static void add_metadata(struct cli *cli, struct one_event *append, char *text)
{
    char *key = strsep(&text, "=");
    if (text == NULL)
        usage_fail(cli, "--metadata needs KEY=VALUE");
    one_event_add_metadata(append, key, text, &cli->arena);
}

/* A comma parts two paths only before a slash, so a name in a path may hold one. */
static void mark_paths(struct cli *cli, Quipu__V1__NewEvent *event, char *text)
{
    char *separator = strstr(text, "=/");
    if (separator == NULL && strchr(text, '=') != NULL)
        usage_fail(cli, "--personal needs SUBJECT or SUBJECT=/PATH,...; a path starts with /");
    Quipu__V1__Personal *mark =
        one_event_add_mark(&event->personal, &event->n_personal, &cli->arena);
    mark->subject = text;
    for (; separator != NULL; separator = strstr(separator + 1, ",/")) {
        *separator = '\0';
        mark->paths = list_grow(&cli->arena, mark->paths, mark->n_paths);
        mark->paths[mark->n_paths++] = separator + 1;
    }
}

static void mark_metadata(struct cli *cli, Quipu__V1__NewEvent *event, char *text)
{
    char *keys = strrchr(text, '=');
    if (keys == NULL)
        usage_fail(cli, "--personal-metadata needs SUBJECT=KEY,...");
    *keys++ = '\0';
    Quipu__V1__Personal *mark =
        one_event_add_mark(&event->personal, &event->n_personal, &cli->arena);
    mark->subject = text;
    while (keys != NULL) {
        mark->metadata_keys = list_grow(&cli->arena, mark->metadata_keys, mark->n_metadata_keys);
        mark->metadata_keys[mark->n_metadata_keys++] = strsep(&keys, ",");
    }
}

static enum status load_data(struct cli *cli, const char *path, Quipu__V1__NewEvent *event)
{
    struct span data;
    TRY(input_read(cli, path, EVENT_MAX_BYTES, "an event's 2 MiB", &data));
    if (event->content_type[0] == '\0' || text_is_json_media_type(span_text(event->content_type)))
        data = without_byte_order_mark(data);
    event->data = message_bytes(data);
    return STATUS_OK;
}

static enum status store(struct cli *cli, const struct one_event *append)
{
    Quipu__V1__AppendResponse *response;
    enum status status =
        quipu_append(cli->client, &append->request, &cli->arena, &response, &cli->error);
    one_event_shorten_error(&cli->error);
    if (status == STATUS_OUTCOME_UNKNOWN)
        cli->advice = append->request.idempotency_key[0] != '\0'
                          ? "run the same command again: its --key stores the event only once"
                          : "read the stream before you try again; --key makes that unnecessary";
    TRY(status);
    const struct cell cells[] = {
        {"stream", CELL_TEXT, .text = append->stream.stream},
        {"version", CELL_NUMBER, .number = response->n_streams ? response->streams[0]->version : 0},
        {"position", CELL_NUMBER, .number = response->last_position},
        {"duplicate", CELL_BOOLEAN, .boolean = response->duplicate},
    };
    output_row(&cli->output, cells, COUNT_OF(cells));
    return STATUS_OK;
}

enum status command_append(struct cli *cli)
{
    struct one_event *append = one_event_new(&cli->arena);
    Quipu__V1__NewEvent *event = &append->event;
    struct name_list tags = {0};
    struct name_list metadata = {0};
    struct name_list path_marks = {0};
    struct name_list metadata_marks = {0};
    char *data = NULL;
    char *path = NULL;
    const struct option_row rows[] = {
        {"STREAM", EXACTLY_ONCE, take_name, &append->stream.stream, "the stream, such as cart-7"},
        {"TYPE", EXACTLY_ONCE, take_name, &event->type, "what happened, such as ItemAdded"},
        {"DATA", AT_MOST_ONCE, take_text, &data, "the payload, or - to read standard input"},
        {"--expect N|any", EXACTLY_ONCE, take_expectation, append,
         "the stream's version now; 0 for a new stream"},
        {"--key KEY", AT_MOST_ONCE, take_name, &append->request.idempotency_key,
         "store the event once, however often it is sent"},
        {"--tag TAG", ANY_NUMBER, take_names, &tags, "a name to select the event by"},
        {"--metadata KEY=VALUE", ANY_NUMBER, take_texts, &metadata, "a fact about the event"},
        {"--personal MARK", ANY_NUMBER, take_texts, &path_marks, "personal data in the payload"},
        {"--personal-metadata MARK", ANY_NUMBER, take_texts, &metadata_marks,
         "personal data in the metadata"},
        {"--id ID", AT_MOST_ONCE, take_name, &event->id, "a label; default: a new UUID"},
        {"--occurred-at TIME", AT_MOST_ONCE, take_time, &event->occurred_at,
         "when it happened; in UTC if it has no zone"},
        {"--schema-version N", AT_MOST_ONCE, take_schema_version, &event->schema_version,
         "the version of the payload's shape; default: 1"},
        {"--content-type TYPE", AT_MOST_ONCE, take_name, &event->content_type,
         "default: application/json"},
        {"--data-file FILE", AT_MOST_ONCE, take_text, &path, "the payload, in place of DATA"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if ((data == NULL) == (path == NULL))
        usage_fail(cli, "give the payload either as DATA or with --data-file");

    for (size_t i = 0; i < metadata.count; i++)
        add_metadata(cli, append, metadata.names[i]);
    for (size_t i = 0; i < path_marks.count; i++)
        mark_paths(cli, event, path_marks.names[i]);
    for (size_t i = 0; i < metadata_marks.count; i++)
        mark_metadata(cli, event, metadata_marks.names[i]);
    event->tags = tags.names;
    event->n_tags = tags.count;
    if (data != NULL && strcmp(data, "-") != 0)
        event->data = message_bytes(span_text(data));
    else
        TRY(load_data(cli, data != NULL ? data : path, event));
    return store(cli, append);
}
