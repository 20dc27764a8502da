#include "store/log/recent.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/budget.h"
#include "base/memory.h"
#include "store/log/index.h"

/* A table is also full once it covers this much of the log, as a start may have to index twice
 * that again. */
enum {
    MOST_RECORD_BYTES = 32 * 1024 * 1024
};

/* What a key and a term take beyond the value, with their share of spare room. The true sizes grow
 * in leaps, and commits' shares would leap with them. */
enum {
    KEY_BYTES = 64,
    TERM_BYTES = 128
};

/* RocksDB takes as long for a key as for this much of a value. */
enum {
    KEY_WORK = 1024
};

struct item {
    uint64_t record;
    struct span value;
};

/* The keys of one term, in order. */
struct list {
    struct term term;
    enum family family;
    uint32_t count;
    struct item *items; /* with room for the next power of two */
};

/* A key that is put, and not yet in its list. */
struct arrival {
    struct term term;
    enum family family;
    struct item item;
    size_t list;
};

struct table {
    struct term_map numbers; /* to one more than an index into `lists` */
    struct buffer lists;
    struct arena arena;
    size_t key_count;
    size_t value_bytes;
    size_t record_bytes;
};

/* A list's place in RocksDB's order, near enough. */
struct rank {
    uint64_t term_start;
    const struct list *list;
};

struct recent {
    pthread_mutex_t lock; /* for changes, and for other threads' look-ups */
    struct table filling;
    struct table passing;
    uint64_t stored;
    uint64_t written; /* RocksDB has the records up to here; a later key would lead nowhere */

    struct table spare; /* empty, with its memory: growing that again would hold appends up */
    struct buffer arrivals;
    uint64_t passing_end; /* the last position of that table; `stored` if it is empty */
    struct buffer order;  /* struct rank, for its lists */
    size_t next_list;     /* the first key that is yet to be passed on: in `order` */
    size_t next_item;     /* and in that list */
    size_t passed_work;
};

struct recent *recent_new(uint64_t position)
{
    struct recent *recent = memory_new(1, sizeof *recent);
    pthread_mutex_init(&recent->lock, NULL);
    recent->stored = recent->written = recent->passing_end = position;
    return recent;
}

static void table_free(struct table *table)
{
    term_map_free(&table->numbers);
    buffer_free(&table->lists);
    arena_free(&table->arena);
}

void recent_free(struct recent *recent)
{
    table_free(&recent->filling);
    table_free(&recent->passing);
    table_free(&recent->spare);
    buffer_free(&recent->arrivals);
    buffer_free(&recent->order);
    pthread_mutex_destroy(&recent->lock);
    free(recent);
}

static struct list *lists_of(const struct table *table)
{
    return BUFFER_ITEMS(&table->lists, struct list);
}

static size_t list_count(const struct table *table)
{
    return BUFFER_COUNT(&table->lists, struct list);
}

static size_t table_bytes(const struct table *table)
{
    return table->value_bytes + table->key_count * KEY_BYTES + list_count(table) * TERM_BYTES;
}

size_t recent_bytes(struct recent *recent)
{
    pthread_mutex_lock(&recent->lock);
    size_t bytes = table_bytes(&recent->filling) + table_bytes(&recent->passing);
    pthread_mutex_unlock(&recent->lock);
    return bytes;
}

