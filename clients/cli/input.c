#include "clients/cli/input.h"

#include <stdio.h>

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
        status = error_set(&cli->error, STATUS_INVALID, "%s is over %s",
                           is_stdin ? "the input" : path, limit);
    if (!is_stdin)
        fclose(file);
    return status;
}
