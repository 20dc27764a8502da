/* A group in memory, for as long as someone uses it. Only for the files of groups/.
 *
 * Work on a group is done under its lock, and saved before the lock is given up, so the shelf is
 * always current. Whatever would leave memory and shelf at odds retires the group: its members'
 * calls end, and the next user loads it anew. */
#pragma once

#include <pthread.h>

#include "quipu/v1/groups.pb-c.h"
#include "store/groups/shelf.h"
#include "store/log/scan.h"
#include "store/store.h"

enum {
    ASIDE_FILTER_BITS = 1 << 18
};

struct consumer;

struct group {
    struct store *store;
    char *name;

    /* Under the roster's lock. `members` changes only under both. */
    size_t users;
    struct consumer *members;
    bool is_listed;
    UT_hash_handle hh;

    pthread_mutex_t lock;
    struct error retirement; /* its status is STATUS_OK until then */
    struct shelf shelf;
    bool is_loaded;
    struct arena arena;
    struct query query;
    struct progress progress;
    struct tracker tracker;
    size_t member_count;

    bool is_unsaved;
    struct term_map unsaved_asides;
    uint8_t aside_filter[ASIDE_FILTER_BITS / 8]; /* no stream whose bit is clear has an aside */
    struct term refilled_to;                     /* the aside that was visited last */
};

/* Reads the group, unless that is done. STATUS_NOT_FOUND leaves it ready to be created. */
MUST_USE enum status group_load(struct group *group, struct error *error);

/* Writes what has changed. It is durable after `db_sync`. */
MUST_USE enum status group_save(struct group *group, struct error *error);

/* The position that `start` names. NULL is the beginning. */
MUST_USE enum status group_start_position(struct store *store, const Quipu__V1__GroupStart *start,
                                          uint64_t *position, struct error *error);

/* Sees what `group_set_aside` has changed. It may save, so the group must be consistent. */
MUST_USE enum status group_get_aside(struct group *group, struct term stream, struct aside *aside,
                                     struct error *error);

/* Stores `aside` as one of `kind`, in place of what it was. With ASIDE_NONE, deletes it. */
void group_set_aside(struct group *group, struct aside *aside, enum aside_kind kind);
