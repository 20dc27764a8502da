#include "store/log/writer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/thread.h"
#include "store/log/decide.h"
#include "store/log/turns.h"

/* One to decide, one to sync, and the others to hold groups that the next sync will cover. */
enum {
    THREAD_COUNT = 4
};

/* A commit in the hands of one thread. */
struct committer {
    struct writer *writer;
    pthread_t thread;
    struct turn turn;
    struct commit commit;
    struct error failure;
};

struct writer {
    struct log *log;
    struct keys *keys;
    struct decider *decider;
    struct turns *turns;
    atomic_bool failed;
    struct committer threads[THREAD_COUNT];
    struct committer guest; /* whoever has entered */
};

static const struct error REFUSAL = {
    .status = STATUS_UNAVAILABLE,
    .message = "a write to disk failed, so the server takes no more until it is restarted",
};

static const struct error QUEUE_FULL = {
    .status = STATUS_OVERLOADED,
    .message = "the write queue is full; nothing was stored, try again shortly",
};

enum status writer_fail(struct writer *writer, struct error *error)
{
    if (!atomic_exchange(&writer->failed, true))
        report(REPORT_ERROR, "%s: %s", REFUSAL.message, error->message);
    return error_set(error, STATUS_OUTCOME_UNKNOWN,
                     "outcome unknown: the write to disk failed, and may yet be there after a "
                     "restart (%s)",
                     error->message);
}

static enum status write_decided(struct writer *writer, struct commit *commit, struct error *error)
{
    enum status status = keys_sync(writer->keys, error);
    if (status == STATUS_OK)
        status = log_write(writer->log, decider_finish(writer->decider), commit, error);
    decider_reset(writer->decider);
    return status == STATUS_OK ? STATUS_OK : writer_fail(writer, error);
}

/* Even a group that stores nothing rests on the one before it. */
static enum status sync_written(struct writer *writer, const struct commit *commit,
                                struct error *error)
{
    if (writer->failed)
        error_describe(error, STATUS_SYSTEM, "so did another at the same time");
    else if (log_sync(writer->log, commit, error) == STATUS_OK)
        return STATUS_OK;
    return writer_fail(writer, error);
}

/* Returns the failure of the whole group, or NULL. */
static const struct error *commit_group(struct committer *self)
{
    struct writer *writer = self->writer;
    if (writer->failed) {
        turns_advance(writer->turns, &self->turn);
        return &REFUSAL;
    }
    struct instant now = instant_now();
    for (struct submission *each = self->turn.group; each != NULL; each = each->next)
        decider_decide(writer->decider, each, now);
    enum status status = write_decided(writer, &self->commit, &self->failure);
    turns_advance(writer->turns, &self->turn);
    if (status != STATUS_OK || sync_written(writer, &self->commit, &self->failure) != STATUS_OK)
        return &self->failure;
    log_publish(writer->log, &self->commit);
    return NULL;
}

static void *run(void *context)
{
    struct committer *self = context;
    while (turns_take(self->writer->turns, &self->turn)) {
        const struct error *failure = commit_group(self);
        turns_finish(self->writer->turns, &self->turn);
        for (struct submission *each = self->turn.group, *next; each != NULL; each = next) {
            next = each->next;
            each->failure = failure;
            each->done(each->context);
        }
    }
    return NULL;
}

enum status writer_enter(struct writer *writer, struct error *error)
{
    struct turn turn = turns_take_alone(writer->turns);
    writer->guest.turn = turn;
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
    TRY(write_decided(writer, &writer->guest.commit, error));
    TRY(sync_written(writer, &writer->guest.commit, error));
    if (append->failure == NULL)
        return STATUS_OK;
    *error = *append->failure;
    return error->status;
}

void writer_leave(struct writer *writer)
{
    if (!writer->failed)
        log_publish(writer->log, &writer->guest.commit);
    turns_finish(writer->turns, &writer->guest.turn);
}

struct writer *writer_start(struct log *log, struct keys *keys)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->log = log;
    writer->keys = keys;
    writer->decider = decider_new(log);
    writer->turns = turns_new();
    for (int i = 0; i < THREAD_COUNT; i++) {
        writer->threads[i].writer = writer;
        writer->threads[i].thread = thread_start("writer", run, &writer->threads[i]);
    }
    return writer;
}

void writer_stop(struct writer *writer)
{
    turns_stop(writer->turns);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(writer->threads[i].thread, NULL);
        buffer_free(&writer->threads[i].commit.touched);
    }
    buffer_free(&writer->guest.commit.touched);
    turns_free(writer->turns);
    decider_free(writer->decider);
    if (!writer->failed)
        log_finish(writer->log);
    free(writer);
}

void writer_submit(struct writer *writer, struct submission *submission)
{
    if (turns_queue(writer->turns, submission))
        return;
    submission->failure = &QUEUE_FULL;
    submission->done(submission->context);
}

bool writer_is_healthy(struct writer *writer)
{
    return !writer->failed;
}
