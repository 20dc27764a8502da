#include "store/log/writer.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/thread.h"
#include "store/log/decide.h"

enum {
    QUEUE_BYTES = 64 * 1024 * 1024,
    GROUP_BYTES = 8 * 1024 * 1024
};

struct writer {
    struct log *log;
    struct decider *decider;
    pthread_t thread;
    struct error outcome_unknown;

    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct submission *first;
    struct submission **end;
    size_t queued_bytes; /* the group being committed included */
    bool stopping;
    bool failed;
};

static const struct error REFUSAL = {
    .status = STATUS_UNAVAILABLE,
    .message = "a write to disk failed, so the server takes no more until it is restarted",
};

static const struct error QUEUE_FULL = {
    .status = STATUS_OVERLOADED,
    .message = "the write queue is full; nothing was stored, try again shortly",
};

/* Waits for submissions and takes a group of them, or NULL to stop. */
static struct submission *take_group(struct writer *writer, size_t *bytes)
{
    pthread_mutex_lock(&writer->lock);
    while (writer->first == NULL && !writer->stopping)
        pthread_cond_wait(&writer->has_work, &writer->lock);
    struct submission *group = writer->first;
    struct submission **end = &group;
    for (*bytes = 0; *end != NULL && *bytes < GROUP_BYTES; end = &(*end)->next)
        *bytes += (*end)->queued_bytes;
    writer->first = *end;
    *end = NULL;
    if (writer->first == NULL)
        writer->end = &writer->first;
    pthread_mutex_unlock(&writer->lock);
    return group;
}

/* Returns the failure of the whole group, or NULL. */
static const struct error *commit_group(struct writer *writer, struct submission *group)
{
    struct instant now = instant_now();
    for (struct submission *each = group; each != NULL; each = each->next)
        decider_decide(writer->decider, each, now);

    struct error cause;
    if (log_commit(writer->log, decider_finish(writer->decider), &cause) == STATUS_OK) {
        decider_reset(writer->decider);
        return NULL;
    }
    report(REPORT_ERROR, "%s: %s", REFUSAL.message, cause.message);
    error_describe(&writer->outcome_unknown, STATUS_OUTCOME_UNKNOWN,
                   "outcome unknown: the write to disk failed, and may yet be there after a "
                   "restart (%s)",
                   cause.message);
    return &writer->outcome_unknown;
}

static void *run(void *context)
{
    struct writer *writer = context;
    size_t bytes;
    for (struct submission *group; (group = take_group(writer, &bytes)) != NULL;) {
        const struct error *failure = writer->failed ? &REFUSAL : commit_group(writer, group);
        pthread_mutex_lock(&writer->lock);
        writer->failed = failure != NULL;
        writer->queued_bytes -= bytes;
        pthread_mutex_unlock(&writer->lock);

        while (group != NULL) {
            struct submission *finished = group;
            group = group->next;
            finished->failure = failure;
            finished->done(finished->context);
        }
    }
    return NULL;
}

struct writer *writer_start(struct log *log)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->log = log;
    writer->decider = decider_new(log);
    writer->end = &writer->first;
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->has_work, NULL);
    writer->thread = thread_start("writer", run, writer);
    return writer;
}

void writer_stop(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->has_work);
    pthread_join(writer->thread, NULL);

    decider_free(writer->decider);
    pthread_cond_destroy(&writer->has_work);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

void writer_submit(struct writer *writer, struct submission *submission)
{
    submission->next = NULL;
    submission->queued_bytes = submission->arena->size;
    pthread_mutex_lock(&writer->lock);
    bool fits = writer->queued_bytes < QUEUE_BYTES || submission->decided > 0;
    if (fits) {
        writer->queued_bytes += submission->queued_bytes;
        *writer->end = submission;
        writer->end = &submission->next;
    }
    pthread_mutex_unlock(&writer->lock);
    if (fits) {
        pthread_cond_signal(&writer->has_work);
    } else {
        submission->failure = &QUEUE_FULL;
        submission->done(submission->context);
    }
}

bool writer_is_healthy(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool healthy = !writer->failed;
    pthread_mutex_unlock(&writer->lock);
    return healthy;
}
