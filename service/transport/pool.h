/* A few threads for whatever may block. Jobs run in the order they came. Each call has at most one
 * job here, so the number of calls bounds the queue. */
#pragma once

#include <stddef.h>

struct job {
    void (*run)(void *context);
    void *context;
    struct job *next;
};

struct pool;

struct pool *pool_start(size_t thread_count);

/* Runs what is queued first. */
void pool_stop(struct pool *pool);

/* Borrows `job` until it starts to run. Any thread. */
void pool_submit(struct pool *pool, struct job *job);
