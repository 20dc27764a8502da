#include "service/access/reloader.h"

#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "base/thread.h"

enum {
    PAUSE_NS = 200 * 1000 * 1000,
    SECOND_NS = 1000 * 1000 * 1000
};

/* Files that keep changing are taken as they are at this look, or no revocation would count. */
enum {
    MAX_UNSETTLED_LOOKS = 3
};

struct reloader {
    struct reloading reloading;
    struct buffer taken;
    sem_t stop;
    pthread_t thread;
};

static bool stops_after_pause(struct reloader *reloader)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_sec += (due.tv_nsec + PAUSE_NS) / SECOND_NS;
    due.tv_nsec = (due.tv_nsec + PAUSE_NS) % SECOND_NS;
    return sem_clockwait(&reloader->stop, CLOCK_MONOTONIC, &due) == 0;
}

static void *run(void *context)
{
    struct reloader *reloader = context;
    struct reloading reloading = reloader->reloading;
    struct buffer before = {0};
    buffer_add(&before, buffer_span(&reloader->taken));
    for (int unsettled_looks = 0; !stops_after_pause(reloader);) {
        struct buffer now = {0};
        reloading.look(reloading.context, &now);
        struct span state = buffer_span(&now);
        if (span_equals(state, buffer_span(&reloader->taken))) {
            unsettled_looks = 0;
        } else if (span_equals(state, buffer_span(&before)) ||
                   ++unsettled_looks == MAX_UNSETTLED_LOOKS) {
            unsettled_looks = 0;
            reloader->taken.size = 0;
            buffer_add(&reloader->taken, state);
            reloading.take(reloading.context);
        }
        buffer_free(&before);
        before = now;
    }
    buffer_free(&before);
    return NULL;
}

struct reloader *reloader_start(struct reloading reloading, struct span state)
{
    struct reloader *reloader = memory_new(1, sizeof *reloader);
    reloader->reloading = reloading;
    buffer_add(&reloader->taken, state);
    sem_init(&reloader->stop, 0, 0);
    reloader->thread = thread_start("reloader", run, reloader);
    return reloader;
}

void reloader_stop(struct reloader *reloader)
{
    sem_post(&reloader->stop);
    pthread_join(reloader->thread, NULL);
    sem_destroy(&reloader->stop);
    buffer_free(&reloader->taken);
    free(reloader);
}
