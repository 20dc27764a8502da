#include "store/log/stream_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/memory.h"
#include "base/wire.h"

enum {
    BUCKET_COUNT = 65536,
    END_SETS = 32768,
    ENDS_PER_SET = 3,
    OFFER_SETS = 32768,
    OFFERS_PER_SET = 4
};

struct cached {
    struct stream_prefix prefix;
    atomic_size_t references;
    struct term stream;
    uint64_t used_at;
    struct cached *in_bucket;
    struct cached *prev, *next; /* by last use, the oldest first */
    uint8_t bytes[];
};

/* With room for one, two streams that are loaded in turn would push each other out. */
struct end_set {
    uint64_t changed_at; /* the last head that brought an event with a term of this set */
    struct term streams[ENDS_PER_SET];
    struct {
        uint64_t record;
        uint64_t version;
    } ends[ENDS_PER_SET];
};

/* A stream that asked to be admitted. */
struct offer {
    uint64_t stream_start; /* the half of its term that does not choose the set */
    uint64_t made_at;
};

struct stream_cache {
    pthread_mutex_t lock;
    size_t bytes;
    size_t max_bytes;
    uint64_t clock; /* counts uses */
    size_t ends_pushed_out;
    struct cached *by_use;
    struct cached *buckets[BUCKET_COUNT];
    struct end_set end_sets[END_SETS];
    struct offer offers[OFFER_SETS][OFFERS_PER_SET];
};

