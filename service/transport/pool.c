#include "service/transport/pool.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/thread.h"

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct job *first;
    struct job **end;
    bool stopping;
    size_t thread_count;
    pthread_t *threads;
};

/* NULL to stop. */
static struct job *take(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->first == NULL && !pool->stopping)
        pthread_cond_wait(&pool->has_work, &pool->lock);
    struct job *job = pool->first;
    if (job != NULL)
        pool->first = job->next;
    if (pool->first == NULL)
        pool->end = &pool->first;
    pthread_mutex_unlock(&pool->lock);
    return job;
}

static void *work(void *context)
{
    /* So that waking it does not interrupt the loop, which has more to hand out. Only a
     * matter of speed, so the system may refuse it. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (struct job *job; (job = take(context)) != NULL;)
        job->run(job->context);
    return NULL;
}

struct pool *pool_start(size_t thread_count)
{
    struct pool *pool = memory_new(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pool->end = &pool->first;
    pool->thread_count = thread_count;
    pool->threads = memory_new(thread_count, sizeof *pool->threads);
    for (size_t i = 0; i < thread_count; i++)
        pool->threads[i] = thread_start("pool", work, pool);
    return pool;
}

void pool_stop(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_work);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

void pool_submit(struct pool *pool, struct job *job)
{
    job->next = NULL;
    pthread_mutex_lock(&pool->lock);
    *pool->end = job;
    pool->end = &job->next;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_work);
}
