#include "clients/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/instant.h"
#include "clients/cli/terminal.h"

#define CLEAR_TO_LINE_END "\033[K"

enum {
    FIRST_DRAW_MS = 300,
    REDRAW_MS = 100,
    BAR_WIDTH = 24
};

struct progress progress_start(bool wanted)
{
    int64_t now = monotonic_ms();
    return (struct progress){.is_enabled = wanted && isatty(STDERR_FILENO),
                             .unit = "events",
                             .started_ms = now,
                             .next_draw_ms = now + FIRST_DRAW_MS};
}

static void add_bar(struct buffer *line, double fraction)
{
    for (int i = 1; i <= BAR_WIDTH; i++)
        buffer_add_text(line, i <= fraction * BAR_WIDTH ? "█" : "░");
    buffer_printf(line, " %3d%%  ", (int)(100 * fraction));
}

void progress_update(struct progress *progress, uint64_t count, uint64_t done, uint64_t total)
{
    int64_t now = monotonic_ms();
    if (!progress->is_enabled || now < progress->next_draw_ms)
        return;
    progress->is_shown = true;
    progress->next_draw_ms = now + REDRAW_MS;

    double seconds = (double)(now - progress->started_ms) / 1000;
    double fraction = done < total ? (double)done / (double)total : 1;
    struct buffer line = {0};
    if (total > 0)
        add_bar(&line, fraction);
    buffer_printf(&line, "%" PRIu64 " %s  %.0f/s", count, progress->unit, (double)count / seconds);
    if (total > 0 && done > 0)
        buffer_printf(&line, "  %.0f s left", seconds / fraction - seconds);
    struct span shown = terminal_fit(buffer_span(&line), terminal_columns(STDERR_FILENO) - 1);
    fprintf(stderr, "\r%.*s" CLEAR_TO_LINE_END, SPAN_ARGS(shown));
    buffer_free(&line);
}

void progress_end(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r" CLEAR_TO_LINE_END, stderr);
    progress->is_shown = false;
}
