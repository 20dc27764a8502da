#include "store/schema/proof.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "store/parts.h"

enum {
    MAX_FAILURES = 20,
    POSITIONS_IN_AN_ERROR = 10
};
enum {
    MAX_SAMPLES = 12,
    SAMPLES_PER_VERSION = 3,
    SAMPLE_MAX_BYTES = 32 * 1024
};

/* With what the store adds to an event, so that all that an append let in passes again. */
enum {
    PROVEN_EVENT_MAX_BYTES = EVENT_MAX_BYTES + 512
};

void proof_start(struct proof *proof, struct store *store, const struct caller *caller,
                 const struct schema_change *change, Quipu__V1__ApplyResult *result,
                 struct arena *arena)
{
    struct rules changed = schema_rules(change->changes);
    struct query_term *types = arena_new(arena, changed.count, sizeof *types);
    struct query_item *item = arena_new(arena, 1, sizeof *item);
    item->terms = types;
    for (size_t i = 0; i < changed.count; i++)
        if (i == 0 || !span_equals(changed.items[i].type, changed.items[i - 1].type))
            types[item->any_count++] =
                query_term(TERM_TYPE, changed.items[i].type, log_term_key(store->log));
    *proof = (struct proof){
        .change = change, .caller = caller, .query = {item, 1}, .arena = arena, .result = result};
    result->failures = arena_new(arena, MAX_FAILURES, sizeof(Quipu__V1__UpcastFailure *));
    result->samples = arena_new(arena, MAX_SAMPLES, sizeof(Quipu__V1__UpcastSample *));
    proof->cursor = cursor_over(store, &CALLER_TRUSTED, &proof->query, (struct window){0});
    proof->cursor.shape.is_raw = true;
}

void proof_end(struct proof *proof)
{
    upcasting_free(&proof->upcasting);
    *proof = (struct proof){0};
}

static bool is_blank(void *context, size_t which, enum pointer_outcome outcome, struct span value)
{
    (void)context;
    (void)which;
    return outcome == POINTER_STOPPED || json_kind(value) == JSON_NULL;
}

/* What is sealed is blank in the stored event, so anything else that a policy finds is in clear. */
static bool has_clear_payload(const struct policy *policy, const struct entry *entry,
                              struct span data)
{
    if (policy->path_count == 0 || data.size == 0)
        return false;
    if (policy->paths[0].count == 0 || !text_is_json_media_type(entry->content_type))
        return true;
    const struct pointer *paths[PERSONAL_MAX_PLACES];
    for (size_t i = 0; i < policy->path_count; i++)
        paths[i] = &policy->paths[i];
    return !pointer_find(json_trim(data), paths, policy->path_count, is_blank, NULL);
}

static bool has_clear_metadata(const struct policy *policy, const struct entry *entry)
{
    struct span metadata = entry->metadata;
    for (struct wire_field pair, key, value;
         policy->key_count > 0 && wire_read_field(&metadata, &pair);) {
        if (!wire_read_field(&pair.bytes, &key) || !wire_read_field(&pair.bytes, &value) ||
            value.bytes.size == 0)
            continue;
        for (size_t i = 0; i < policy->key_count; i++)
            if (span_equals(key.bytes, policy->metadata_keys[i]))
                return true;
    }
    return false;
}

static void note_failure(struct proof *proof, const struct entry *entry, const char *message)
{
    Quipu__V1__ApplyResult *result = proof->result;
    if (result->failed_events++ >= MAX_FAILURES)
        return;
    Quipu__V1__UpcastFailure *failure =
        message_new(&quipu__v1__upcast_failure__descriptor, proof->arena);
    failure->position = entry->position;
    failure->stream = arena_text(proof->arena, entry->stream);
    failure->version = entry->version;
    failure->message = arena_text(proof->arena, span_text(message));
    result->failures[result->n_failures++] = failure;
}

static bool wants_sample(const struct proof *proof, const struct entry *entry)
{
    const Quipu__V1__ApplyResult *result = proof->result;
    if (!proof->wants_samples || result->n_samples == MAX_SAMPLES || entry->data.size == 0 ||
        entry->data.size > SAMPLE_MAX_BYTES || !text_is_json_media_type(entry->content_type))
        return false;
    size_t alike = 0;
    for (size_t i = 0; i < result->n_samples; i++)
        alike += result->samples[i]->from_version == entry->schema_version &&
                 span_is(entry->type, result->samples[i]->type);
    return alike < SAMPLES_PER_VERSION;
}

/* From the stored payload, which has no personal value in it. */
static void note_sample(struct proof *proof, struct rules rules, const struct view *view)
{
    const struct entry *entry = view->entry;
    struct chain_input input = {
        entry->data, true, entry->schema_version, chain_latest_version(rules), SAMPLE_MAX_BYTES,
        NULL,        0};
    size_t hole_count = view->opened != NULL ? view->opened->hole_count : 0;
    struct personal_value *hidden = memory_new(hole_count, sizeof *hidden);
    for (input.personal = hidden; input.personal_count < hole_count &&
                                  view->opened->holes[input.personal_count].kind == HOLE_VALUE;
         input.personal_count++)
        hidden[input.personal_count] = (struct personal_value){
            span_of(entry->data.data + view->opened->holes[input.personal_count].place,
                    JSON_NULL_TEXT.size),
            .is_hidden = true};

    struct error too_large;
    if (chain_run(&proof->upcasting.chain, rules, &input, &too_large) == STATUS_OK) {
        Quipu__V1__UpcastSample *sample =
            message_new(&quipu__v1__upcast_sample__descriptor, proof->arena);
        sample->position = entry->position;
        sample->type = arena_text(proof->arena, entry->type);
        sample->from_version = (uint32_t)input.version;
        sample->to_version = (uint32_t)input.to_version;
        sample->before = arena_text(proof->arena, entry->data);
        sample->after = arena_text(proof->arena, buffer_span(&proof->upcasting.chain.data));
        proof->result->samples[proof->result->n_samples++] = sample;
    }
    free(hidden);
}

