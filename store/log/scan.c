#include "store/log/scan.h"

#include <stdlib.h>

#include "base/memory.h"

/* Work is counted in comparisons of an entry with an item, some 20 ns each. */
enum {
    WORK_PER_ENTRY = 2,
    WORK_PER_SEEK = 100,
    BYTES_PER_WORK = 64
};

/* Fewer new entries than this are quicker to read again than to copy their stream for. */
enum {
    WORTH_CACHING_BYTES = 2048
};

/* A longer walk through the log would push everything else out of the cache. */
enum {
    CACHED_WALK_POSITIONS = 16384
};

enum {
    CACHE_LINE_BYTES = 64,
    PREFETCH_BYTES = 2048
};

/* A record's rank grows in the scan's direction, so that one search serves both. */
static const uint64_t NO_RANK = UINT64_MAX;

/* Also turns a rank back into its record. */
static uint64_t rank_of(const struct scan *scan, uint64_t record)
{
    return scan->direction == DB_FORWARDS ? record : NO_RANK - record;
}

/* How far the search has got for one item: no record of a lower rank can match it. */
struct item_search {
    uint64_t rank;
    bool agreed;          /* the record of that rank has all the item's terms */
    uint64_t *term_ranks; /* each term's first record at or after where it was last sought */
};

static struct postings *postings_of(struct scan *scan, const struct query_term *term)
{
    if (term->kind == TERM_STREAM)
        return &scan->streams;
    return term->kind == TERM_TAG ? &scan->tags : &scan->terms;
}

/* Sets `scan->found`. A scan that runs off a stream's end tells the cache where that is, which
 * spares its reader the search. */
static enum status seek_term(struct scan *scan, const struct query_term *term, uint64_t rank,
                             struct error *error)
{
    uint64_t record = rank_of(scan, rank);
    struct posting before = scan->sought == term ? scan->found : (struct posting){0};
    if (before.record == record)
        return STATUS_OK;
    scan->sought = term;
    TRY(postings_seek(postings_of(scan, term), term->term, record, scan->direction, &scan->found,
                      error));
    if (scan->found.record == 0 && term->kind == TERM_STREAM && scan->direction == DB_FORWARDS &&
        before.record == record - 1)
        stream_cache_put_end(log_stream_cache(scan->log), term->term, scan->window.to, before);
    return STATUS_OK;
}

static enum status advance_term(struct scan *scan, const struct query_term *term, uint64_t *known,
                                uint64_t rank, struct error *error)
{
    if (*known >= rank)
        return STATUS_OK;
    TRY(seek_term(scan, term, rank, error));
    *known = scan->found.record == 0 ? NO_RANK : rank_of(scan, scan->found.record);
    scan->work += WORK_PER_SEEK;
    return STATUS_OK;
}

/* One round in which each term leaps to where the others have got. */
static enum status advance_item(struct scan *scan, const struct query_item *item,
                                struct item_search *search, struct error *error)
{
    uint64_t *known = search->term_ranks;
    for (size_t i = 0; i < item->all_count && search->rank != NO_RANK; i++) {
        TRY(advance_term(scan, &item->terms[i], &known[i], search->rank, error));
        search->rank = known[i];
    }
    if (item->any_count > 0 && search->rank != NO_RANK) {
        uint64_t nearest = NO_RANK;
        for (size_t i = item->all_count; i < item->all_count + item->any_count; i++) {
            TRY(advance_term(scan, &item->terms[i], &known[i], search->rank, error));
            nearest = smaller(nearest, known[i]);
        }
        search->rank = nearest;
    }
    search->agreed = item->all_count == 0 || known[0] == search->rank;
    return STATUS_OK;
}

static enum status start_search(struct scan *scan, uint64_t *rank, struct error *error)
{
    const struct query *query = scan->query;
    size_t terms = 0;
    for (size_t i = 0; i < query->item_count; i++)
        terms += query->items[i].all_count + query->items[i].any_count;
    scan->searches =
        memory_new(1, query->item_count * sizeof *scan->searches + terms * sizeof(uint64_t));
    uint64_t *term_ranks = (uint64_t *)(scan->searches + query->item_count);
    for (size_t i = 0; i < query->item_count; i++) {
        scan->searches[i].term_ranks = term_ranks;
        term_ranks += query->items[i].all_count + query->items[i].any_count;
    }
    scan->streams = (struct postings){
        .indexes = log_indexes(scan->log), .kind = TERM_STREAM, .is_one_off = scan->is_one_off};
    scan->tags = (struct postings){.indexes = log_indexes(scan->log), .kind = TERM_TAG};
    scan->terms = (struct postings){.indexes = log_indexes(scan->log), .kind = TERM_TYPE};
    if (scan->direction == DB_FORWARDS)
        return STATUS_OK;
    /* The window may end inside a record, whose postings are under a later position. */
    struct head holder;
    TRY(log_head_at(scan->log, scan->window.to, &holder, error));
    *rank = rank_of(scan, holder.position);
    return STATUS_OK;
}

