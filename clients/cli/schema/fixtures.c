#include "clients/cli/schema/fixtures.h"

#include <inttypes.h>

#include "base/schema/chain.h"
#include "base/schema/fields.h"

static size_t count_line_ends(struct span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

/* Gives `to` its default. */
static enum status fit_to_chain(struct fixture *fixture, struct rules rules, struct error *error)
{
    rules = rules_of_type(rules, fixture->type);
    const struct rule *first = rules_at_version(rules, fixture->from);
    if (first == NULL || first->upcaster == NULL)
        return error_set(error, STATUS_INVALID,
                         "the schema has no upcaster for \"%.*s\" from version %" PRIu32,
                         SPAN_ARGS(fixture->type), fixture->from);
    uint32_t latest = (uint32_t)chain_latest_version(rules);
    if (fixture->to == 0)
        fixture->to = latest;
    if (fixture->to <= fixture->from || fixture->to > latest)
        return error_invalid(error, "to", "must be above \"from\" and at most %" PRIu32, latest);
    return STATUS_OK;
}

static enum status read_fixture(struct span object, struct arena *arena, struct fixture *fixture,
                                struct error *error)
{
    enum {
        TYPE,
        FROM,
        TO,
        BEFORE,
        AFTER,
        FAILS,
        NOTE,
        COUNT
    };
    static const char *const names[] = {"type",  "from",  "to",   "before",
                                        "after", "fails", "note", NULL};
    struct span fields[COUNT];
    TRY(fields_read(object, names, fields, error));
    TRY(fields_name(fields[TYPE], names[TYPE], arena, &fixture->type, error));
    TRY(fields_version(fields[FROM], names[FROM], &fixture->from, error));
    if (fields[TO].data != NULL)
        TRY(fields_version(fields[TO], names[TO], &fixture->to, error));
    if (fields[FAILS].data != NULL)
        TRY(fields_expect(fields[FAILS], JSON_BOOLEAN, names[FAILS], error));
    if (fields[BEFORE].data == NULL)
        return error_invalid(error, names[BEFORE], "is missing");
    bool must_fail = fields[FAILS].data != NULL && span_is(fields[FAILS], "true");
    if (must_fail == (fields[AFTER].data != NULL))
        return error_set(error, STATUS_INVALID, "needs either \"after\" or \"fails\": true");
    fixture->before = fields[BEFORE];
    fixture->after = fields[AFTER];
    return STATUS_OK;
}

static enum status check_array(struct span text, struct error *error)
{
    struct json_fault fault;
    if (!json_check(text, JSON_MAX_DEPTH + 2, &fault))
        return error_set(error, STATUS_INVALID,
                         "line %zu: invalid JSON: %s; the file must be one array of fixtures",
                         1 + count_line_ends(span_of(text.data, fault.offset)), fault.reason);
    enum json_kind kind = json_kind(json_trim(text));
    if (kind != JSON_ARRAY)
        return error_set(error, STATUS_INVALID, "it is %s; the file must be one array of fixtures",
                         json_kind_name(kind));
    return STATUS_OK;
}

enum status fixtures_read(struct span text, struct rules rules, struct arena *arena,
                          struct fixtures *fixtures, struct error *error)
{
    struct span *objects;
    TRY(check_array(text, error));
    TRY(fields_list(json_trim(text), "fixtures", arena, &objects, &fixtures->count, error));
    fixtures->items = arena_new(arena, fixtures->count, sizeof *fixtures->items);
    size_t line = 1;
    for (size_t i = 0; i < fixtures->count; i++) {
        struct fixture *fixture = &fixtures->items[i];
        const uint8_t *counted = i > 0 ? objects[i - 1].data : text.data;
        fixture->line = line += count_line_ends(span_between(counted, objects[i].data));
        if (read_fixture(objects[i], arena, fixture, error) != STATUS_OK ||
            fit_to_chain(fixture, rules, error) != STATUS_OK)
            return error_set(error, STATUS_INVALID, "fixture %zu, on line %zu: %s%s%s", i + 1, line,
                             error->field, error->field[0] != '\0' ? " " : "", error->message);
    }
    return STATUS_OK;
}
