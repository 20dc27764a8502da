/* Applies a schema change. It is checked against the log while appends go on. Only for the last few
 * events are they held back, so that none slips in between the check and the change. */
#include "base/failure.h"
#include "base/message.h"
#include "store/append/prepare.h"
#include "store/parts.h"
#include "store/schema/proof.h"
#include "store/schema/registry.h"

enum {
    SLICE_MS = 20,
    PROGRESS_MS = 200
};

/* With more events than this left to check, appends are not held back yet. But a check that is
 * slower than they are would never catch up, so the allowance grows with each try. */
enum {
    TAIL_EVENTS = 4096
};

struct applying {
    struct feed feed;
    struct store *store;
    const Quipu__V1__ApplyRequest *request;
    const struct caller *caller;
    struct arena *arena;

    struct schema_change change; /* empty until it has started */
    uint64_t revision;           /* that the change was worked out from */
    struct proof proof;
    uint64_t goal; /* the head that the check is making for */
    uint64_t tail_events;
    Quipu__V1__ApplyResult result;
};

static enum status is_repeated(struct applying *applying, bool *repeated, struct error *error)
{
    const Quipu__V1__Origin *origin = applying->request->origin;
    struct log *log = applying->store->log;
    /* Beyond the head, the index may have the key of a change whose sync failed. */
    uint64_t head = log_head(log).position;
    uint64_t first = 0;
    uint64_t last;
    if (origin != NULL && origin->idempotency_key[0] != '\0')
        TRY(postings_find_key(
            log_indexes(log),
            term_of(log_term_key(log), TERM_KEY, span_text(origin->idempotency_key)), &first, &last,
            error));
    *repeated = first > 0 && first <= head;
    return STATUS_OK;
}

static enum status start(struct applying *applying, struct error *error)
{
    const Quipu__V1__ApplyRequest *request = applying->request;
    bool repeated;
    struct schema *added;
    /* Even a dry run shows events, and tests them. */
    TRY(caller_check_unlimited(applying->caller, RIGHT_READ, "a schema change", error));
    TRY(is_repeated(applying, &repeated, error));
    TRY(schema_read(span_text(repeated ? "{}" : request->document), &added, error));
    struct schema *current = store_schema(applying->store, &applying->revision);
    enum status status = schema_merge(current, added, request->replace, &applying->change, error);
    schema_release(current);
    schema_release(added);
    TRY(status);

    quipu__v1__apply_result__init(&applying->result);
    applying->result.revision = applying->revision;
    if (schema_rules(applying->change.changes).count == 0) {
        applying->feed.state = FEED_ENDED;
        return STATUS_OK;
    }
    applying->result.changes = rules_text(schema_rules(applying->change.changes), applying->arena);
    proof_start(&applying->proof, applying->store, applying->caller, &applying->change,
                &applying->result, applying->arena);
    applying->proof.wants_samples = request->dry_run;
    applying->goal = log_head(applying->store->log).position;
    applying->tail_events = TAIL_EVENTS;
    return STATUS_OK;
}

static enum status record(struct applying *applying, struct error *error)
{
    const Quipu__V1__Origin *origin = applying->request->origin;
    Quipu__V1__NewEvent__MetadataEntry caller = QUIPU__V1__NEW_EVENT__METADATA_ENTRY__INIT;
    Quipu__V1__NewEvent__MetadataEntry replace = caller;
    caller.key = "caller";
    caller.value = origin != NULL && origin->caller[0] != '\0' ? origin->caller
                                                               : (char *)applying->caller->name;
    replace.key = "replace";
    replace.value = "true";
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = SCHEMA_TYPE;
    event.data = message_bytes(span_text(applying->result.changes));
    event.metadata = (Quipu__V1__NewEvent__MetadataEntry *[]){&caller, &replace};
    event.n_metadata = applying->change.replaces ? 2 : 1;

    struct append append;
    TRY(prepare_own(applying->store, SCHEMA_STREAM, event, origin, applying->arena, &append,
                    error));
    TRY(writer_write_own(applying->store->writer, &append, applying->arena, error));
    if (append.key_was_used)
        return error_set(error, STATUS_KEY_REUSED, "the idempotency key was used for other events");
    applying->result.revision = append.streams->version;
    store_set_schema(applying->store, schema_retain(applying->change.merged),
                     applying->result.revision);
    if (applying->change.replaces_upcaster)
        applying->store->upcaster_replaced_at = append.last_position;
    return STATUS_OK;
}

static void forget_change(struct feed *feed)
{
    struct applying *applying = (struct applying *)feed;
    proof_end(&applying->proof);
    schema_change_release(&applying->change);
}

/* With the writer entered. */
static enum status commit(struct applying *applying, struct error *error)
{
    if (applying->store->schema_revision != applying->revision) {
        /* Another change came first, so this one starts again. */
        forget_change(&applying->feed);
        return STATUS_OK;
    }
    TRY(proof_advance(&applying->proof, log_head(applying->store->log).position, INT64_MAX, error));
    TRY(proof_judge(&applying->proof, applying->request->accept_clear, error));
    applying->feed.state = FEED_ENDED;
    return record(applying, error);
}

static enum status step(struct applying *applying, struct error *error)
{
    TRY(proof_advance(&applying->proof, applying->goal, monotonic_ms() + SLICE_MS, error));
    if (proof_position(&applying->proof) < applying->goal)
        return STATUS_OK;

    enum status verdict = proof_judge(&applying->proof, applying->request->accept_clear, error);
    if (applying->request->dry_run) {
        if (verdict != STATUS_OK)
            applying->result.refusal = failure_of(error, applying->arena);
        applying->feed.state = FEED_ENDED;
        return STATUS_OK;
    }
    TRY(verdict);
    applying->goal = log_head(applying->store->log).position;
    if (applying->goal - proof_position(&applying->proof) > applying->tail_events) {
        applying->tail_events *= 2;
        return STATUS_OK;
    }
    TRY(writer_enter(applying->store->writer, error));
    enum status status = commit(applying, error);
    writer_leave(applying->store->writer);
    return status;
}

static enum status next(struct feed *feed, struct buffer *output, struct error *error)
{
    struct applying *applying = (struct applying *)feed;
    if (applying->change.merged == NULL)
        TRY(start(applying, error));
    if (feed->state != FEED_ENDED)
        TRY(step(applying, error));
    if (feed->state != FEED_ENDED && monotonic_ms() < feed->due_ms)
        return STATUS_OK;
    feed->due_ms = monotonic_ms() + PROGRESS_MS;

    Quipu__V1__ApplyResponse response = QUIPU__V1__APPLY_RESPONSE__INIT;
    response.checked_events = applying->proof.checked_events;
    response.position = proof_position(&applying->proof);
    response.head = response.position > applying->goal ? response.position : applying->goal;
    if (feed->state == FEED_ENDED)
        response.result = &applying->result;
    message_pack(&response, output);
    return STATUS_OK;
}

struct feed *schema_apply_feed(struct store *store, const Quipu__V1__ApplyRequest *request,
                               const struct caller *caller, struct arena *arena)
{
    struct applying *applying = arena_allocate(arena, sizeof *applying);
    *applying = (struct applying){.feed = {.next = next, .close = forget_change},
                                  .store = store,
                                  .request = request,
                                  .caller = caller,
                                  .arena = arena};
    return &applying->feed;
}
