#include "base/schema/schema.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/schema/fields.h"
#include "base/text.h"

struct schema {
    atomic_size_t references;
    struct arena arena;
    struct buffer rules;
    bool has_upcasters;
};

static int compare_places(struct span left_type, uint32_t left_version, struct span right_type,
                          uint32_t right_version)
{
    int order = span_compare(left_type, right_type);
    return order != 0 ? order : (left_version > right_version) - (left_version < right_version);
}

int rule_compare(const void *left, const void *right)
{
    const struct rule *one = left;
    const struct rule *other = right;
    return compare_places(one->type, one->version, other->type, other->version);
}

static int compare_policies(const void *left, const void *right)
{
    const struct policy *one = left;
    const struct policy *other = right;
    int order = compare_places(one->type, one->version, other->type, other->version);
    return order != 0 ? order : span_compare(one->subject, other->subject);
}

static enum status check_syntax(struct span document, struct error *error)
{
    struct json_fault fault;
    if (document.size > SCHEMA_MAX_BYTES)
        return error_set(error, STATUS_INVALID, "is too large: a store's rules take at most 1 MiB");
    if (json_check(document, JSON_MAX_DEPTH, &fault))
        return STATUS_OK;
    size_t line = 1;
    for (size_t i = 0; i < fault.offset; i++)
        line += document.data[i] == '\n';
    return error_set(error, STATUS_INVALID, "is not valid JSON, on line %zu: %s", line,
                     fault.reason);
}

static enum status read_policies(struct schema *schema, struct span list, struct error *error)
{
    struct span *objects;
    size_t count;
    TRY(fields_list(list, "personal", &schema->arena, &objects, &count, error));
    struct policy *policies = arena_new(&schema->arena, count, sizeof *policies);
    for (size_t i = 0; i < count; i++)
        if (policy_read(objects[i], &schema->arena, &policies[i], error) != STATUS_OK)
            return error_within(error, "personal[%zu]", i);
    qsort(policies, count, sizeof *policies, compare_policies);

    for (const struct policy *first = policies, *end; first < policies + count; first = end) {
        for (end = first + 1; end < policies + count && end->version == first->version &&
                              span_equals(end->type, first->type);)
            end++;
        if (policies_check(first, (size_t)(end - first), error) != STATUS_OK)
            return error_invalid(error, "personal", "for \"%.*s\" version %" PRIu32 ", %s",
                                 SPAN_ARGS(first->type), first->version, error->message);
        *BUFFER_PUSH(&schema->rules, struct rule) =
            (struct rule){.type = first->type,
                          .version = first->version,
                          .policies = first,
                          .policy_count = (size_t)(end - first)};
    }
    return STATUS_OK;
}

static enum status read_upcasters(struct schema *schema, struct span list, struct error *error)
{
    struct span *objects;
    size_t count;
    TRY(fields_list(list, "upcasters", &schema->arena, &objects, &count, error));
    schema->has_upcasters = count > 0;
    struct upcaster *upcasters = arena_new(&schema->arena, count, sizeof *upcasters);
    for (size_t i = 0; i < count; i++) {
        if (upcaster_read(objects[i], &schema->arena, &upcasters[i], error) != STATUS_OK)
            return error_within(error, "upcasters[%zu]", i);
        *BUFFER_PUSH(&schema->rules, struct rule) = (struct rule){
            .type = upcasters[i].type, .version = upcasters[i].from, .upcaster = &upcasters[i]};
    }
    return STATUS_OK;
}

static void group_by_type(struct rule *rule, const struct rule *end)
{
    while (rule < end) {
        struct rules group = {rule, 1};
        while (rule + group.count < end && span_equals(rule[group.count].type, rule->type))
            group.count++;
        while (rule < group.items + group.count)
            rule++->of_its_type = group;
    }
}

