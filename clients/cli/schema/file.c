#include "clients/cli/schema/file.h"

#include "clients/cli/input.h"

enum status schema_file_read(struct cli *cli, const char *path, char **document)
{
    struct span bytes;
    TRY(input_read_text(cli, path, SCHEMA_MAX_BYTES, "a schema's 1 MiB", &bytes));
    *document = arena_text(&cli->arena, bytes);
    return STATUS_OK;
}

enum status schema_file_load(struct cli *cli, const char *path, struct schema **schema)
{
    char *document;
    TRY(schema_file_read(cli, path, &document));
    struct schema *empty = NULL;
    struct schema *added = NULL;
    struct schema_change change = {0};
    enum status status = schema_read(span_text("{}"), &empty, &cli->error);
    if (status == STATUS_OK)
        status = schema_read(span_text(document), &added, &cli->error);
    if (status == STATUS_OK)
        status = schema_merge(empty, added, false, &change, &cli->error);
    if (status == STATUS_OK)
        *schema = schema_retain(change.merged);
    else
        input_blame(&cli->error, path);
    schema_change_release(&change);
    schema_release(added);
    schema_release(empty);
    return status;
}
