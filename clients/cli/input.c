#include "clients/cli/input.h"

#include <stdio.h>
#include <unistr.h>

#include "base/text.h"

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "the input" : path;
}

enum status input_read(struct cli *cli, const char *path, size_t max_bytes, const char *limit,
                       struct span *bytes)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rb");
    if (file == NULL)
        return error_system(&cli->error, "cannot open %s", path);
    uint8_t *room = arena_allocate(&cli->arena, max_bytes + 1);
    *bytes = span_of(room, fread(room, 1, max_bytes + 1, file));
    enum status status = STATUS_OK;
    if (ferror(file))
        status = error_system(&cli->error, "cannot read %s", path);
    else if (bytes->size > max_bytes)
        status = error_set(&cli->error, STATUS_INVALID, "%s is over %s", name_of(path), limit);
    if (!is_stdin)
        fclose(file);
    return status;
}

enum status input_read_text(struct cli *cli, const char *path, size_t max_bytes, const char *limit,
                            struct span *text)
{
    TRY(input_read(cli, path, max_bytes, limit, text));
    if (memchr(text->data, '\0', text->size) != NULL || u8_check(text->data, text->size) != NULL)
        return error_set(&cli->error, STATUS_INVALID,
                         "%s holds a NUL or is in another encoding; save it as UTF-8",
                         name_of(path));
    *text = without_byte_order_mark(*text);
    return STATUS_OK;
}

void input_blame(struct error *error, const char *path)
{
    error_describe(error, error->status, "%s: %s%s%s", name_of(path), error->field,
                   error->field[0] != '\0' ? ": " : "", error->message);
}
