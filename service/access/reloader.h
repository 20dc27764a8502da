/* A thread that notices when some files have changed. It goes by what they hold, so it does not
 * matter how they were replaced; and it gives them a moment to stand still, so it takes no
 * half-written file for a new one. */
#pragma once

#include "base/buffer.h"

struct reloading {
    /* Reads the files, and adds to `state` what tells this reading from another. */
    void (*look)(void *context, struct buffer *state);
    /* Puts what was read last to use. */
    void (*take)(void *context);
    void *context;
};

struct reloader;

/* `state` is that of the reading in use. The two functions run on the reloader's thread. */
struct reloader *reloader_start(struct reloading reloading, struct span state);
void reloader_stop(struct reloader *reloader);
