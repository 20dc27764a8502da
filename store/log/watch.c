#include "store/log/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/memory.h"

enum {
    BUCKET_COUNT = 16384,
    GRACE_MS = 1000
};

/* A watch's interest in one term. */
struct hook {
    struct term term;
    struct watch *watch;
    struct hook *prev, *next;
};

struct watch {
    struct watches *watches;
    watch_fn *wake;
    void *context;
    struct buffer hooks;
    struct watch *prev, *next;

    atomic_bool is_follower;
    atomic_bool is_catching_up;
    _Atomic uint64_t position;
    _Atomic int64_t woken_ms; /* by the first wake that it has not answered, or 0 */
};

struct watches {
    pthread_mutex_t lock;
    size_t count;
    struct watch *all;
    struct hook *buckets[BUCKET_COUNT];
};

/* Every commit touches this term. */
static const struct term ANY_TERM = {0};

static struct hook **bucket_of(struct watches *watches, struct term term)
{
    return &watches->buckets[term_bucket(term) % BUCKET_COUNT];
}

struct watches *watches_new(void)
{
    struct watches *watches = memory_new(1, sizeof *watches);
    pthread_mutex_init(&watches->lock, NULL);
    return watches;
}

void watches_free(struct watches *watches)
{
    pthread_mutex_destroy(&watches->lock);
    free(watches);
}

static void wake_watch(struct watch *watch)
{
    if (watch->woken_ms == 0)
        watch->woken_ms = monotonic_ms();
    watch->wake(watch->context);
}

static void wake_hooks(struct watches *watches, struct term term)
{
    for (struct hook *hook = *bucket_of(watches, term); hook != NULL; hook = hook->next)
        if (term_equals(hook->term, term))
            wake_watch(hook->watch);
}

void watches_notify(struct watches *watches, const struct term *terms, size_t count)
{
    pthread_mutex_lock(&watches->lock);
    wake_hooks(watches, ANY_TERM);
    for (size_t i = 0; i < count && watches->count > 0; i++)
        wake_hooks(watches, terms[i]);
    pthread_mutex_unlock(&watches->lock);
}

size_t watches_count(struct watches *watches)
{
    pthread_mutex_lock(&watches->lock);
    size_t count = watches->count;
    pthread_mutex_unlock(&watches->lock);
    return count;
}

static void add_hook(struct watch *watch, struct term term)
{
    *BUFFER_PUSH(&watch->hooks, struct hook) = (struct hook){.term = term, .watch = watch};
}

/* One term that every match must have will do. */
static void hook_item(struct watch *watch, const struct query_item *item)
{
    if (item->all_count > 0) {
        add_hook(watch, query_item_rarest(item)->term);
    } else if (item->any_count > 0) {
        for (size_t i = 0; i < item->any_count; i++)
            add_hook(watch, item->terms[i].term);
    } else {
        add_hook(watch, ANY_TERM);
    }
}

struct watch *watch_start(struct watches *watches, const struct query *query, watch_fn *wake,
                          void *context)
{
    struct watch *watch = memory_new(1, sizeof *watch);
    *watch = (struct watch){.watches = watches, .wake = wake, .context = context};
    for (size_t i = 0; i < query->item_count; i++)
        hook_item(watch, &query->items[i]);

    pthread_mutex_lock(&watches->lock);
    watches->count++;
    DL_APPEND(watches->all, watch);
    for (size_t i = 0; i < BUFFER_COUNT(&watch->hooks, struct hook); i++) {
        struct hook *hook = BUFFER_ITEMS(&watch->hooks, struct hook) + i;
        struct hook **bucket = bucket_of(watches, hook->term);
        DL_APPEND(*bucket, hook);
    }
    pthread_mutex_unlock(&watches->lock);
    return watch;
}

void watch_stop(struct watch *watch)
{
    struct watches *watches = watch->watches;
    pthread_mutex_lock(&watches->lock);
    watches->count--;
    DL_DELETE(watches->all, watch);
    for (size_t i = 0; i < BUFFER_COUNT(&watch->hooks, struct hook); i++) {
        struct hook *hook = BUFFER_ITEMS(&watch->hooks, struct hook) + i;
        struct hook **bucket = bucket_of(watches, hook->term);
        DL_DELETE(*bucket, hook);
    }
    pthread_mutex_unlock(&watches->lock);
    buffer_free(&watch->hooks);
    free(watch);
}

void watch_answer_wakes(struct watch *watch)
{
    watch->woken_ms = 0;
}

void watch_note_position(struct watch *watch, uint64_t position, bool caught_up)
{
    watch->position = position;
    watch->is_catching_up = !caught_up;
    watch->is_follower = true;
}

struct followers watches_followers(struct watches *watches)
{
    struct followers followers = {.lowest_position = UINT64_MAX};
    int64_t late_ms = monotonic_ms() - GRACE_MS;
    pthread_mutex_lock(&watches->lock);
    for (struct watch *watch = watches->all; watch != NULL; watch = watch->next) {
        if (!watch->is_follower)
            continue;
        followers.count++;
        int64_t woken_ms = watch->woken_ms;
        if (watch->is_catching_up || (woken_ms > 0 && woken_ms < late_ms))
            followers.lowest_position = smaller(followers.lowest_position, watch->position);
    }
    pthread_mutex_unlock(&watches->lock);
    return followers;
}
