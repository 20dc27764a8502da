/* What a store is made of. Only for the folders of store/. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/own_streams.h"
#include "base/schema/schema.h"
#include "store/backup/vault.h"
#include "store/log/writer.h"
#include "store/store.h"

/* In the data folder: what a start deletes, and what shows that a command was cut off. */
#define SCRATCH_FOLDER "scratch"
#define RESTORE_MARK "restoring"
#define REPAIR_MARK "repaired"

struct store {
    char *folder;
    int folder_lock;
    struct log *log;
    struct keys *keys;
    struct space *space;
    struct writer *writer;
    struct roster *roster;

    pthread_mutex_t erase_lock;
    struct vault vault;
    _Atomic uint64_t erasures_since_start;

    /* These change only while the writer is entered. */
    pthread_mutex_t schema_lock;
    struct schema *schema;
    _Atomic uint64_t schema_revision;
    _Atomic uint64_t upcaster_replaced_at; /* the position of the last such change, or 0 */

    pthread_mutex_t snapshots_lock;      /* for changes to them */
    _Atomic uint64_t quick_loads[16384]; /* see snapshots/quick.h */
};

/* A reference to the present schema. `revision` may be NULL. */
struct schema *store_schema(struct store *store, uint64_t *revision);

/* Takes the reference. */
void store_set_schema(struct store *store, struct schema *schema, uint64_t revision);

char *store_id_text(const struct store *store, struct arena *arena);