/* Brings every item up to the window, and finds the first record that any of them may match. */
static enum status find_lowest(struct scan *scan, uint64_t *lowest, struct error *error)
{
    uint64_t from =
        rank_of(scan, scan->direction == DB_FORWARDS ? scan->window.after + 1 : scan->window.to);
    if (scan->searches == NULL)
        TRY(start_search(scan, &from, error));
    *lowest = NO_RANK;
    for (size_t i = 0; i < scan->query->item_count; i++) {
        struct item_search *search = &scan->searches[i];
        if (search->rank < from) {
            search->rank = from;
            TRY(advance_item(scan, &scan->query->items[i], search, error));
        }
        *lowest = smaller(*lowest, search->rank);
    }
    scan->work += scan->query->item_count;
    return STATUS_OK;
}

/* Counts the items that the record of that rank has all the terms of, and gives one of them. */
static enum status find_agreed(struct scan *scan, uint64_t rank, const struct query_item **item,
                               size_t *count, struct error *error)
{
    *count = 0;
    for (size_t i = 0; i < scan->query->item_count; i++) {
        struct item_search *search = &scan->searches[i];
        if (search->rank == rank && !search->agreed)
            TRY(advance_item(scan, &scan->query->items[i], search, error));
        if (search->rank == rank) {
            *item = &scan->query->items[i];
            ++*count;
        }
    }
    return STATUS_OK;
}

/* Positions in a record are consecutive, so those before the window need no decoding. */
static void skip_entries(struct scan *scan, uint64_t next_position)
{
    while (next_position <= scan->window.after && entry_skip(&scan->entries, &scan->entry))
        next_position++;
}

static void take_record(struct scan *scan, const struct record *record)
{
    scan->entries = scan->is_repeated
                        ? unpacked_entries(log_unpacked(scan->log), record, &scan->room)
                        : record_entries(record, &scan->room);
    scan->covered = (struct window){record->first_position - 1, record->head.position};
    scan->is_whole_record = true;
    skip_entries(scan, record->first_position);
}

static struct span cached_entries(const struct scan *scan)
{
    return scan->prefix != NULL ? scan->prefix->entries : (struct span){0};
}

/* True if the cache has the start of the stream that the scan is about to go through. */
static bool load_from_cache(struct scan *scan)
{
    const struct query_term *stream = query_stream(scan->query);
    if (stream == NULL || scan->direction != DB_FORWARDS || scan->window.after > 0)
        return false;
    struct stream_cache *cache = log_stream_cache(scan->log);
    scan->prefix = stream_cache_get(cache, stream->term);
    if (scan->query->items->all_count + scan->query->items->any_count == 1) {
        scan->is_gathering = scan->prefix != NULL || stream_cache_admits(cache, stream->term);
        scan->is_one_off = !scan->is_gathering;
    }
    if (scan->prefix == NULL)
        return false;
    scan->entries = scan->prefix->entries;
    scan->covered = (struct window){scan->prefix->record - 1, scan->prefix->record};
    return true;
}

/* A record beyond the window may not be durable yet. */
static void gather(struct scan *scan, struct posting posting)
{
    scan->is_gathering = scan->is_gathering && posting.copied.size > 0 &&
                         posting.record <= scan->window.to &&
                         cached_entries(scan).size + scan->gathered.size < STREAM_PREFIX_MAX_BYTES;
    if (!scan->is_gathering)
        return;
    buffer_add(&scan->gathered, posting.copied);
    scan->gathered_record = posting.record;
}

/* Deals with one record that the indexes name: loads it, or finds that it holds no match. */
static enum status load_from_index(struct scan *scan, struct error *error)
{
    uint64_t rank = NO_RANK;
    if (scan->last_record == 0 || scan->window.after < scan->last_record)
        TRY(find_lowest(scan, &rank, error));
    uint64_t last_position = rank_of(scan, rank);
    if (rank == NO_RANK || last_position <= scan->window.after) {
        scan->covered = scan->window;
        return STATUS_OK;
    }
    scan->covered = (struct window){last_position - 1, last_position};
    const struct query_item *item;
    size_t count;
    TRY(find_agreed(scan, rank, &item, &count, error));
    if (count == 0)
        return STATUS_OK;

    struct posting posting = {0};
    const struct query_term *rarest = count == 1 ? query_item_rarest(item) : NULL;
    if (rarest != NULL && (rarest->kind == TERM_STREAM || rarest->kind == TERM_TAG)) {
        TRY(seek_term(scan, rarest, rank, error));
        posting = scan->found;
    }
    gather(scan, posting);
    scan->entries = posting.copied;
    if (posting.copied.size > 0)
        return STATUS_OK;
    struct record record;
    TRY(log_get(scan->log, last_position, &scan->record, &record, error));
    take_record(scan, &record);
    return STATUS_OK;
}

static enum status load_from_log(struct scan *scan, struct error *error)
{
    struct window window = scan->window;
    db_iterator_open(&scan->records, log_db(scan->log), FAMILY_LOG,
                     window.to - window.after > CACHED_WALK_POSITIONS ? DB_IN_BULK : DB_IN_ORDER);
    struct record record;
    TRY(log_seek(&scan->records, scan->direction == DB_FORWARDS ? window.after + 1 : window.to,
                 &record, error));
    take_record(scan, &record);
    return STATUS_OK;
}

