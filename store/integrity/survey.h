/* Finds out how much of a stopped store can be kept, and changes nothing. It blocks. */
#pragma once

#include <stdio.h>

#include "store/log/db.h"
#include "store/log/journal.h"

/* Set the first two, and zero the rest. */
struct survey {
    const char *folder;
    FILE *output;

    struct db *log;
    struct journal *journal;
    struct db_value identity;
    struct head origin;
    struct head in_tables; /* the end of the last whole append before any damage there */
    struct head whole;     /* the same with the journal */
    uint64_t end;          /* how far the log is known to have gone */
    bool lacks_changes;    /* to groups or snapshots, which were answered */
    bool is_unreadable[FAMILY_COUNT];
};

/* Tells the operator of all that it finds damaged. End it even after a failure. */
MUST_USE enum status survey_take(struct survey *survey, struct error *error);
void survey_end(struct survey *survey);

bool survey_finds_loss(const struct survey *survey);

/* The families that the log cannot rebuild. */
static const enum family KEPT_FAMILIES[] = {FAMILY_GROUPS, FAMILY_SNAPSHOTS};

typedef enum status pair_fn(void *context, enum family family, struct span key, struct span value,
                            struct error *error);

/* Reads all of one of those, and calls `visit` with each key unless that is NULL. */
MUST_USE enum status survey_read(const struct survey *survey, enum family family, pair_fn *visit,
                                 void *context, struct error *error);
