#include "store/privacy/gather.h"

#include <inttypes.h>

bool event_is_json(const Quipu__V1__NewEvent *event)
{
    return event->content_type[0] == '\0' ||
           text_is_json_media_type(span_text(event->content_type));
}

static bool covers_payload(const Quipu__V1__Personal *personal)
{
    return personal->n_paths > 0 ? personal->paths[0][0] == '\0' : personal->n_metadata_keys == 0;
}

bool marks_erase_payload(const Quipu__V1__NewEvent *event)
{
    for (size_t i = 0; i < event->n_erased && event->data.len == 0; i++)
        if (covers_payload(event->erased[i]))
            return true;
    return false;
}

enum status mark_blame(const struct mark *mark, struct error *error)
{
    if (mark->source != MARK_POLICY)
        return error_within(error, "%s[%zu]", mark->source == MARK_OWN ? "personal" : "erased",
                            mark->number);
    enum status status = error->status == STATUS_INVALID ? STATUS_POLICY_UNMET : error->status;
    return error_set(error, status, "under the policy for \"%.*s\" version %" PRIu32 ", %s%s%s",
                     SPAN_ARGS(mark->policy->type), mark->policy->version, error->field,
                     error->field[0] != '\0' ? " " : "", error->message);
}

static void add_mark(struct marking *marking, struct mark mark)
{
    const struct policy *policy = mark.policy;
    struct target target = {.mark = BUFFER_COUNT(&marking->marks, struct mark)};
    *BUFFER_PUSH(&marking->marks, struct mark) = mark;
    for (size_t i = 0; i < policy->key_count; i++) {
        target.key = policy->metadata_keys[i];
        *BUFFER_PUSH(&marking->targets, struct target) = target;
    }
    for (size_t i = 0; i < policy->path_count; i++) {
        target.path = &policy->paths[i];
        *BUFFER_PUSH(&marking->targets, struct target) = target;
    }
    target.is_subject = true;
    for (size_t i = 0; i < policy->part_count; i++) {
        target.path = &policy->parts[i].field;
        if (policy->parts[i].kind == SUBJECT_FIELD)
            *BUFFER_PUSH(&marking->targets, struct target) = target;
    }
}

/* An event's own mark is a policy whose subject has no template. */
static enum status read_own(const Quipu__V1__Personal *personal, bool is_json, struct arena *arena,
                            struct policy *policy, struct error *error)
{
    policy->subject = span_text(personal->subject);
    if (text_check_subject(policy->subject, error) != STATUS_OK)
        return error_within(error, "subject");

    policy->path_count = personal->n_paths > 0 ? personal->n_paths : covers_payload(personal);
    struct pointer *paths = arena_new(arena, policy->path_count, sizeof *paths);
    for (size_t i = 0; i < personal->n_paths; i++) {
        enum status status = pointer_parse(span_text(personal->paths[i]), arena, &paths[i], error);
        if (status == STATUS_OK && paths[i].count > 0 && !is_json)
            status = error_set(error, STATUS_INVALID,
                               "needs a JSON payload; any other is sealed whole, with no paths");
        if (status != STATUS_OK)
            return error_within(error, "paths[%zu]", i);
    }
    policy->paths = paths;

    policy->key_count = personal->n_metadata_keys;
    struct span *keys = arena_new(arena, policy->key_count, sizeof *keys);
    for (size_t i = 0; i < policy->key_count; i++)
        keys[i] = span_text(personal->metadata_keys[i]);
    policy->metadata_keys = keys;
    return STATUS_OK;
}

static enum status add_own(struct marking *marking, enum mark_source source,
                           const Quipu__V1__NewEvent *event, struct error *error)
{
    size_t count = source == MARK_OWN ? event->n_personal : event->n_erased;
    Quipu__V1__Personal *const *list = source == MARK_OWN ? event->personal : event->erased;
    for (size_t i = 0; i < count; i++) {
        size_t places = list[i]->n_paths + list[i]->n_metadata_keys;
        if (BUFFER_COUNT(&marking->targets, struct target) + (places > 0 ? places : 1) >
            PERSONAL_MAX_PLACES)
            return error_invalid(error, "personal", "an event has at most %d paths and keys",
                                 PERSONAL_MAX_PLACES);
        struct policy *policy = arena_new(&marking->arena, 1, sizeof *policy);
        struct mark mark = {.source = source,
                            .number = i,
                            .policy = policy,
                            .subject = span_text(list[i]->subject)};
        if (read_own(list[i], event_is_json(event), &marking->arena, policy, error) != STATUS_OK)
            return mark_blame(&mark, error);
        add_mark(marking, mark);
    }
    return STATUS_OK;
}

static enum status add_policies(struct marking *marking, struct rules rules,
                                const Quipu__V1__NewEvent *event, struct error *error)
{
    uint32_t version = event->schema_version > 0 ? event->schema_version : 1;
    const struct rule *rule = rules_at_version(rules, version);
    if (rule == NULL || rule->policy_count == 0) {
        error_describe(error, STATUS_POLICY_UNMET,
                       "\"%s\" has a policy, but none covers its version %" PRIu32
                       ": apply one for that version first",
                       event->type, version);
        return error_within(error, "schema_version");
    }
    for (size_t i = 0; i < rule->policy_count; i++) {
        struct mark mark = {.source = MARK_POLICY, .policy = &rule->policies[i]};
        if (policy_needs_json(mark.policy) && !event_is_json(event) &&
            !marks_erase_payload(event)) {
            error_describe(error, STATUS_INVALID, "the payload must be JSON");
            return mark_blame(&mark, error);
        }
        add_mark(marking, mark);
    }
    return STATUS_OK;
}

enum status marks_gather(struct marking *marking, struct rules rules,
                         const Quipu__V1__NewEvent *event, struct error *error)
{
    TRY(add_own(marking, MARK_ERASED, event, error));
    TRY(add_own(marking, MARK_OWN, event, error));
    return rules_have_policy(rules) ? add_policies(marking, rules, event, error) : STATUS_OK;
}
