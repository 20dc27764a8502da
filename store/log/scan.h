/* Finds the stored entries that match a query within a window of positions. The indexes name the
 * records that may hold a match, and each entry of those is then compared with the query. One
 * thread at a time; it may block. */
#pragma once

#include "store/log/log.h"

/* The positions after `after`, up to and including `to`. */
struct window {
    uint64_t after;
    uint64_t to;
};

static inline bool window_is_empty(struct window window)
{
    return window.after >= window.to;
}

/* A scan pauses after this much work, which takes a few milliseconds. */
enum {
    SCAN_PAUSE_WORK = 200000
};

/* Set the first four or five fields and zero the rest. The window may not reach beyond the head; it
 * shrinks as the scan goes, and is all the state that matters. It may be changed after
 * `scan_rest`. */
struct scan {
    struct log *log;
    const struct query *query;
    enum db_direction direction;
    struct window window;

    uint64_t last_record; /* if it is known: no later record in the window holds a match */
    bool is_repeated;     /* other scans will soon go through the same records */

    struct entry entry;
    struct span entries;   /* the rest of the record at hand */
    struct buffer stacked; /* the same, going backwards */
    bool is_whole_record;  /* and not one stream's or tag's entries of it */
    struct window covered; /* what the scan has dealt with once that record is done */
    size_t work;           /* since the last pause */
    struct item_search *searches;
    struct postings streams;
    struct postings tags;
    struct postings terms;
    const struct query_term *sought; /* in the last look-up */
    struct posting found;
    struct db_iterator records;
    struct db_value record;
    struct buffer room; /* for its entries */

    /* For a scan from the start of a stream: what the cache had, and what is to be added. */
    bool is_one_off; /* the cache does not want it, so RocksDB's has no use for it either */
    bool is_gathering;
    const struct stream_prefix *prefix;
    struct buffer gathered;
    uint64_t gathered_record;
};

/* Sets `*entry` to the next match, which lasts until the next call. Sets it to NULL when the window
 * is empty, and also after every few milliseconds of work, so that the caller can let others work.
 */
MUST_USE enum status scan_next(struct scan *scan, const struct entry **entry, struct error *error);

/* A quicker step for a scan that goes forwards through the whole log. Gives the next entry if that
 * is at hand, a user's and not sealed. Otherwise it gives NULL and leaves the step to `scan_next`.
 */
const struct entry *scan_skim(struct scan *scan);

/* As `scan_next`, but NULL means that there is no further match. */
MUST_USE enum status scan_find(struct scan *scan, const struct entry **entry, struct error *error);

/* Moves a scan that goes forwards past `position`, unless it is there already. */
void scan_skip(struct scan *scan, uint64_t position);

/* Releases all that the scan holds. It can go on later from its window. */
void scan_rest(struct scan *scan);
