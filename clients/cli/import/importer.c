/* One batch fills while the one before is in flight. It is sent only once that one has succeeded,
 * so no line is stored after one that failed.
 *
 * A line's idempotency key is "import:NAME:N". N does not count blank lines, so that adding or
 * removing one does not turn stored lines into new ones. */
#include "clients/cli/import/importer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/instant.h"
#include "base/text.h"
#include "clients/cli/import/own_line.h"
#include "clients/cli/progress.h"

enum {
    LINGER_MS = 50 /* how long a line waits for more from a slow pipe */
};

struct importer {
    struct quipu *client;
    struct source *source;
    const char *name;
    struct tally *tally;
    struct error *error;
    struct progress progress;
    struct batch batches[2];
    struct batch *filling;
    struct batch *sent;
    uint64_t event_count;
    int64_t deadline_ms;
    struct line own_line; /* waits here until the lines before it are stored */
    struct arena own_arena;
};

static enum status add_line(struct importer *importer, struct span text, struct error *error)
{
    struct batch *batch = importer->filling;
    struct line line;
    TRY(line_parse(text, &batch->arena, &line, error));
    if (line.append == NULL)
        return STATUS_OK;
    if (batch->count == 0)
        importer->deadline_ms = monotonic_ms() + LINGER_MS;
    /* Such a line outlasts the batch, so it is read again into an arena of its own. */
    bool is_own = own_line_is(&line);
    struct arena *arena = is_own ? &importer->own_arena : &batch->arena;
    if (is_own)
        TRY(line_parse(text, arena, &line, error));

    char key[NAME_MAX_BYTES + 1];
    snprintf(key, sizeof key, "import:%s:%" PRIu64, importer->name, ++importer->event_count);
    line.append->request.idempotency_key = arena_text(arena, span_text(key));
    line.number = importer->source->line;
    if (!is_own)
        return batch_add(batch, line, error);
    importer->own_line = line;
    return STATUS_OK;
}

static enum status settle(struct importer *importer)
{
    struct tally *tally = importer->tally;
    TRY(batch_settle(importer->sent, importer->client, tally, importer->error));
    progress_update(&importer->progress, tally->stored + tally->own_stored + tally->already_there,
                    importer->source->offset, importer->source->size);
    return STATUS_OK;
}

static enum status send_next(struct importer *importer)
{
    TRY(settle(importer));
    struct batch *emptied = importer->sent;
    importer->sent = importer->filling;
    importer->filling = emptied;
    batch_send(importer->sent, importer->client, importer->tally);
    return STATUS_OK;
}

static enum status drain(struct importer *importer)
{
    TRY(send_next(importer));
    importer->deadline_ms = NO_DEADLINE;
    return settle(importer);
}

static enum status import_own_line(struct importer *importer)
{
    TRY(drain(importer));
    enum status status =
        own_line_import(importer->client, &importer->own_line, importer->tally, importer->error);
    if (status != STATUS_OK)
        importer->tally->failed_line = importer->own_line.number;
    importer->own_line.append = NULL;
    arena_reset(&importer->own_arena);
    arena_reset(&importer->sent->arena); /* settling does that only if the batch had lines */
    return status;
}

static enum status run(struct importer *importer)
{
    for (;;) {
        struct span text;
        struct error fault;
        enum source_result result =
            source_next(importer->source, importer->deadline_ms, &text, &fault);
        if (result == SOURCE_LINE && add_line(importer, text, &fault) != STATUS_OK)
            result = SOURCE_FAILED;

        if (result != SOURCE_LINE)
            TRY(drain(importer));
        else if (importer->own_line.append != NULL)
            TRY(import_own_line(importer));
        else if (batch_is_full(importer->filling))
            TRY(send_next(importer));

        if (result == SOURCE_END)
            return STATUS_OK;
        if (result == SOURCE_FAILED) {
            importer->tally->failed_line = importer->source->line;
            *importer->error = fault;
            return fault.status;
        }
    }
}

enum status import_lines(struct quipu *client, struct source *source, const char *name,
                         struct tally *tally, struct error *error)
{
    struct importer importer = {.client = client,
                                .source = source,
                                .name = name,
                                .tally = tally,
                                .error = error,
                                .progress = progress_start(true),
                                .filling = &importer.batches[0],
                                .sent = &importer.batches[1],
                                .deadline_ms = NO_DEADLINE};
    enum status status = run(&importer);
    progress_end(&importer.progress);
    arena_free(&importer.own_arena);
    arena_free(&importer.batches[0].arena);
    arena_free(&importer.batches[1].arena);
    return status;
}
