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
    struct space *space;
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

/* Closes what was decided. No record may reach the disk before its keys. */
static enum status begin(struct writer *writer, struct commit *commit, struct error *error)
{
    const struct records *records = decider_finish(writer->decider);
    if (keys_sync(writer->keys, error) != STATUS_OK)
        return writer_fail(writer, error);
    log_begin(writer->log, records, commit);
    return STATUS_OK;
}

static enum status apply(struct writer *writer, struct commit *commit, struct error *error)
{
    enum status status = log_apply(writer->log, decider_finish(writer->decider), commit, error);
    decider_reset(writer->decider);
    return status == STATUS_OK ? STATUS_OK : writer_fail(writer, error);
}

/* Even a group that stores nothing rests on the one before it. */
static enum status sync_begun(struct writer *writer, const struct commit *commit,
                              struct error *error)
{
    if (writer->failed)
        error_describe(error, STATUS_SYSTEM, "so did another at the same time");
    else if (log_sync(writer->log, commit, error) == STATUS_OK)
        return STATUS_OK;
    return writer_fail(writer, error);
}

static void answer(struct submission *group, const struct error *failure)
{
    for (struct submission *each = group, *next; each != NULL; each = next) {
        next = each->next;
        each->failure = failure;
        each->was_alone = each == group && next == NULL;
        each->done(each->context);
    }
}

/* Their keys are still looked up, so that a repeat gets its first answer. */
static void refuse_for_space(struct submission *group)
{
    for (struct submission *each = group; each != NULL; each = each->next)
        for (size_t i = each->decided; i < each->count; i++)
            if (each->appends[i].failure == NULL)
                each->appends[i].failure = &DISK_FULL;
}

/* Returns the failure of the whole group, or NULL. */
static const struct error *decide_group(struct committer *self)
{
    struct writer *writer = self->writer;
    if (writer->failed)
        return &REFUSAL;
    if (!space_admits(writer->space, self->turn.bytes))
        refuse_for_space(self->turn.group);
    struct instant now = instant_now();
    for (struct submission *each = self->turn.group; each != NULL; each = each->next)
        decider_decide(writer->decider, each, now);
    return begin(writer, &self->commit, &self->failure) == STATUS_OK ? NULL : &self->failure;
}

/* The next group is decided while this one is synced. */
static void commit_overlapped(struct committer *self, const struct error *failure)
{
    struct writer *writer = self->writer;
    if (failure == NULL && apply(writer, &self->commit, &self->failure) != STATUS_OK)
        failure = &self->failure;
    if (!self->turn.has_both_stages)
        turns_advance(writer->turns, &self->turn);
    if (failure == NULL && sync_begun(writer, &self->commit, &self->failure) != STATUS_OK)
        failure = &self->failure;
    if (failure == NULL)
        log_publish(writer->log, &self->commit);
    turns_finish(writer->turns, &self->turn);
    answer(self->turn.group, failure);
}

/* The indexes are brought up to date while the answers travel. */
static void commit_answering_early(struct committer *self)
{
    struct writer *writer = self->writer;
    if (sync_begun(writer, &self->commit, &self->failure) != STATUS_OK) {
        turns_finish(writer->turns, &self->turn);
        answer(self->turn.group, &self->failure);
        return;
    }
    log_promise(writer->log, &self->commit);
    answer(self->turn.group, NULL);
    if (apply(writer, &self->commit, &self->failure) != STATUS_OK) {
        report(REPORT_ERROR,
               "stopping, as reads would miss answered appends; the journal has them");
        _Exit(EXIT_FAILURE);
    }
    log_publish(writer->log, &self->commit);
    turns_finish(writer->turns, &self->turn);
}

static void *run(void *context)
{
    struct committer *self = context;
    while (turns_take(self->writer->turns, &self->turn)) {
        const struct error *failure = decide_group(self);
        if (failure == NULL && self->turn.has_both_stages &&
            db_is_healthy(log_db(self->writer->log)))
            commit_answering_early(self);
        else
            commit_overlapped(self, failure);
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
    TRY(begin(writer, &writer->guest.commit, error));
    TRY(apply(writer, &writer->guest.commit, error));
    TRY(sync_begun(writer, &writer->guest.commit, error));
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

struct writer *writer_start(struct log *log, struct keys *keys, struct space *space)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->log = log;
    writer->keys = keys;
    writer->space = space;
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
