#include "store/schema/proof.h"

#include "base/text.h"
#include "store/parts.h"

/* The clock is read once for this many events. */
enum {
    EVENTS_PER_LOOK = 64
};

void proof_start(struct proof *proof, struct store *store, const struct schema_change *change,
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
    *proof = (struct proof){.change = change, .query = {item, 1}};
    proof->cursor = cursor_over(store, &proof->query, (struct window){0});
    proof->cursor.audience.withhold = true;
}

static bool is_blank(void *context, size_t which, enum pointer_outcome outcome, struct span value)
{
    (void)context;
    (void)which;
    return outcome == POINTER_STOPPED || json_kind(value) == JSON_NULL;
}

/* What is sealed is blank in the stored event, so anything else that a policy finds is in clear. */
static bool has_clear_payload(const struct policy *policy, const struct entry *entry)
{
    if (policy->path_count == 0 || entry->data.size == 0)
        return false;
    if (policy->paths[0].count == 0 || !text_is_json_media_type(entry->content_type))
        return true;
    const struct pointer *paths[PERSONAL_MAX_PLACES];
    for (size_t i = 0; i < policy->path_count; i++)
        paths[i] = &policy->paths[i];
    return !pointer_find(json_trim(entry->data), paths, policy->path_count, is_blank, NULL);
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

static void examine(struct proof *proof, const struct view *view)
{
    const struct entry *entry = view->entry;
    struct rules changed = rules_of_type(schema_rules(proof->change->changes), entry->type);
    const struct rule *rule = rules_at_version(changed, entry->schema_version);
    bool is_clear = false;
    for (size_t i = 0; rule != NULL && i < rule->policy_count && !is_clear; i++)
        is_clear = has_clear_payload(&rule->policies[i], entry) ||
                   has_clear_metadata(&rule->policies[i], entry);
    proof->clear_events += is_clear;
    proof->checked_events++;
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
            examine(proof, view);
        if ((view == NULL || proof->checked_events % EVENTS_PER_LOOK == 0) &&
            monotonic_ms() >= deadline_ms)
            break;
    }
    cursor_rest(&proof->cursor);
    return status;
}
