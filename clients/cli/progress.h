/* A progress bar on standard error. It shows only on a terminal, once a job has taken a while. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_enabled;
    bool is_shown;
    const char *unit; /* what is counted */
    int64_t started_ms;
    int64_t next_draw_ms;
};

struct progress progress_start(bool wanted);

/* `done` and `total` are in any one unit; a `total` of 0 is unknown. */
void progress_update(struct progress *progress, uint64_t count, uint64_t done, uint64_t total);

/* Clears the bar's line. */
void progress_end(struct progress *progress);
