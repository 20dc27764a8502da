/* Adds one schema's rules to another's. The results are written out and read again, so that they
 * own their memory and are exactly what a restart would load. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/schema/schema.h"

struct merging {
    struct buffer merged; /* struct rule */
    struct buffer changes;
    bool may_replace;
    bool replaces;
    bool replaces_upcaster;
};

static enum status note_replacement(struct merging *merging, const struct rule *rule,
                                    const char *what, struct error *error)
{
    merging->replaces = true;
    if (merging->may_replace)
        return STATUS_OK;
    return error_set(error, STATUS_REPLACE_NEEDED,
                     "\"%.*s\" version %" PRIu32 " %s; that needs replace", SPAN_ARGS(rule->type),
                     rule->version, what);
}

/* Brings `rule` up to date with `added`, and leaves in `added` only what that changed. */
static enum status merge_policies(struct merging *merging, struct rule *rule, struct rule *added,
                                  struct error *error)
{
    if (added->policy_count == 0)
        return STATUS_OK;
    if (!policies_cover(added->policies, added->policy_count, rule->policies, rule->policy_count)) {
        TRY(note_replacement(merging, rule, "has a policy that seals what the new one does not",
                             error));
    } else if (policies_cover(rule->policies, rule->policy_count, added->policies,
                              added->policy_count)) {
        added->policy_count = 0;
        return STATUS_OK;
    }
    rule->policies = added->policies;
    rule->policy_count = added->policy_count;
    return STATUS_OK;
}

static size_t steps_in_common(const struct upcaster *one, const struct upcaster *other)
{
    size_t count = 0;
    while (count < one->step_count && count < other->step_count &&
           span_equals(one->steps[count].text, other->steps[count].text))
        count++;
    return count;
}

static enum status merge_upcaster(struct merging *merging, struct rule *rule, struct rule *added,
                                  struct error *error)
{
    if (added->upcaster != NULL && rule->upcaster != NULL) {
        if (span_equals(added->upcaster->text, rule->upcaster->text)) {
            added->upcaster = NULL;
        } else {
            char what[64];
            snprintf(what, sizeof what, "has an upcaster that differs at step %zu",
                     steps_in_common(rule->upcaster, added->upcaster) + 1);
            TRY(note_replacement(merging, rule, what, error));
            merging->replaces_upcaster = true;
        }
    }
    if (added->upcaster != NULL)
        rule->upcaster = added->upcaster;
    return STATUS_OK;
}

static enum status check_chains(struct rules rules, struct error *error)
{
    const struct rule *last = NULL;
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.items[i];
        if (rule->upcaster == NULL)
            continue;
        if (last != NULL && span_equals(last->type, rule->type) &&
            last->version + 1 != rule->version)
            return error_invalid(
                error, "upcasters",
                "the chain of \"%.*s\" has a gap: there is no upcaster from version %" PRIu32,
                SPAN_ARGS(rule->type), last->version + 1);
        last = rule;
    }
    return STATUS_OK;
}

static enum status merge_rules(struct merging *merging, struct rules current, struct rules added,
                               struct error *error)
{
    buffer_reserve(&merging->merged, (current.count + added.count) * sizeof(struct rule));
    buffer_add(&merging->merged, span_of(current.items, current.count * sizeof(struct rule)));
    for (size_t i = 0; i < added.count; i++) {
        struct rule change = added.items[i];
        struct rule *rule =
            bsearch(&change, merging->merged.data, current.count, sizeof change, rule_compare);
        if (rule == NULL) {
            rule = BUFFER_PUSH(&merging->merged, struct rule);
            *rule = (struct rule){.type = change.type, .version = change.version};
        }
        TRY(merge_policies(merging, rule, &change, error));
        TRY(merge_upcaster(merging, rule, &change, error));
        *BUFFER_PUSH(&merging->changes, struct rule) = change;
    }
    return STATUS_OK;
}

static enum status rebuild(const struct buffer *rules, struct schema **schema, struct error *error)
{
    struct buffer document = {0};
    rules_write((struct rules){BUFFER_ITEMS(rules, struct rule), BUFFER_COUNT(rules, struct rule)},
                &document);
    enum status status = schema_read(buffer_span(&document), schema, error);
    buffer_free(&document);
    return status;
}

enum status schema_merge(const struct schema *current, const struct schema *added, bool may_replace,
                         struct schema_change *change, struct error *error)
{
    struct merging merging = {.may_replace = may_replace};
    enum status status = merge_rules(&merging, schema_rules(current), schema_rules(added), error);
    *change = (struct schema_change){.replaces = merging.replaces,
                                     .replaces_upcaster = merging.replaces_upcaster};
    if (status == STATUS_OK)
        status = rebuild(&merging.merged, &change->merged, error);
    if (status == STATUS_OK)
        status = check_chains(schema_rules(change->merged), error);
    if (status == STATUS_OK)
        status = rebuild(&merging.changes, &change->changes, error);
    if (status != STATUS_OK)
        schema_change_release(change);
    buffer_free(&merging.merged);
    buffer_free(&merging.changes);
    return status;
}

void schema_change_release(struct schema_change *change)
{
    schema_release(change->merged);
    schema_release(change->changes);
    *change = (struct schema_change){0};
}
