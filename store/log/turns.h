/* The writer's queue, and whose turn it is. A commit has two stages, each for one thread at a time
 * and in the same order: deciding and writing a group, and then syncing and publishing it. Under
 * heavy load one thread decides groups while another syncs those before; a light group has both
 * stages on one thread. Any thread. */
#pragma once

#include "store/log/submission.h"

/* A turn's number is not shared, modulo this, by another that is under way. */
enum {
    MOST_TURNS_UNDER_WAY = 8
};

enum stage {
    STAGE_BOTH,
    STAGE_DECIDING,
    STAGE_SYNCING
};

struct turns;

struct turn {
    enum stage stage;
    uint64_t number;
    struct submission *group; /* a list through `next`; NULL for `turns_take_alone` */
    size_t bytes;
    size_t appends;
    int64_t began_us;
};

struct turns *turns_new(void);
void turns_free(struct turns *turns);

/* False if the queue is full. A submission that is partly decided always fits. */
MUST_USE bool turns_queue(struct turns *turns, struct submission *submission);

/* Waits for work, and puts it in the place of the thread's last `turn`, which starts out zeroed.
 * False once stopped and empty. */
MUST_USE bool turns_take(struct turns *turns, struct turn *turn);

/* Ends STAGE_DECIDING. The thread must come straight back to `turns_take`, as no other is woken. */
void turns_advance(struct turns *turns, const struct turn *turn);

/* Waits until no commit is under way, and takes both stages. */
struct turn turns_take_alone(struct turns *turns);

/* Ends the second stage, or both. After a light group too, the thread must come straight back. */
void turns_finish(struct turns *turns, const struct turn *turn);

void turns_stop(struct turns *turns);