static struct item *extend(struct list *list, struct arena *arena)
{
    if ((list->count & (list->count - 1)) == 0) {
        struct item *items = arena_allocate(arena, larger(2ULL * list->count, 1) * sizeof *items);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    return &list->items[list->count++];
}

void recent_put(struct recent *recent, enum family family, struct span key, struct span value)
{
    struct arrival *arrival = BUFFER_PUSH(&recent->arrivals, struct arrival);
    *arrival = (struct arrival){.family = family,
                                .item.record = key.size > sizeof arrival->term
                                                   ? big_endian_get(key.data + sizeof arrival->term)
                                                   : 0,
                                .item.value = arena_copy(&recent->filling.arena, value)};
    memcpy(&arrival->term, key.data, sizeof arrival->term);
    term_map_prefetch(&recent->filling.numbers, arrival->term);
}

/* Each step is taken for all keys together, so that their waits for memory overlap. */
static void list_arrivals(struct recent *recent)
{
    struct table *table = &recent->filling;
    struct arrival *arrivals = BUFFER_ITEMS(&recent->arrivals, struct arrival);
    size_t count = BUFFER_COUNT(&recent->arrivals, struct arrival);
    pthread_mutex_lock(&recent->lock);
    for (size_t i = 0; i < count; i++) {
        uint64_t *number = term_map_at(&table->numbers, arrivals[i].term);
        if (*number == 0) {
            *BUFFER_PUSH(&table->lists, struct list) =
                (struct list){.term = arrivals[i].term, .family = arrivals[i].family};
            *number = list_count(table);
        }
        arrivals[i].list = *number - 1;
        __builtin_prefetch(&lists_of(table)[*number - 1]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(lists_of(table)[arrivals[i].list].items);
    for (size_t i = 0; i < count; i++) {
        *extend(&lists_of(table)[arrivals[i].list], &table->arena) = arrivals[i].item;
        table->value_bytes += arrivals[i].item.value.size;
    }
    table->key_count += count;
    pthread_mutex_unlock(&recent->lock);
    buffer_clear(&recent->arrivals);
}

/* Reading */

static const struct item *find_in(const struct table *table, struct term term, uint64_t record,
                                  enum db_direction direction)
{
    const uint64_t *number = term_map_find(&table->numbers, term);
    if (number == NULL)
        return NULL;
    const struct list *list = &lists_of(table)[*number - 1];
    size_t below = 0;
    for (size_t end = list->count; below < end;) {
        size_t middle = (below + end) / 2;
        if (list->items[middle].record < record)
            below = middle + 1;
        else
            end = middle;
    }
    if (below < list->count && (direction == DB_FORWARDS || list->items[below].record == record))
        return &list->items[below];
    return direction == DB_BACKWARDS && below > 0 ? &list->items[below - 1] : NULL;
}

struct recent_find recent_find(struct recent *recent, struct term term, uint64_t record,
                               enum db_direction direction, struct buffer *value)
{
    const struct table *tables[] = {&recent->passing, &recent->filling};
    bool starts_with_newer = direction == DB_BACKWARDS;
    pthread_mutex_lock(&recent->lock);
    if (direction == DB_BACKWARDS)
        record = smaller(record, recent->written);
    const struct item *item = find_in(tables[starts_with_newer], term, record, direction);
    if (item == NULL)
        item = find_in(tables[!starts_with_newer], term, record, direction);
    if (item != NULL && item->record > recent->written)
        item = NULL;
    struct recent_find find = {item != NULL, item != NULL ? item->record : 0, recent->stored};
    value->size = 0;
    if (item != NULL)
        buffer_add(value, item->value);
    pthread_mutex_unlock(&recent->lock);
    return find;
}

static struct span key_of(const struct list *list, const struct item *item,
                          uint8_t bytes[POSTING_KEY_BYTES])
{
    struct span key = posting_key(bytes, list->term, item->record);
    return item->record > 0 ? key : span_of(bytes, sizeof list->term);
}

static void visit_table(const struct table *table, index_put_fn *visit, void *context)
{
    uint8_t key[POSTING_KEY_BYTES];
    for (size_t i = 0; i < list_count(table); i++) {
        const struct list *list = &lists_of(table)[i];
        for (const struct item *item = list->items; item < list->items + list->count; item++)
            visit(context, list->family, key_of(list, item, key), item->value);
    }
}

uint64_t recent_visit(struct recent *recent, index_put_fn *visit, void *context)
{
    pthread_mutex_lock(&recent->lock);
    visit_table(&recent->passing, visit, context);
    visit_table(&recent->filling, visit, context);
    uint64_t stored = recent->stored;
    pthread_mutex_unlock(&recent->lock);
    return stored;
}

/* Passing on */

/* A radix sort, as qsort() would hold appends up for milliseconds. `spare` is as large. */
static void sort_ranks(struct rank *ranks, struct rank *spare, size_t count)
{
    for (int shift = 0; shift < 64; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(ranks[i].term_start >> shift) + 1]++;
        for (size_t i = 0; i < UINT8_MAX; i++)
            starts[i + 1] += starts[i];
        for (size_t i = 0; i < count; i++)
            spare[starts[(uint8_t)(ranks[i].term_start >> shift)]++] = ranks[i];
        struct rank *sorted = spare;
        spare = ranks;
        ranks = sorted;
    }
}

/* From 0, to 1 for a full one. */
static double fullness(const struct table *table)
{
    double by_keys = (double)table_bytes(table) / ((double)budget_bytes(BUDGET_RECENT_KEYS) / 2);
    double by_log = (double)table->record_bytes / MOST_RECORD_BYTES;
    return by_keys > by_log ? by_keys : by_log;
}

static void begin_passing(struct recent *recent, uint64_t position)
{
    pthread_mutex_lock(&recent->lock);
    recent->passing = recent->filling;
    recent->filling = recent->spare;
    pthread_mutex_unlock(&recent->lock);
    recent->spare = (struct table){0};
    recent->passing_end = position;
    size_t count = list_count(&recent->passing);
    struct rank *ranks = (void *)buffer_reserve(&recent->order, 2 * count * sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        const struct list *list = &lists_of(&recent->passing)[i];
        ranks[i] = (struct rank){big_endian_get(list->term.bytes), list};
    }
    sort_ranks(ranks, ranks + count, count);
    recent->order.size = count * sizeof *ranks;
}

static void pass_next(struct recent *recent, struct db_batch *batch)
{
    const struct rank *next = BUFFER_ITEMS(&recent->order, struct rank) + recent->next_list;
    /* In this order the lists lie all over memory, so each step to a value is asked for early. */
    if (recent->next_list + 6 < list_count(&recent->passing)) {
        __builtin_prefetch(next[6].list);
        __builtin_prefetch(next[4].list->items);
        __builtin_prefetch(next[2].list->items->value.data);
    }
    uint8_t key[POSTING_KEY_BYTES];
    const struct list *list = next->list;
    const struct item *item = &list->items[recent->next_item];
    __builtin_prefetch(item[recent->next_item + 1 < list->count].value.data);
    db_put(batch, list->family, key_of(list, item, key), item->value);
    recent->passed_work += KEY_WORK + item->value.size;
    if (++recent->next_item == list->count) {
        recent->next_list++;
        recent->next_item = 0;
    }
}

static bool has_passed_all(const struct recent *recent)
{
    return recent->next_list == list_count(&recent->passing);
}

void recent_pass_on(struct recent *recent, uint64_t position, size_t record_bytes,
                    struct db_batch *batch)
{
    list_arrivals(recent);
    recent->filling.record_bytes += record_bytes;
    bool is_passing = recent->passing_end > recent->stored;
    if (!is_passing && position > recent->stored && fullness(&recent->filling) >= 1)
        begin_passing(recent, position);
    if (recent->passing_end == recent->stored)
        return;

    /* In step with the table that fills, and ahead by as much as this one is too full. */
    double share = fullness(&recent->filling) + fullness(&recent->passing) - 1;
    size_t work = recent->passing.key_count * KEY_WORK + recent->passing.value_bytes;
    while (!has_passed_all(recent) && (double)recent->passed_work < share * (double)work)
        pass_next(recent, batch);
    if (has_passed_all(recent))
        index_mark_reach(batch, recent->passing_end);
}

void recent_written(struct recent *recent, uint64_t position)
{
    pthread_mutex_lock(&recent->lock);
    recent->written = position;
    pthread_mutex_unlock(&recent->lock);
    if (recent->passing_end == recent->stored || !has_passed_all(recent))
        return;
    struct table passed = recent->passing;
    pthread_mutex_lock(&recent->lock);
    recent->passing = (struct table){0};
    recent->stored = recent->passing_end;
    pthread_mutex_unlock(&recent->lock);
    arena_free(&passed.arena);
    term_map_clear(&passed.numbers);
    passed.lists.size = 0;
    recent->spare = (struct table){.numbers = passed.numbers, .lists = passed.lists};
    recent->order.size = recent->next_list = recent->passed_work = 0;
}

bool recent_hurry(struct recent *recent, uint64_t position)
{
    recent->filling.record_bytes = MOST_RECORD_BYTES;
    return recent->stored < position;
}
