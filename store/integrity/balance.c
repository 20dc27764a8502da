#include "store/integrity/balance.h"

#include <stdlib.h>

#include "base/memory.h"
#include "crypto/random.h"
#include "store/log/index.h"

enum {
    INDEX_COUNT = FAMILY_NAMES - FAMILY_STREAMS + 1,
    STRETCHES = 65536 /* the first is for keys with no position */
};

struct account {
    int64_t count;
    uint64_t sum;
};

struct balance {
    uint8_t key[SHORT_HASH_KEY_BYTES];
    uint64_t head;
    uint64_t width; /* of a stretch */
    uint64_t counts[2];
    size_t reported;
    struct account accounts[INDEX_COUNT * STRETCHES];
};

struct balance *balance_new(uint64_t head)
{
    struct balance *balance = memory_new(1, sizeof *balance);
    random_fill(balance->key, sizeof balance->key);
    balance->head = head;
    balance->width = head / (STRETCHES - 1) + 1;
    return balance;
}

void balance_free(struct balance *balance)
{
    free(balance);
}

void balance_enter(struct balance *balance, enum balance_side side, enum family family,
                   struct span key, struct span value)
{
    uint8_t of_key[SHORT_HASH_BYTES];
    uint8_t of_both[SHORT_HASH_BYTES];
    hash_short(of_key, balance->key, key);
    hash_short(of_both, of_key, value);
    uint64_t hash = big_endian_get(of_both);

    uint64_t position = index_position(family, key, value);
    size_t stretch =
        position == 0 || position > balance->head ? 0 : (position - 1) / balance->width + 1;
    struct account *account = &balance->accounts[(family - FAMILY_STREAMS) * STRETCHES + stretch];
    account->count += side == BALANCE_EXPECTED ? 1 : -1;
    account->sum += side == BALANCE_EXPECTED ? hash : -hash;
    balance->counts[side]++;
}

uint64_t balance_count(const struct balance *balance, enum balance_side side)
{
    return balance->counts[side];
}

bool balance_next_difference(struct balance *balance, struct imbalance *imbalance)
{
    while (balance->reported < COUNT_OF(balance->accounts)) {
        size_t at = balance->reported++;
        size_t stretch = at % STRETCHES;
        if (balance->accounts[at].count == 0 && balance->accounts[at].sum == 0)
            continue;
        *imbalance = (struct imbalance){
            .family = (enum family)(FAMILY_STREAMS + at / STRETCHES),
            .first_position = stretch == 0 ? 0 : (stretch - 1) * balance->width + 1,
            .last_position = smaller(stretch * balance->width, balance->head),
            .missing = balance->accounts[at].count};
        return true;
    }
    return false;
}
