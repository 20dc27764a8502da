/* Compares the index keys that the log calls for with those that are stored, in fixed memory and
 * with no look-ups. For each index and stretch of positions it keeps a count and a sum of keyed
 * hashes. The one side adds to them and the other takes away, so all must come to zero. The key is
 * random, so nobody can make two differences cancel. One thread at a time. */
#pragma once

#include "store/log/db.h"

struct balance;

struct balance *balance_new(uint64_t head);
void balance_free(struct balance *balance);

enum balance_side {
    BALANCE_EXPECTED,
    BALANCE_FOUND
};

void balance_enter(struct balance *balance, enum balance_side side, enum family family,
                   struct span key, struct span value);

uint64_t balance_count(const struct balance *balance, enum balance_side side);

struct imbalance {
    enum family family;
    uint64_t first_position; /* 0 for keys that belong to no position */
    uint64_t last_position;
    int64_t missing; /* keys, less the extra ones */
};

/* Gives each stretch that differs in turn. False after the last. */
bool balance_next_difference(struct balance *balance, struct imbalance *imbalance);
