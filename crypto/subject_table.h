/* Finds the slots that may be a subject's. It holds 32 bits of each subject's hash and not the
 * subject, so the caller checks the slot. One thread at a time. */
#pragma once

#include "crypto/hash.h"

struct subject_table {
    uint8_t key[SHORT_HASH_KEY_BYTES];
    struct subject_entry *entries;
    size_t capacity;
    size_t count;
};

void subject_table_start(struct subject_table *table);
void subject_table_free(struct subject_table *table);
void subject_table_add(struct subject_table *table, struct span subject, uint32_t slot);

struct subject_probe {
    uint32_t hash;
    size_t at;
};

struct subject_probe subject_table_probe(const struct subject_table *table, struct span subject);

/* The next slot that may be the subject's, or 0. */
uint32_t subject_table_next(const struct subject_table *table, struct subject_probe *probe);
