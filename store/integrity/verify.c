/* A check goes through the key file, the log, and each of the other families. Like any feed it
 * holds nothing of the database between slices, so it passes over what was appended since it began.
 */
#include "base/message.h"
#include "store/integrity/balance.h"
#include "store/integrity/integrity.h"
#include "store/integrity/walk.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/privacy/unseal.h"
#include "store/read/checkpoint.h"

enum {
    SLICE_MS = 20, /* an erasure may have to wait for one */
    PROGRESS_MS = 100,
    KEYS_PER_STEP = 64,
    LISTED_PROBLEMS = 100
};

struct verifying {
    struct feed feed;
    struct store *store;
    const Quipu__V1__VerifyRequest *request;
    struct arena *arena;

    struct head head;
    uint64_t slots;
    uint64_t stored; /* keys with terms beyond this position were not yet in RocksDB at the start */
    struct balance *balance; /* NULL before the first slice */
    struct indexer *indexer;
    bool is_unbalanced; /* one side could not be read in full, so their difference says nothing */

    uint64_t checked_slots;
    struct walk walk;
    struct buffer room; /* for a record's entries */
    enum family family;
    struct buffer next_key; /* in that family */

    /* For one slice. */
    struct unsealer *unsealer;
    struct db_iterator keys;
    struct postings streams;
    struct arena scratch;

    Quipu__V1__Problem *problems[LISTED_PROBLEMS];
    size_t problem_count;
    size_t sent_problems;
    Quipu__V1__VerifyResult result;
};

static void note(struct verifying *verifying, const char *part, uint64_t first, uint64_t last,
                 const struct error *error)
{
    if (verifying->problem_count++ >= LISTED_PROBLEMS)
        return;
    Quipu__V1__Problem *problem = message_new(&quipu__v1__problem__descriptor, verifying->arena);
    problem->part = (char *)part;
    problem->first_position = first;
    problem->last_position = last;
    problem->message = arena_text(verifying->arena, span_text(error->message));
    verifying->problems[verifying->problem_count - 1] = problem;
}

/* The key file */

static enum status check_slot(struct verifying *verifying, uint64_t number, struct error *error)
{
    struct store *store = verifying->store;
    struct slot slot;
    TRY(keys_check(store->keys, number, &slot, error));
    verifying->result.keys += slot.state != SLOT_VOID;
    if (slot.state != SLOT_ERASED)
        return STATUS_OK;

    Quipu__V1__Erasure *erasure;
    arena_reset(&verifying->scratch);
    /* An erasure under way has its tombstone before its event is shown. */
    pthread_mutex_lock(&store->erase_lock);
    enum status status =
        erasure_find(store, slot_subject(&slot), &verifying->scratch, &erasure, error);
    pthread_mutex_unlock(&store->erase_lock);
    if (status != STATUS_OK || erasure != NULL)
        return status;
    return error_set(error, STATUS_DAMAGED,
                     "no erasure is found for the tombstone in slot %" PRIu64, number);
}

/* The log */

static enum status check_sealed(struct verifying *verifying, const struct entry *entry,
                                struct error *error)
{
    struct keys *keys = verifying->store->keys;
    if (!stream_is_own(entry->stream)) {
        const struct opened *opened;
        if (verifying->unsealer == NULL)
            verifying->unsealer = unsealer_new(verifying->store->log, keys, (struct audience){0});
        return unsealer_open(verifying->unsealer, entry, &opened, error);
    }
    struct span sealed = entry->sealed;
    struct sealed_part part;
    if (!span_is(entry->stream, ERASURES_STREAM) ||
        (sealed_next(&sealed, &part) && keys_is_erased(keys, part.slot)))
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED, "the erasure at position %" PRIu64 " has no tombstone",
                     entry->position);
}

static void expect_key(void *balance, enum family family, struct span key, struct span value)
{
    balance_enter(balance, BALANCE_EXPECTED, family, key, value);
}

static void check_record(struct verifying *verifying)
{
    struct walk *walk = &verifying->walk;
    uint64_t first = walk->head.position + 1;
    struct record record;
    struct error error;
    enum status status = walk_next(walk, &record, &error);
    if (status == STATUS_OK && walk->has_ended) {
        walk->head.position = verifying->head.position;
        status =
            error_set(&error, STATUS_DAMAGED, "positions %" PRIu64 " to %" PRIu64 " are missing",
                      first, walk->head.position);
    }
    if (status != STATUS_OK) {
        verifying->is_unbalanced = true;
        note(verifying, "log", first, walk->head.position, &error);
        return;
    }
    if (!verifying->is_unbalanced && indexer_apply(verifying->indexer, &record, NULL, &error)) {
        verifying->is_unbalanced = true;
        note(verifying, "terms", first, walk->head.position, &error);
    }
    if (record.head.key_slots == 0)
        return;
    struct span entries = record_entries(&record, &verifying->room);
    for (struct entry entry; entry_read(&entries, &entry);)
        if (entry.sealed.size > 0 && check_sealed(verifying, &entry, &error) != STATUS_OK)
            note(verifying, "keys", entry.position, entry.position, &error);
}

