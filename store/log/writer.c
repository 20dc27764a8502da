#include "store/log/writer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/thread.h"
#include "store/log/decide.h"
#include "store/log/turns.h"

/* One for each stage. */
enum {
    THREAD_COUNT = 2
};

/* What a turn's first stage leaves for its second. */
struct progress {
    struct commit commit;
    const struct error *failure; /* of the whole group, or NULL */
    struct error error;
};

struct writer {
    struct log *log;
    struct keys *keys;
    struct space *space;
    struct decider *decider;
    struct turns *turns;
    atomic_bool failed;
    pthread_t threads[THREAD_COUNT];
    struct progress progress[MOST_TURNS_UNDER_WAY];
    struct turn guest_turn; /* of whoever has entered */
    struct commit guest_commit;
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

static void decide_group(struct writer *writer, const struct turn *turn, struct progress *progress)
{
    progress->failure = writer->failed ? &REFUSAL : NULL;
    if (progress->failure != NULL)
        return;
    if (!space_admits(writer->space, turn->bytes))
        refuse_for_space(turn->group);
    struct instant now = instant_now();
    for (struct submission *each = turn->group; each != NULL; each = each->next)
        decider_decide(writer->decider, each, now);
    if (begin(writer, &progress->commit, &progress->error) != STATUS_OK)
        progress->failure = &progress->error;
}

static void apply_group(struct writer *writer, struct progress *progress)
{
    if (progress->failure == NULL && apply(writer, &progress->commit, &progress->error))
        progress->failure = &progress->error;
}

static void sync_group(struct writer *writer, struct progress *progress)
{
    if (progress->failure == NULL && sync_begun(writer, &progress->commit, &progress->error))
        progress->failure = &progress->error;
}

/* Once the turn is finished, `progress` may be another's. An error in it lasts, as no group is
 * decided after one. */
static void finish_group(struct writer *writer, const struct turn *turn, struct progress *progress)
{
    const struct error *failure = progress->failure;
    if (failure == NULL)
        log_publish(writer->log, &progress->commit);
    turns_finish(writer->turns, turn);
    answer(turn->group, failure);
}

/* The indexes are brought up to date while the answers travel. */
static void finish_answering_early(struct writer *writer, const struct turn *turn,
                                   struct progress *progress)
{
    log_promise(writer->log, &progress->commit);
    answer(turn->group, NULL);
    apply_group(writer, progress);
    if (progress->failure != NULL) {
        report(REPORT_ERROR,
               "stopping, as reads would miss answered appends; the journal has them");
        _Exit(EXIT_FAILURE);
    }
    log_publish(writer->log, &progress->commit);
    turns_finish(writer->turns, turn);
}

static void commit_light(struct writer *writer, const struct turn *turn, struct progress *progress)
{
    decide_group(writer, turn, progress);
    bool answers_early = db_is_healthy(log_db(writer->log));
    if (!answers_early)
        apply_group(writer, progress);
    sync_group(writer, progress);
    if (answers_early && progress->failure == NULL)
        finish_answering_early(writer, turn, progress);
    else
        finish_group(writer, turn, progress);
}

static void *run(void *context)
{
    struct writer *writer = context;
    for (struct turn turn = {0}; turns_take(writer->turns, &turn);) {
        struct progress *progress = &writer->progress[turn.number % MOST_TURNS_UNDER_WAY];
        if (turn.stage == STAGE_BOTH) {
            commit_light(writer, &turn, progress);
        } else if (turn.stage == STAGE_DECIDING) {
            decide_group(writer, &turn, progress);
            apply_group(writer, progress);
            turns_advance(writer->turns, &turn);
        } else {
            sync_group(writer, progress);
            finish_group(writer, &turn, progress);
        }
    }
    return NULL;
}

enum status writer_enter(struct writer *writer, struct error *error)
{
    struct turn turn = turns_take_alone(writer->turns);
    writer->guest_turn = turn;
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
    TRY(begin(writer, &writer->guest_commit, error));
    TRY(apply(writer, &writer->guest_commit, error));
    TRY(sync_begun(writer, &writer->guest_commit, error));
    if (append->failure == NULL)
        return STATUS_OK;
    *error = *append->failure;
    return error->status;
}

void writer_leave(struct writer *writer)
{
    if (!writer->failed)
        log_publish(writer->log, &writer->guest_commit);
    turns_finish(writer->turns, &writer->guest_turn);
}

struct writer *writer_start(struct log *log, struct keys *keys, struct space *space)
{
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->log = log;
    writer->keys = keys;
    writer->space = space;
    writer->decider = decider_new(log);
    writer->turns = turns_new();
    for (int i = 0; i < THREAD_COUNT; i++)
        writer->threads[i] = thread_start("writer", run, writer);
    return writer;
}

void writer_stop(struct writer *writer)
{
    turns_stop(writer->turns);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(writer->threads[i], NULL);
    for (int i = 0; i < MOST_TURNS_UNDER_WAY; i++)
        buffer_free(&writer->progress[i].commit.touched);
    buffer_free(&writer->guest_commit.touched);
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
