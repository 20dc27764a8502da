#include "store/privacy/erase.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "store/append/prepare.h"
#include "store/log/scan.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/privacy/holes.h"
#include "store/read/checkpoint.h"

static enum status count_sealed(struct store *store, Quipu__V1__Erasure *erasure,
                                struct error *error)
{
    struct term subject =
        term_of(log_term_key(store->log), TERM_SUBJECT, span_text(erasure->subject));
    struct postings postings = {.indexes = log_indexes(store->log), .kind = TERM_SUBJECT};
    struct subject_totals totals = {0};
    enum status status =
        postings_totals(&postings, subject, log_head(store->log).position, &totals, error);
    postings_close(&postings);
    erasure->events = totals.events;
    erasure->values = totals.values;
    return status;
}

static struct span part_naming(uint32_t slot, char *subject, struct arena *arena)
{
    Quipu__V1__Personal marks = QUIPU__V1__PERSONAL__INIT;
    marks.subject = subject;
    struct buffer bytes = {0};
    sealed_add_front(&bytes, slot, 0, message_encode(&marks, arena), (struct span){0});
    wire_add_varint(&bytes, 0);
    return arena_take(arena, &bytes);
}

/* Steps 1 and 2, with the writer entered. */
static enum status record_and_destroy(struct store *store, const struct caller *caller,
                                      Quipu__V1__Erasure *erasure, const Quipu__V1__Origin *origin,
                                      struct arena *arena, struct error *error)
{
    TRY(count_sealed(store, erasure, error));
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = ERASURE_TYPE;
    event.data = message_bytes(erasure_data(erasure, arena));
    Quipu__V1__NewEvent__MetadataEntry importer = QUIPU__V1__NEW_EVENT__METADATA_ENTRY__INIT;
    importer.key = "imported_by";
    importer.value = (char *)caller->name;
    event.metadata = &(Quipu__V1__NewEvent__MetadataEntry *){&importer};
    event.n_metadata = origin != NULL && caller != &CALLER_TRUSTED;
    struct append append;
    TRY(prepare_own(store, ERASURES_STREAM, event, origin, arena, &append, error));
    append.key = (struct span){0}; /* an erasure is repeatable, and no key may hold it off */

    /* A subject with no key gets one first, so that there is a slot to bar them with. */
    struct slot key;
    struct span subject = span_text(erasure->subject);
    enum status status = keys_obtain(store->keys, subject, &key, error);
    uint32_t slot = key.number;
    secret_wipe(&key, sizeof key);
    TRY(status);

    append.streams->drafts->sealed = part_naming(slot, erasure->subject, arena);
    TRY(writer_write_own(store->writer, &append, arena, error));
    if (keys_destroy(store->keys, slot, subject, error) || keys_sync(store->keys, error))
        return writer_fail(store->writer, error);
    store->erasures_since_start++;
    return STATUS_OK;
}

static enum status erase(struct store *store, const struct caller *caller,
                         Quipu__V1__Erasure *erasure, const Quipu__V1__Origin *origin,
                         struct arena *arena, struct error *error)
{
    TRY(writer_enter(store->writer, error));
    enum status status = record_and_destroy(store, caller, erasure, origin, arena, error);
    writer_leave(store->writer);
    keys_await_loans(store->keys);
    return status;
}

static enum status erase_once(struct store *store, const Quipu__V1__EraseRequest *request,
                              const struct caller *caller, struct arena *arena,
                              Quipu__V1__EraseResponse *response, struct error *error)
{
    struct span subject = span_text(request->subject);
    TRY(erasure_find(store, subject, arena, &response->erasure, error));
    response->already_erased = response->erasure != NULL;
    if (!request->dry_run)
        TRY(vault_erase(store, subject, error));
    if (response->already_erased)
        return STATUS_OK;

    response->erasure = message_new(&quipu__v1__erasure__descriptor, arena);
    response->erasure->subject = request->subject;
    if (request->dry_run)
        return count_sealed(store, response->erasure, error);
    bool is_imported = request->origin != NULL && request->origin->caller[0] != '\0';
    response->erasure->caller = is_imported ? request->origin->caller : (char *)caller->name;
    TRY(erase(store, caller, response->erasure, request->origin, arena, error));
    return erasure_find(store, subject, arena, &response->erasure, error);
}

enum status erase_subject(struct store *store, const Quipu__V1__EraseRequest *request,
                          const struct caller *caller, struct arena *arena,
                          Quipu__V1__EraseResponse *response, struct error *error)
{
    if (text_check_subject(span_text(request->subject), error) != STATUS_OK)
        return error_within(error, "subject");
    if (request->origin != NULL && caller_check(caller, RIGHT_ADMIN, error) != STATUS_OK)
        return error_within(error, "origin");
    pthread_mutex_lock(&store->erase_lock);
    enum status status = erase_once(store, request, caller, arena, response, error);
    pthread_mutex_unlock(&store->erase_lock);
    TRY(status);

    response->store_id = store_id_text(store, arena);
    if (response->erasure == NULL || response->erasure->position == 0)
        return STATUS_OK;
    struct head head = log_head(store->log);
    response->checkpoint = arena_allocate(arena, CHECKPOINT_TEXT_BYTES);
    return checkpoint_at(store->log, response->erasure->position, &head, response->checkpoint,
                         error);
}

/* `recorded` has a flag for each slot that the log knows. */
static enum status destroy_recorded(struct store *store, struct arena *arena, bool *recorded,
                                    struct error *error)
{
    struct head head = log_head(store->log);
    struct query query = erasures_query(store, arena);
    struct scan scan = {.log = store->log, .query = &query, .window.to = head.position};
    enum status status;
    uint64_t last = 0;
    for (const struct entry *entry; !(status = scan_find(&scan, &entry, error)) && entry != NULL;) {
        struct span sealed = entry->sealed;
        struct sealed_part part;
        status = sealed_next(&sealed, &part) && part.slot <= head.key_slots
                     ? keys_destroy(store->keys, part.slot, part.subject, error)
                     : record_damaged(entry->position, error);
        if (status != STATUS_OK)
            break;
        last = part.slot;
        recorded[last] = true;
    }
    scan_rest(&scan);
    return status == STATUS_OK && last > 0 ? keys_rewrite(store->keys, last, error) : status;
}

/* A tombstone without an event comes of an older log under a newer key file. */
static enum status record_destroyed(struct store *store, uint64_t slot, struct arena *arena,
                                    struct error *error)
{
    struct slot tombstone;
    TRY(keys_check(store->keys, slot, &tombstone, error));
    arena_reset(arena);
    Quipu__V1__Erasure erasure = QUIPU__V1__ERASURE__INIT;
    erasure.subject = arena_text(arena, slot_subject(&tombstone));
    erasure.caller = RECOVERY_CALLER;
    return erase(store, &CALLER_TRUSTED, &erasure, NULL, arena, error);
}

enum status erase_reconcile(struct store *store, struct error *error)
{
    struct arena arena = {0};
    uint64_t known_slots = log_head(store->log).key_slots;
    bool *recorded = memory_new(known_slots + 1, sizeof *recorded);
    enum status status = destroy_recorded(store, &arena, recorded, error);
    if (status == STATUS_OK)
        status = keys_recover(store->keys, known_slots, error);
    uint64_t slots = keys_count(store->keys).slots;
    for (uint64_t slot = 1; slot <= slots && status == STATUS_OK; slot++)
        if (!(slot <= known_slots && recorded[slot]) && keys_is_erased(store->keys, slot))
            status = record_destroyed(store, slot, &arena, error);
    free(recorded);
    arena_free(&arena);
    return status;
}