static enum status load(struct scan *scan, struct error *error)
{
    scan->is_whole_record = false;
    if (query_needs_whole_log(scan->query))
        TRY(load_from_log(scan, error));
    else if (!load_from_cache(scan))
        TRY(load_from_index(scan, error));
    scan->work += scan->entries.size / BYTES_PER_WORK;
    while (scan->direction == DB_BACKWARDS && scan->entries.size > 0) {
        if (!entry_skip(&scan->entries, &scan->entry))
            return record_damaged(scan->covered.to, error);
        *BUFFER_PUSH(&scan->stacked, struct span) = scan->entry.bytes;
    }
    return STATUS_OK;
}

/* Takes the positions of `done`, and all that come before them, out of the window. */
static void pass(struct scan *scan, struct window done)
{
    struct window *window = &scan->window;
    if (scan->direction == DB_FORWARDS && done.to > window->after)
        window->after = smaller(done.to, window->to);
    if (scan->direction == DB_BACKWARDS && done.after < window->to)
        window->to = done.after > window->after ? done.after : window->after;
}

/* False if the record at hand has no more. */
static bool has_entry(struct scan *scan)
{
    if (scan->entries.size == 0 && scan->stacked.size > 0) {
        scan->stacked.size -= sizeof(struct span);
        scan->entries =
            BUFFER_ITEMS(&scan->stacked, struct span)[BUFFER_COUNT(&scan->stacked, struct span)];
    }
    return scan->entries.size > 0;
}

/* A cached stream is seldom in the processor's cache, and each entry's length is needed to find the
 * next. So each entry that is taken asks for as many bytes further on. */
static void prefetch(struct span entries, size_t taken_bytes)
{
    size_t end = smaller(entries.size, PREFETCH_BYTES);
    for (size_t at = less_or_none(PREFETCH_BYTES, taken_bytes); at < end; at += CACHE_LINE_BYTES)
        __builtin_prefetch(entries.data + at);
}

enum status scan_next(struct scan *scan, const struct entry **result, struct error *error)
{
    *result = NULL;
    while (!window_is_empty(scan->window)) {
        if (has_entry(scan)) {
            struct entry *entry = &scan->entry;
            if (!entry_read(&scan->entries, entry))
                return record_damaged(scan->covered.to, error);
            prefetch(scan->entries, entry->bytes.size);
            scan->work += WORK_PER_ENTRY + scan->query->item_count;
            bool inside =
                entry->position > scan->window.after && entry->position <= scan->window.to;
            pass(scan, (struct window){entry->position - 1, entry->position});
            if (inside && query_matches(scan->query, entry)) {
                *result = entry;
                break;
            }
        } else if (!window_is_empty(scan->covered)) {
            pass(scan, scan->covered);
            scan->covered = (struct window){0};
        } else if (scan->work >= SCAN_PAUSE_WORK) {
            scan->work = 0;
            break;
        } else {
            TRY(load(scan, error));
        }
    }
    return STATUS_OK;
}

const struct entry *scan_skim(struct scan *scan)
{
    struct entry *entry = &scan->entry;
    struct span rest = scan->entries;
    if (window_is_empty(scan->window) || !entry_read(&rest, entry) ||
        entry->position != scan->window.after + 1 || stream_is_own(entry->stream) ||
        entry->sealed.size > 0)
        return NULL;
    scan->entries = rest;
    scan->window.after++;
    return entry;
}

enum status scan_find(struct scan *scan, const struct entry **entry, struct error *error)
{
    do
        TRY(scan_next(scan, entry, error));
    while (*entry == NULL && !window_is_empty(scan->window));
    return STATUS_OK;
}

void scan_skip(struct scan *scan, uint64_t position)
{
    if (position <= scan->window.after)
        return;
    uint64_t next_position = scan->window.after + 1;
    scan->window.after = smaller(position, scan->window.to);
    scan->is_gathering = false;
    if (position >= scan->covered.to)
        scan->entries = (struct span){0};
    else if (scan->is_whole_record)
        skip_entries(scan, next_position);
}

void scan_rest(struct scan *scan)
{
    if (scan->gathered.size >= WORTH_CACHING_BYTES)
        stream_cache_put(log_stream_cache(scan->log), query_stream(scan->query)->term,
                         cached_entries(scan), buffer_span(&scan->gathered), scan->gathered_record);
    stream_cache_release(scan->prefix);
    buffer_free(&scan->gathered);
    buffer_free(&scan->stacked);
    buffer_free(&scan->room);
    free(scan->searches);
    postings_close(&scan->streams);
    postings_close(&scan->tags);
    postings_close(&scan->terms);
    db_iterator_close(&scan->records);
    db_value_release(&scan->record);
    *scan = (struct scan){.log = scan->log,
                          .query = scan->query,
                          .direction = scan->direction,
                          .window = scan->window,
                          .last_record = scan->last_record,
                          .is_repeated = scan->is_repeated};
}
