#include "crypto/subject_table.h"

#include "base/memory.h"
#include "crypto/random.h"

enum {
    FIRST_CAPACITY = 1024
};

struct subject_entry {
    uint32_t hash;
    uint32_t slot; /* 0 if the entry is free */
};

void subject_table_start(struct subject_table *table)
{
    *table =
        (struct subject_table){.entries = memory_new_table(FIRST_CAPACITY * sizeof *table->entries),
                               .capacity = FIRST_CAPACITY};
    random_fill(table->key, sizeof table->key);
}

void subject_table_free(struct subject_table *table)
{
    memory_free_table(table->entries, table->capacity * sizeof *table->entries);
}

static struct subject_entry *entry_at(const struct subject_table *table, size_t at)
{
    return &table->entries[at & (table->capacity - 1)];
}

static void insert(struct subject_table *table, struct subject_entry entry)
{
    size_t at = entry.hash;
    while (entry_at(table, at)->slot != 0)
        at++;
    *entry_at(table, at) = entry;
}

static void grow(struct subject_table *table)
{
    struct subject_table old = *table;
    table->capacity *= 2;
    table->entries = memory_new_table(table->capacity * sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].slot != 0)
            insert(table, old.entries[i]);
    subject_table_free(&old);
}

void subject_table_add(struct subject_table *table, struct span subject, uint32_t slot)
{
    if (2 * ++table->count > table->capacity)
        grow(table);
    insert(table, (struct subject_entry){subject_table_probe(table, subject).hash, slot});
}

struct subject_probe subject_table_probe(const struct subject_table *table, struct span subject)
{
    uint8_t hash[SHORT_HASH_BYTES];
    hash_short(hash, table->key, subject);
    struct subject_probe probe;
    memcpy(&probe.hash, hash, sizeof probe.hash);
    probe.at = probe.hash;
    __builtin_prefetch(entry_at(table, probe.at));
    return probe;
}

uint32_t subject_table_next(const struct subject_table *table, struct subject_probe *probe)
{
    for (;;) {
        const struct subject_entry *entry = entry_at(table, probe->at++);
        if (entry->slot == 0 || entry->hash == probe->hash)
            return entry->slot;
    }
}