static void try_upcasters(struct proof *proof, const struct view *view)
{
    const struct entry *entry = view->entry;
    struct rules rules = rules_of_type(schema_rules(proof->change->merged), entry->type);
    const struct upcast *upcast =
        upcasting_run(&proof->upcasting, rules, entry, view->opened, chain_latest_version(rules),
                      PROVEN_EVENT_MAX_BYTES);
    if (upcast->failure != NULL)
        note_failure(proof, entry, upcast->failure);
    else if (wants_sample(proof, entry))
        note_sample(proof, rules, view);
}

static bool holds_in_clear(const struct rule *rule, const struct entry *entry, struct span data)
{
    for (size_t i = 0; rule != NULL && i < rule->policy_count; i++)
        if (has_clear_payload(&rule->policies[i], entry, data) ||
            has_clear_metadata(&rule->policies[i], entry))
            return true;
    return false;
}

/* An event from before any policy is read at later versions too, whose policies never sealed it. */
static bool upcasts_in_clear(struct proof *proof, struct rules changed, const struct entry *entry)
{
    struct rules rules = rules_of_type(schema_rules(proof->change->merged), entry->type);
    const struct rule *own = rules_at_version(rules, entry->schema_version);
    if (own == NULL || own->policy_count > 0 || entry->sealed.size > 0)
        return false;
    for (const struct rule *rule = changed.items; rule < changed.items + changed.count; rule++) {
        if (rule->policy_count == 0 || rule->version <= entry->schema_version ||
            rule->version > chain_latest_version(rules))
            continue;
        const struct upcast *upcast = upcasting_run(&proof->upcasting, rules, entry, NULL,
                                                    rule->version, PROVEN_EVENT_MAX_BYTES);
        if (upcast->failure == NULL && holds_in_clear(rule, entry, upcast->data))
            return true;
    }
    return false;
}

static bool shows_sealed(const struct view *view)
{
    for (size_t i = 0; view->opened != NULL && i < view->opened->part_count; i++)
        if (view->opened->parts[i].fate == FATE_SHOWN)
            return true;
    return false;
}

static enum status examine(struct proof *proof, const struct view *view, struct error *error)
{
    const struct entry *entry = view->entry;
    struct rules changed = rules_of_type(schema_rules(proof->change->changes), entry->type);
    proof->result->clear_events +=
        holds_in_clear(rules_at_version(changed, entry->schema_version), entry, entry->data) ||
        (rules_have_policy(changed) && upcasts_in_clear(proof, changed, entry));
    if (entry->schema_version < chain_latest_version(changed)) {
        /* Whether a step fails tells something of the value that it is run on. */
        if (shows_sealed(view) && caller_check(proof->caller, RIGHT_UNSEAL, error) != STATUS_OK)
            return error_set(error, STATUS_FORBIDDEN,
                             "the upcasters would run on sealed values, and %s", error->message);
        try_upcasters(proof, view);
    }
    proof->checked_events++;
    return STATUS_OK;
}

enum status proof_advance(struct proof *proof, uint64_t head, int64_t deadline_ms,
                          struct error *error)
{
    enum status status = STATUS_OK;
    proof->cursor.scan.window.to = head;
    while (status == STATUS_OK && !cursor_is_done(&proof->cursor)) {
        const struct view *view;
        status = cursor_next(&proof->cursor, &view, error);
        if (view != NULL)
            status = examine(proof, view, error);
        if (monotonic_ms() >= deadline_ms)
            break;
    }
    cursor_rest(&proof->cursor);
    return status;
}

static enum status refuse_failures(const Quipu__V1__ApplyResult *result, struct error *error)
{
    struct buffer positions = {0};
    for (size_t i = 0; i < result->n_failures && i < POSITIONS_IN_AN_ERROR; i++)
        buffer_printf(&positions, "%s%" PRIu64, i > 0 ? ", " : "", result->failures[i]->position);
    error_describe(
        error, STATUS_UPCAST_FAILED,
        "the upcasters fail on %" PRIu64 " of the stored events (positions: %s%s); the first: %s",
        result->failed_events, buffer_text(&positions),
        result->failed_events > POSITIONS_IN_AN_ERROR ? ", ..." : "", result->failures[0]->message);
    buffer_free(&positions);
    error->count = result->failed_events;
    error->position = result->failures[0]->position;
    return STATUS_UPCAST_FAILED;
}

enum status proof_judge(const struct proof *proof, bool accept_clear, struct error *error)
{
    const Quipu__V1__ApplyResult *result = proof->result;
    if (result->failed_events > 0)
        return refuse_failures(result, error);
    if (result->clear_events == 0 || accept_clear)
        return STATUS_OK;
    error_describe(error, STATUS_STORED_IN_CLEAR,
                   "%" PRIu64
                   " stored events hold in clear what the policy would seal, and erasure "
                   "would not reach them; accept that to apply it to new events only",
                   result->clear_events);
    error->count = result->clear_events;
    return STATUS_STORED_IN_CLEAR;
}
