/* The writer's queue, and whose turn it is. A commit has two stages, each for one thread at a time
 * and in the same order: deciding and writing a group, and then syncing and publishing it. Under
 * heavy load one group is decided while the one before is synced; a light group has both stages to
 * itself. Any thread. */
#pragma once

#include "store/log/submission.h"

struct turns;

struct turn {
    uint64_t number;
    struct submission *group; /* a list through `next`; NULL for `turns_take_alone` */
    size_t bytes;
    size_t appends;
    int64_t began_us;
    bool has_both_stages;
};

struct turns *turns_new(void);
void turns_free(struct turns *turns);

/* False if the queue is full. A submission that is partly decided always fits. */
MUST_USE bool turns_queue(struct turns *turns, struct submission *submission);

/* Waits for a group, and for the first stage or both. False once stopped and empty. */
MUST_USE bool turns_take(struct turns *turns, struct turn *turn);

/* Ends the first stage, and waits for the second. */
void turns_advance(struct turns *turns, const struct turn *turn);

/* Waits until no commit is under way, and takes both stages. */
struct turn turns_take_alone(struct turns *turns);

/* Ends the second stage, or both. After a light group, the thread must come straight back to
 * `turns_take`, as no other is woken. */
void turns_finish(struct turns *turns, const struct turn *turn);

void turns_stop(struct turns *turns);
