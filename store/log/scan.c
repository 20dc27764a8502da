#include "store/log/scan.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    PAUSE_BYTES = 4 * 1024 * 1024
};

/* A longer walk through the log would push everything else out of the cache. */
enum {
    CACHED_WALK_POSITIONS = 16384
};

/* A record's rank grows in the scan's direction, so that one search serves both. */
static const uint64_t NO_RANK = UINT64_MAX;

/* Also turns a rank back into its record. */
static uint64_t rank_of(const struct scan *scan, uint64_t record)
{
    return scan->direction == DB_FORWARDS ? record : NO_RANK - record;
}

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

/* A search for the first record, at or after a rank, that has the terms of an item. */
struct search {
    struct scan *scan;
    struct span copied;
    struct error *error;
};

/* Moves `*known`, which is 0 at first, to the term's first record at or after `rank`. */
static enum status advance_term(struct search *search, const struct query_term *term,
                                uint64_t *known, uint64_t rank)
{
    struct scan *scan = search->scan;
    if (*known >= rank)
        return STATUS_OK;
    bool is_stream = term->kind == TERM_STREAM;
    struct posting posting;
    TRY(postings_seek(is_stream ? &scan->streams : &scan->terms, term->term, rank_of(scan, rank),
                      scan->direction, &posting, search->error));
    *known = posting.record == 0 ? NO_RANK : rank_of(scan, posting.record);
    if (is_stream)
        search->copied = posting.copied;
    return STATUS_OK;
}

/* Each term in turn leaps to where the others have got, until they agree. */
static enum status advance_item(struct search *search, const struct query_item *item,
                                uint64_t *known, uint64_t *rank)
{
    for (uint64_t start = 0; *rank != start && *rank != NO_RANK;) {
        start = *rank;
        for (size_t i = 0; i < item->all_count && *rank != NO_RANK; i++) {
            TRY(advance_term(search, &item->terms[i], &known[i], *rank));
            *rank = known[i];
        }
        if (item->any_count == 0 || *rank == NO_RANK)
            continue;
        uint64_t nearest = NO_RANK;
        for (size_t i = item->all_count; i < item->all_count + item->any_count; i++) {
            TRY(advance_term(search, &item->terms[i], &known[i], *rank));
            nearest = smaller(nearest, known[i]);
        }
        *rank = nearest;
    }
    return STATUS_OK;
}

static size_t term_count(const struct query_item *item)
{
    return item->all_count + item->any_count;
}

static enum status start_search(struct scan *scan, uint64_t *rank, struct error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < scan->query->item_count; i++)
        count += term_count(&scan->query->items[i]);
    scan->ranks = memory_new(count, sizeof *scan->ranks);
    scan->streams = (struct postings){.db = log_db(scan->log), .family = FAMILY_STREAMS};
    scan->terms = (struct postings){.db = log_db(scan->log), .family = FAMILY_TERMS};
    if (scan->direction == DB_FORWARDS)
        return STATUS_OK;
    /* The window may end inside a record, whose postings are under a later position. */
    struct head holder;
    TRY(log_head_at(scan->log, scan->window.to, &holder, error));
    *rank = rank_of(scan, holder.position);
    return STATUS_OK;
}

/* Finds the next record that may hold a match, or 0. */
static enum status find_record(struct search *search, uint64_t *record)
{
    struct scan *scan = search->scan;
    uint64_t from =
        rank_of(scan, scan->direction == DB_FORWARDS ? scan->window.after + 1 : scan->window.to);
    if (scan->ranks == NULL)
        TRY(start_search(scan, &from, search->error));

    uint64_t nearest = NO_RANK;
    uint64_t *known = scan->ranks;
    for (size_t i = 0; i < scan->query->item_count; i++) {
        uint64_t rank = from;
        TRY(advance_item(search, &scan->query->items[i], known, &rank));
        nearest = smaller(nearest, rank);
        known += term_count(&scan->query->items[i]);
    }
    *record = nearest == NO_RANK ? 0 : rank_of(scan, nearest);
    return STATUS_OK;
}

static void take_record(struct scan *scan, const struct record *record)
{
    scan->entries = record->entries;
    scan->covered = (struct window){record->first_position - 1, record->head.position};
}

static enum status load_from_index(struct scan *scan, struct error *error)
{
    struct search search = {.scan = scan, .error = error};
    uint64_t last_position;
    TRY(find_record(&search, &last_position));
    if (last_position <= scan->window.after) {
        scan->covered = scan->window;
    } else if (search.copied.size > 0 && query_stream(scan->query) != NULL) {
        scan->entries = search.copied;
        scan->covered = (struct window){last_position - 1, last_position};
    } else {
        struct record record;
        TRY(log_get(scan->log, last_position, &scan->record, &record, error));
        take_record(scan, &record);
    }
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
    TRY(query_needs_whole_log(scan->query) ? load_from_log(scan, error)
                                           : load_from_index(scan, error));
    scan->loaded_bytes += scan->entries.size;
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

enum status scan_next(struct scan *scan, const struct entry **result, struct error *error)
{
    *result = NULL;
    while (!window_is_empty(scan->window)) {
        if (has_entry(scan)) {
            struct entry *entry = &scan->entry;
            if (!entry_read(&scan->entries, entry))
                return record_damaged(scan->covered.to, error);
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
        } else if (scan->loaded_bytes >= PAUSE_BYTES) {
            scan->loaded_bytes = 0;
            break;
        } else {
            TRY(load(scan, error));
        }
    }
    return STATUS_OK;
}

enum status scan_find(struct scan *scan, const struct entry **entry, struct error *error)
{
    do
        TRY(scan_next(scan, entry, error));
    while (*entry == NULL && !window_is_empty(scan->window));
    return STATUS_OK;
}

void scan_rest(struct scan *scan)
{
    buffer_free(&scan->stacked);
    free(scan->ranks);
    postings_close(&scan->streams);
    postings_close(&scan->terms);
    db_iterator_close(&scan->records);
    db_value_release(&scan->record);
    *scan = (struct scan){.log = scan->log,
                          .query = scan->query,
                          .direction = scan->direction,
                          .window = scan->window};
}
