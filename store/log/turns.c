#include "store/log/turns.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/memory.h"
#include "store/log/commit_counters.h"

enum {
    GROUP_BYTES = 256 * 1024
};

/* Less than this waits for the sync under way, as small groups make small records and many syncs.
 */
enum {
    OVERLAP_BYTES = 256 * 1024
};

/* A lone client sends its next append as soon as it has an answer, and waking a thread for that
 * takes a third as long as the sync. So once a few have come within this time, the thread stays
 * awake. It waits longer after a batch, as the next one takes longer to make and check. */
enum {
    LINGER_US = 250,
    LINGER_US_PER_APPEND = 4,
    LONGEST_LINGER_US = 750,
    PROMPT_IN_A_ROW = 3
};

struct commit_counters commit_counters;

struct turns {
    pthread_mutex_t lock;
    pthread_cond_t may_take;
    pthread_cond_t has_finished;

    struct submission *first;
    struct submission **end;
    _Atomic size_t waiting_bytes;
    size_t held_bytes; /* those, and the groups under way */

    uint64_t started;
    uint64_t decided;
    uint64_t finished;
    struct turn unsynced[MOST_TURNS_UNDER_WAY]; /* from `finished` to `decided` */
    bool is_deciding;
    bool is_syncing;
    bool has_taker; /* a thread is about to look at the queue, so no other need be woken */
    size_t waiting_alone;
    bool stopping;

    int64_t prompt_until_us; /* after the last turn */
    unsigned prompt_turns;   /* in a row: light ones, of one submission that came promptly */
};

struct turns *turns_new(void)
{
    struct turns *turns = memory_new(1, sizeof *turns);
    pthread_mutex_init(&turns->lock, NULL);
    pthread_cond_init(&turns->may_take, NULL);
    pthread_cond_init(&turns->has_finished, NULL);
    turns->end = &turns->first;
    return turns;
}

void turns_free(struct turns *turns)
{
    pthread_cond_destroy(&turns->has_finished);
    pthread_cond_destroy(&turns->may_take);
    pthread_mutex_destroy(&turns->lock);
    free(turns);
}

static bool may_decide(const struct turns *turns)
{
    uint64_t under_way = turns->started - turns->finished;
    return turns->first != NULL && !turns->is_deciding && turns->waiting_alone == 0 &&
           (under_way == 0 ||
            (under_way < MOST_TURNS_UNDER_WAY && turns->waiting_bytes >= OVERLAP_BYTES));
}

static bool may_sync(const struct turns *turns)
{
    return turns->decided > turns->finished && !turns->is_syncing;
}

static bool may_take(const struct turns *turns)
{
    return may_decide(turns) || may_sync(turns);
}

static void unlock_and_offer(struct turns *turns)
{
    bool has_offer = !turns->has_taker && may_take(turns);
    turns->has_taker |= has_offer;
    pthread_mutex_unlock(&turns->lock);
    if (has_offer)
        pthread_cond_signal(&turns->may_take);
}

bool turns_queue(struct turns *turns, struct submission *submission)
{
    submission->next = NULL;
    submission->queued_bytes = submission->arena->size;
    pthread_mutex_lock(&turns->lock);
    bool fits = turns->held_bytes < budget_bytes(BUDGET_WRITE_QUEUE) || submission->decided > 0;
    if (fits) {
        turns->held_bytes += submission->queued_bytes;
        commit_counters.queued_bytes += submission->queued_bytes;
        turns->waiting_bytes += submission->queued_bytes;
        *turns->end = submission;
        turns->end = &submission->next;
    }
    unlock_and_offer(turns);
    return fits;
}

/* With the lock, which it lets go of meanwhile. */
static void linger(struct turns *turns)
{
    int64_t end_us = turns->prompt_until_us;
    pthread_mutex_unlock(&turns->lock);
    while (turns->waiting_bytes == 0 && monotonic_us() < end_us)
        sched_yield();
    pthread_mutex_lock(&turns->lock);
}