/* The other families */

static void find_recent_key(void *context, enum family family, struct span key, struct span value)
{
    struct verifying *verifying = context;
    if (index_position(family, key, value) <= verifying->head.position)
        balance_enter(verifying->balance, BALANCE_FOUND, family, key, value);
}

/* A record's index keys may be written with it, a moment before the head moves. */
static enum status is_from_later_append(struct verifying *verifying, bool *is_later,
                                        struct error *error)
{
    struct log *log = verifying->store->log;
    struct span key = verifying->keys.key;
    struct posting first = {.record =
                                index_position(verifying->family, key, verifying->keys.value)};
    if (verifying->family == FAMILY_NAMES)
        TRY(postings_seek(&verifying->streams, term_of(log_term_key(log), TERM_STREAM, key), 0,
                          DB_FORWARDS, &first, error));
    *is_later = first.record >
                (verifying->family == FAMILY_NAMES ? verifying->head.position : verifying->stored);
    if (!*is_later || first.record <= log_head(log).position)
        return STATUS_OK;

    uint8_t bytes[8];
    struct db_iterator records = {0};
    db_iterator_open(&records, log_db(log), FAMILY_LOG, DB_IN_BULK);
    enum status status = db_seek(&records, record_key(bytes, first.record), DB_FORWARDS, error);
    *is_later = records.valid;
    db_iterator_close(&records);
    return status;
}

/* Groups and snapshots are only read, which has RocksDB test its checksums. */
static enum status check_keys(struct verifying *verifying, struct error *error)
{
    struct db_iterator *at = &verifying->keys;
    if (at->rocks == NULL) {
        db_iterator_open(at, log_db(verifying->store->log), verifying->family, DB_IN_BULK);
        TRY(db_seek(at, buffer_span(&verifying->next_key), DB_FORWARDS, error));
    }
    for (int i = 0; i < KEYS_PER_STEP && at->valid; i++) {
        bool is_passed =
            verifying->family > FAMILY_NAMES || verifying->is_unbalanced || index_is_mark(at->key);
        if (!is_passed)
            TRY(is_from_later_append(verifying, &is_passed, error));
        if (!is_passed)
            balance_enter(verifying->balance, BALANCE_FOUND, verifying->family, at->key, at->value);
        TRY(db_step(at, DB_FORWARDS, error));
    }
    return STATUS_OK;
}

static void note_imbalances(struct verifying *verifying)
{
    for (struct imbalance found; balance_next_difference(verifying->balance, &found);) {
        struct error error;
        if (found.missing == 0)
            error_describe(&error, STATUS_DAMAGED, "the index differs from the log");
        else
            error_describe(&error, STATUS_DAMAGED, "the index has too %s entries, by %" PRId64,
                           found.missing > 0 ? "few" : "many", imaxabs(found.missing));
        note(verifying, db_family_name(found.family), found.first_position, found.last_position,
             &error);
    }
}

static void check_family(struct verifying *verifying)
{
    struct error error;
    bool has_failed = check_keys(verifying, &error) != STATUS_OK;
    verifying->next_key.size = 0;
    if (has_failed) {
        verifying->is_unbalanced = true;
        note(verifying, db_family_name(verifying->family), 0, 0, &error);
    } else if (verifying->keys.valid) {
        buffer_add(&verifying->next_key, verifying->keys.key);
        return;
    }
    db_iterator_close(&verifying->keys);
    if (verifying->family++ == FAMILY_NAMES && !verifying->is_unbalanced)
        note_imbalances(verifying);
}

/* The feed */

static void step(struct verifying *verifying)
{
    struct error error;
    if (verifying->checked_slots < verifying->slots) {
        if (check_slot(verifying, ++verifying->checked_slots, &error) != STATUS_OK)
            note(verifying, "keys", 0, 0, &error);
    } else if (verifying->walk.head.position < verifying->head.position) {
        check_record(verifying);
    } else {
        check_family(verifying);
    }
}

