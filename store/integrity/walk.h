/* Follows the hash chain through the `log` family, and goes on beyond damage. One thread at a time;
 * it blocks. */
#pragma once

#include "store/log/db.h"
#include "store/log/record.h"

/* Set the first two, and zero the rest. */
struct walk {
    struct db *db;
    struct head head; /* as far as it has got */

    bool has_lost_chain; /* so the next record's hash cannot be checked */
    bool has_ended;
    bool is_on_head;
    struct db_iterator iterator;
};

/* Moves over the next record, which lasts until the next call, or else sets `has_ended`. Fails with
 * STATUS_DAMAGED after moving over positions that are missing, unreadable or altered. */
MUST_USE enum status walk_next(struct walk *walk, struct record *record, struct error *error);

/* Releases what it holds. It can go on later. */
void walk_rest(struct walk *walk);