static void note_promptness(struct turns *turns, const struct turn *turn)
{
    bool is_prompt = turn->stage == STAGE_BOTH && turn->group->next == NULL &&
                     turn->began_us <= turns->prompt_until_us;
    turns->prompt_turns = is_prompt ? smaller(turns->prompt_turns + 1, PROMPT_IN_A_ROW) : 0;
}

static void take_group(struct turns *turns, struct turn *turn)
{
    *turn =
        (struct turn){.stage = turns->waiting_bytes < OVERLAP_BYTES ? STAGE_BOTH : STAGE_DECIDING,
                      .number = turns->started++,
                      .group = turns->first,
                      .began_us = monotonic_us()};
    turns->is_deciding = true;
    struct submission **end = &turn->group;
    do {
        turn->bytes += (*end)->queued_bytes;
        turn->appends += (*end)->count - (*end)->decided;
        end = &(*end)->next;
    } while (*end != NULL && turn->bytes < GROUP_BYTES);
    turns->waiting_bytes -= turn->bytes;
    turns->first = *end;
    *end = NULL;
    if (turns->first == NULL)
        turns->end = &turns->first;
    note_promptness(turns, turn);
    histogram_add(&commit_counters.appends, turn->appends);
}

static void take_sync(struct turns *turns, struct turn *turn)
{
    *turn = turns->unsynced[turns->finished % MOST_TURNS_UNDER_WAY];
    turn->stage = STAGE_SYNCING;
    turns->is_syncing = true;
}

bool turns_take(struct turns *turns, struct turn *turn)
{
    pthread_mutex_lock(&turns->lock);
    if (turns->prompt_turns == PROMPT_IN_A_ROW)
        linger(turns);
    for (;;) {
        turns->has_taker = false;
        if (may_take(turns) || (turns->stopping && turns->first == NULL))
            break;
        pthread_cond_wait(&turns->may_take, &turns->lock);
    }
    bool has_work = may_take(turns);
    /* A thread keeps to its stage, so that deciding stays on one core and waits for no wake-up. */
    if (may_sync(turns) && (turn->stage == STAGE_SYNCING || !may_decide(turns)))
        take_sync(turns, turn);
    else if (has_work)
        take_group(turns, turn);
    if (turns->stopping)
        pthread_cond_broadcast(&turns->may_take);
    unlock_and_offer(turns);
    return has_work;
}

void turns_advance(struct turns *turns, const struct turn *turn)
{
    pthread_mutex_lock(&turns->lock);
    turns->unsynced[turns->decided++ % MOST_TURNS_UNDER_WAY] = *turn;
    turns->is_deciding = false;
    turns->has_taker = true;
    pthread_mutex_unlock(&turns->lock);
}

struct turn turns_take_alone(struct turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    turns->waiting_alone++;
    while (turns->started != turns->finished)
        pthread_cond_wait(&turns->has_finished, &turns->lock);
    turns->waiting_alone--;
    turns->is_deciding = true;
    struct turn turn = {.stage = STAGE_BOTH, .number = turns->started++};
    pthread_mutex_unlock(&turns->lock);
    return turn;
}

void turns_finish(struct turns *turns, const struct turn *turn)
{
    int64_t now_us = monotonic_us();
    if (turn->group != NULL) {
        histogram_add(&commit_counters.duration_us, (uint64_t)(now_us - turn->began_us));
        commit_counters.queued_bytes -= turn->bytes;
    }
    pthread_mutex_lock(&turns->lock);
    turns->finished++;
    turns->prompt_until_us =
        now_us +
        (int64_t)smaller(LINGER_US + LINGER_US_PER_APPEND * turn->appends, LONGEST_LINGER_US);
    turns->held_bytes -= turn->bytes;
    turns->is_syncing = false;
    if (turn->stage == STAGE_BOTH) {
        turns->decided++;
        turns->is_deciding = false;
        turns->has_taker |= turn->group != NULL;
    }
    pthread_cond_broadcast(&turns->has_finished);
    unlock_and_offer(turns);
}

void turns_stop(struct turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    turns->stopping = true;
    pthread_cond_broadcast(&turns->may_take);
    pthread_mutex_unlock(&turns->lock);
}