/* Sorts the rules, and makes one of a version's policies and its upcaster. */
static enum status combine_rules(struct schema *schema, struct error *error)
{
    struct rule *rules = BUFFER_ITEMS(&schema->rules, struct rule);
    size_t count = BUFFER_COUNT(&schema->rules, struct rule);
    if (count == 0)
        return STATUS_OK;
    qsort(rules, count, sizeof *rules, rule_compare);
    struct rule *last = rules;
    for (const struct rule *rule = rules + 1; rule < rules + count; rule++) {
        if (rule_compare(last, rule) != 0) {
            *++last = *rule;
        } else if (rule->upcaster == NULL) {
            last->policies = rule->policies;
            last->policy_count = rule->policy_count;
        } else if (last->upcaster == NULL) {
            last->upcaster = rule->upcaster;
        } else {
            return error_invalid(error, "upcasters",
                                 "there are two for \"%.*s\" from version %" PRIu32,
                                 SPAN_ARGS(rule->type), rule->version);
        }
    }
    schema->rules.size = (size_t)(last + 1 - rules) * sizeof *rules;
    group_by_type(rules, last + 1);
    return STATUS_OK;
}

static enum status read_document(struct schema *schema, struct span document, struct error *error)
{
    enum {
        UPCASTERS,
        PERSONAL,
        COUNT
    };
    static const char *const names[] = {"upcasters", "personal", NULL};
    struct span fields[COUNT];
    document = without_byte_order_mark(document);
    if (check_syntax(document, error) != STATUS_OK ||
        fields_read(json_trim(arena_copy(&schema->arena, document)), names, fields, error))
        return error_within(error, "document");
    TRY(read_upcasters(schema, fields[UPCASTERS], error));
    TRY(read_policies(schema, fields[PERSONAL], error));
    return combine_rules(schema, error);
}

enum status schema_read(struct span document, struct schema **result, struct error *error)
{
    struct schema *schema = schema_retain(memory_new(1, sizeof *schema));
    enum status status = read_document(schema, document, error);
    if (status == STATUS_OK)
        *result = schema;
    else
        schema_release(schema);
    return status;
}

struct schema *schema_retain(struct schema *schema)
{
    schema->references++;
    return schema;
}

void schema_release(struct schema *schema)
{
    if (schema == NULL || --schema->references > 0)
        return;
    arena_free(&schema->arena);
    buffer_free(&schema->rules);
    free(schema);
}

struct rules schema_rules(const struct schema *schema)
{
    return (struct rules){BUFFER_ITEMS(&schema->rules, struct rule),
                          BUFFER_COUNT(&schema->rules, struct rule)};
}

bool schema_has_upcasters(const struct schema *schema)
{
    return schema->has_upcasters;
}

struct rules rules_of_type(struct rules rules, struct span type)
{
    for (size_t first = 0, end = rules.count; first < end;) {
        const struct rule *middle = &rules.items[first + (end - first) / 2];
        int order = span_compare(middle->type, type);
        if (order == 0)
            return middle->of_its_type;
        if (order < 0)
            first = (size_t)(middle - rules.items) + 1;
        else
            end = (size_t)(middle - rules.items);
    }
    return (struct rules){0};
}

const struct rule *rules_at_version(struct rules rules, uint64_t version)
{
    for (size_t i = 0; i < rules.count; i++)
        if (rules.items[i].version == version)
            return &rules.items[i];
    return NULL;
}

bool rules_have_policy(struct rules rules)
{
    for (size_t i = 0; i < rules.count; i++)
        if (rules.items[i].policy_count > 0)
            return true;
    return false;
}

static void separate(struct buffer *output)
{
    if (output->data[output->size - 1] != '[')
        buffer_add_byte(output, ',');
}

void rules_write(struct rules rules, struct buffer *output)
{
    buffer_add_text(output, "{\"upcasters\":[");
    for (size_t i = 0; i < rules.count; i++) {
        if (rules.items[i].upcaster != NULL) {
            separate(output);
            buffer_add(output, rules.items[i].upcaster->text);
        }
    }
    buffer_add_text(output, "],\"personal\":[");
    for (size_t i = 0; i < rules.count; i++) {
        for (size_t j = 0; j < rules.items[i].policy_count; j++) {
            separate(output);
            policy_write(&rules.items[i].policies[j], output);
        }
    }
    buffer_add_text(output, "]}");
}

char *rules_text(struct rules rules, struct arena *arena)
{
    struct buffer document = {0};
    rules_write(rules, &document);
    return arena_take_text(arena, &document);
}