struct stream_cache *stream_cache_new(size_t max_bytes)
{
    struct stream_cache *cache = memory_new(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    cache->max_bytes = max_bytes;
    return cache;
}

/* The link that points to the stream's prefix, or to nothing. */
static struct cached **link_to(struct stream_cache *cache, struct term stream)
{
    struct cached **link = &cache->buckets[term_bucket(stream) % BUCKET_COUNT];
    while (*link != NULL && !term_equals((*link)->stream, stream))
        link = &(*link)->in_bucket;
    return link;
}

static void drop(struct stream_cache *cache, struct cached *cached)
{
    *link_to(cache, cached->stream) = cached->in_bucket;
    DL_DELETE(cache->by_use, cached);
    cache->bytes -= sizeof *cached + cached->prefix.entries.size;
    stream_cache_release(&cached->prefix);
}

static void shrink_to(struct stream_cache *cache, size_t bytes)
{
    struct cached *oldest;
    struct cached *next;
    DL_FOREACH_SAFE(cache->by_use, oldest, next)
    {
        if (cache->bytes <= bytes)
            break;
        drop(cache, oldest);
    }
}

void stream_cache_free(struct stream_cache *cache)
{
    shrink_to(cache, 0);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

const struct stream_prefix *stream_cache_get(struct stream_cache *cache, struct term stream)
{
    pthread_mutex_lock(&cache->lock);
    struct cached *cached = *link_to(cache, stream);
    if (cached != NULL) {
        cached->references++;
        cached->used_at = ++cache->clock;
        DL_DELETE(cache->by_use, cached);
        DL_APPEND(cache->by_use, cached);
    }
    pthread_mutex_unlock(&cache->lock);
    return cached != NULL ? &cached->prefix : NULL;
}

void stream_cache_release(const struct stream_prefix *prefix)
{
    struct cached *cached = (struct cached *)prefix;
    if (cached != NULL && --cached->references == 0)
        free(cached);
}

/* Gives the time of the stream's last offer, or 0. A new one takes the place of the set's oldest.
 */
static uint64_t renew_offer(struct stream_cache *cache, struct term stream)
{
    struct offer offer = {big_endian_get(stream.bytes), ++cache->clock};
    struct offer *set = cache->offers[term_bucket(stream) % OFFER_SETS];
    struct offer *place = set;
    for (size_t i = 1; i < OFFERS_PER_SET && place->stream_start != offer.stream_start; i++)
        if (set[i].stream_start == offer.stream_start || set[i].made_at < place->made_at)
            place = &set[i];
    uint64_t last_made_at = place->stream_start == offer.stream_start ? place->made_at : 0;
    *place = offer;
    return last_made_at;
}

/* A full cache takes a newcomer that has come twice since its oldest stream was used. If it took
 * all, a round of loads that is a little too large for it would push each out just before its turn.
 */
bool stream_cache_admits(struct stream_cache *cache, struct term stream)
{
    pthread_mutex_lock(&cache->lock);
    uint64_t offered_at = renew_offer(cache, stream);
    bool admits = cache->by_use == NULL ||
                  cache->bytes + STREAM_PREFIX_MAX_BYTES <= cache->max_bytes ||
                  offered_at > cache->by_use->used_at;
    pthread_mutex_unlock(&cache->lock);
    return admits;
}

void stream_cache_put(struct stream_cache *cache, struct term stream, struct span start,
                      struct span more, uint64_t record)
{
    size_t size = start.size + more.size;
    struct cached *cached = memory_resize(NULL, sizeof *cached + size);
    *cached = (struct cached){{span_of(cached->bytes, size), record}, 1, .stream = stream};
    if (start.size > 0)
        memcpy(cached->bytes, start.data, start.size);
    memcpy(cached->bytes + start.size, more.data, more.size);

    pthread_mutex_lock(&cache->lock);
    struct cached *old = *link_to(cache, stream);
    if (old != NULL)
        drop(cache, old);
    cached->used_at = ++cache->clock;
    *link_to(cache, stream) = cached;
    DL_APPEND(cache->by_use, cached);
    cache->bytes += sizeof *cached + size;
    shrink_to(cache, cache->max_bytes);
    pthread_mutex_unlock(&cache->lock);
}

static struct end_set *set_of(struct stream_cache *cache, struct term stream)
{
    return &cache->end_sets[term_bucket(stream) % END_SETS];
}

/* ENDS_PER_SET if it has none. A free place has the zero term. */
static size_t place_of(const struct end_set *set, struct term stream)
{
    size_t place = 0;
    while (place < ENDS_PER_SET && !term_equals(set->streams[place], stream))
        place++;
    return place;
}

bool stream_cache_get_end(struct stream_cache *cache, struct term stream, uint64_t head,
                          struct posting *end)
{
    pthread_mutex_lock(&cache->lock);
    const struct end_set *set = set_of(cache, stream);
    size_t place = place_of(set, stream);
    bool is_known = place < ENDS_PER_SET && set->ends[place].record <= head;
    if (is_known)
        *end = (struct posting){.record = set->ends[place].record,
                                .version = set->ends[place].version};
    pthread_mutex_unlock(&cache->lock);
    return is_known;
}

bool stream_cache_has_all(struct stream_cache *cache, struct term stream, uint64_t head)
{
    struct posting end;
    if (!stream_cache_get_end(cache, stream, head, &end))
        return false;
    const struct stream_prefix *prefix = stream_cache_get(cache, stream);
    bool has_all = prefix != NULL && prefix->record == end.record;
    stream_cache_release(prefix);
    return has_all;
}

void stream_cache_put_end(struct stream_cache *cache, struct term stream, uint64_t head,
                          struct posting end)
{
    pthread_mutex_lock(&cache->lock);
    struct end_set *set = set_of(cache, stream);
    size_t place = place_of(set, stream);
    if (place == ENDS_PER_SET)
        place = place_of(set, (struct term){0});
    if (place == ENDS_PER_SET)
        place = cache->ends_pushed_out++ % ENDS_PER_SET;
    if (set->changed_at <= head) {
        set->streams[place] = stream;
        set->ends[place].record = end.record;
        set->ends[place].version = end.version;
    }
    pthread_mutex_unlock(&cache->lock);
}

void stream_cache_forget_ends(struct stream_cache *cache, const struct term *terms, size_t count,
                              uint64_t head)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count; i++) {
        struct end_set *set = set_of(cache, terms[i]);
        set->changed_at = head;
        size_t place = place_of(set, terms[i]);
        if (place < ENDS_PER_SET)
            set->streams[place] = (struct term){0};
    }
    pthread_mutex_unlock(&cache->lock);
}