static void work(struct verifying *verifying)
{
    for (int64_t end_ms = monotonic_ms() + SLICE_MS;
         verifying->family < FAMILY_COUNT && monotonic_ms() < end_ms;)
        step(verifying);
    if (verifying->unsealer != NULL)
        unsealer_free(verifying->unsealer);
    verifying->unsealer = NULL;
    indexer_written(verifying->indexer);
    walk_rest(&verifying->walk);
    db_iterator_close(&verifying->keys);
    postings_close(&verifying->streams);
}

/* The checkpoint is compared with a stored hash here, and the walk then proves that hash. */
static enum status begin(struct verifying *verifying, struct error *error)
{
    struct log *log = verifying->store->log;
    verifying->head = log_head(log);
    uint64_t position;
    if (verifying->request->checkpoint[0] != '\0' &&
        checkpoint_resolve(log, verifying->request->checkpoint, &verifying->head, &position, error))
        return error_within(error, "checkpoint");
    db_empty_cache(log_db(log));
    verifying->slots = keys_count(verifying->store->keys).slots;
    verifying->walk = (struct walk){.db = log_db(log), .head = *log_origin(log)};
    verifying->family = FAMILY_STREAMS;
    verifying->streams = (struct postings){.indexes = log_indexes(log), .kind = TERM_STREAM};
    verifying->balance = balance_new(verifying->head.position);
    verifying->stored = smaller(recent_visit(log_indexes(log).recent, find_recent_key, verifying),
                                verifying->head.position);
    verifying->indexer =
        indexer_new(log_indexes(log), log_term_key(log), expect_key, verifying->balance);
    return STATUS_OK;
}

static uint32_t share(uint32_t whole, uint64_t done, uint64_t total)
{
    return done >= total ? whole : (uint32_t)(whole * done / total);
}

static uint32_t estimate_permille(const struct verifying *verifying)
{
    const struct balance *balance = verifying->balance;
    if (verifying->family == FAMILY_COUNT)
        return 1000;
    if (verifying->walk.head.position < verifying->head.position)
        return share(600, verifying->checked_slots + verifying->walk.head.position,
                     verifying->slots + verifying->head.position);
    return 600 + share(390, balance_count(balance, BALANCE_FOUND),
                       balance_count(balance, BALANCE_EXPECTED));
}

static enum status next(struct feed *feed, struct buffer *output, struct error *error)
{
    struct verifying *verifying = (struct verifying *)feed;
    if (verifying->family == FAMILY_COUNT)
        return error_set(error, STATUS_DAMAGED,
                         "the store is damaged, in %zu place%s: stop the server, and see what "
                         "\"quipud repair\" can save, or use \"quipud restore\"",
                         verifying->problem_count, verifying->problem_count == 1 ? "" : "s");
    if (verifying->balance == NULL)
        TRY(begin(verifying, error));
    work(verifying);
    bool is_done = verifying->family == FAMILY_COUNT;
    if (!is_done && monotonic_ms() < feed->due_ms)
        return STATUS_OK;
    feed->due_ms = monotonic_ms() + PROGRESS_MS;

    Quipu__V1__VerifyResponse response = QUIPU__V1__VERIFY_RESPONSE__INIT;
    response.head = verifying->head.position;
    response.position = smaller(verifying->walk.head.position, response.head);
    response.permille = estimate_permille(verifying);
    response.problems = verifying->problems + verifying->sent_problems;
    response.n_problems =
        smaller(verifying->problem_count, LISTED_PROBLEMS) - verifying->sent_problems;
    verifying->sent_problems += response.n_problems;
    if (is_done && verifying->problem_count == 0) {
        verifying->result.checkpoint = arena_allocate(verifying->arena, CHECKPOINT_TEXT_BYTES);
        checkpoint_format(response.head, &verifying->walk.head, verifying->result.checkpoint);
        verifying->result.index_entries = balance_count(verifying->balance, BALANCE_FOUND);
        response.result = &verifying->result;
        feed->state = FEED_ENDED;
    }
    message_pack(&response, output);
    return STATUS_OK;
}

static void end(struct feed *feed)
{
    struct verifying *verifying = (struct verifying *)feed;
    if (verifying->indexer != NULL)
        indexer_free(verifying->indexer);
    balance_free(verifying->balance);
    buffer_free(&verifying->room);
    buffer_free(&verifying->next_key);
    arena_free(&verifying->scratch);
}

struct feed *verify_feed(struct store *store, const Quipu__V1__VerifyRequest *request,
                         struct arena *arena)
{
    struct verifying *verifying = arena_allocate(arena, sizeof *verifying);
    *verifying = (struct verifying){.feed = {.next = next, .close = end},
                                    .store = store,
                                    .request = request,
                                    .arena = arena,
                                    .result = QUIPU__V1__VERIFY_RESULT__INIT};
    return &verifying->feed;
}
