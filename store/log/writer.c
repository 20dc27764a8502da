#include "store/log/writer.h"

#include <pthread.h>
#include <stdatomic.h>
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
    struct keys *keys;
    struct decider *decider;
    atomic_bool failed;
    pthread_t thread;
    struct error outcome_unknown;

    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct submission *first;
    struct submission **end;
    size_t queued_bytes; /* the group being committed included */
    bool stopping;
    pthread_cond_t is_free;
    bool is_entered; /* some thread has the decider and the right to write */
    size_t waiting_to_enter;
};

static const struct error REFUSAL = {
    .status = STATUS_UNAVAILABLE,
    .message = "a write to disk failed, so the server takes no more until it is restarted",
};

static const struct error QUEUE_FULL = {
    .status = STATUS_OVERLOADED,
    .message = "the write queue is full; nothing was stored, try again shortly",
};

static bool is_held_back(const struct writer *writer)
{
    return writer->is_entered || writer->waiting_to_enter > 0;
}

/* Waits for submissions and enters with a group of them, or returns NULL to stop. */
static struct submission *take_group(struct writer *writer, size_t *bytes)
{
    pthread_mutex_lock(&writer->lock);
    while ((writer->first == NULL && !writer->stopping) || is_held_back(writer))
        pthread_cond_wait(&writer->has_work, &writer->lock);
    writer->is_entered = true;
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

enum status writer_fail(struct writer *writer, struct error *error)
{
    writer->failed = true;
    report(REPORT_ERROR, "%s: %s", REFUSAL.message, error->message);
    return error_set(error, STATUS_OUTCOME_UNKNOWN,
                     "outcome unknown: the write to disk failed, and may yet be there after a "
                     "restart (%s)",
                     error->message);
}

static enum status write_decided(struct writer *writer, struct error *error)
{
    if (keys_sync(writer->keys, error) != STATUS_OK ||
        log_write(writer->log, decider_finish(writer->decider), error) != STATUS_OK)
        return writer_fail(writer, error);
    return STATUS_OK;
}

static void leave(struct writer *writer, size_t finished_bytes)
{
    if (!writer->failed)
        log_publish(writer->log, decider_finish(writer->decider));
    decider_reset(writer->decider);
    pthread_mutex_lock(&writer->lock);
    writer->queued_bytes -= finished_bytes;
    writer->is_entered = false;
    pthread_cond_signal(writer->waiting_to_enter > 0 ? &writer->is_free : &writer->has_work);
    pthread_mutex_unlock(&writer->lock);
}

/* Returns the failure of the whole group, or NULL. */
static const struct error *commit_group(struct writer *writer, struct submission *group)
{
    if (writer->failed)
        return &REFUSAL;
    struct instant now = instant_now();
    for (struct submission *each = group; each != NULL; each = each->next)
        decider_decide(writer->decider, each, now);
    return write_decided(writer, &writer->outcome_unknown) ? &writer->outcome_unknown : NULL;
}

static void *run(void *context)
{
    struct writer *writer = context;
    size_t bytes;
    for (struct submission *group; (group = take_group(writer, &bytes)) != NULL;) {
        const struct error *failure = commit_group(writer, group);
        leave(writer, bytes);
        while (group != NULL) {
            struct submission *finished = group;
            group = group->next;
            finished->failure = failure;
            finished->done(finished->context);
        }
    }
    return NULL;
}

enum status writer_enter(struct writer *writer, struct error *error)
{
    pthread_mutex_lock(&writer->lock);
    writer->waiting_to_enter++;
    while (writer->is_entered)
        pthread_cond_wait(&writer->is_free, &writer->lock);
    writer->waiting_to_enter--;
    writer->is_entered = true;
    pthread_mutex_unlock(&writer->lock);
    if (!writer->failed)
        return STATUS_OK;
    writer_leave(writer);
    *error = REFUSAL;
    return STATUS_UNAVAILABLE;
}

enum status writer_write_own(struct writer *writer, struct append *append, struct arena *arena,
                             struct error *error)
{
    struct submission submission = {.appends = append, .count = 1, .arena = arena};
    decider_decide(writer->decider, &submission, instant_now());
    if (append->failure == NULL)
        return write_decided(writer, error);
    *error = *append->failure;
    return error->status;
}

void writer_leave(struct writer *writer)
{
    leave(writer, 0);
}

struct writer *writer_start(struct log *log, struct keys *keys)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->log = log;
    writer->keys = keys;
    writer->decider = decider_new(log);
    writer->end = &writer->first;
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->has_work, NULL);
    pthread_cond_init(&writer->is_free, NULL);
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
    pthread_cond_destroy(&writer->is_free);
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
    return !writer->failed;
}
