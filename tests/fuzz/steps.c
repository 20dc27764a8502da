/* The input has three lines: a schema document, a payload, and a pointer to its personal values.
 * The rules must survive being stored. What the steps give must be JSON, whether those values are
 * shown or erased, and must have them only at the paths that are reported. */
#include "base/schema/chain.h"
#include "base/schema/value.h"
#include "tests/fuzz/harness/fuzz.h"

enum {
    MAX_BYTES = 16 * 1024
};

/* The letter is too rare for a document to spell by chance. */
#define SECRET_LETTER "\xf0\x90\x8d\x88"
#define SECRET "\"" SECRET_LETTER "\""

struct trial {
    struct arena *arena;
    struct rules rules;
    struct chain chain;
};

static struct schema *read_back(const struct schema *schema, struct arena *arena)
{
    char *text = rules_text(schema_rules(schema), arena);
    struct schema *stored;
    CHECK_OK(schema_read(span_text(text), &stored, &error));
    CHECK(strcmp(text, rules_text(schema_rules(stored), arena)) == 0);
    return stored;
}

/* False if an empty store would refuse it. */
static bool can_apply(const struct schema *schema, struct arena *arena)
{
    struct schema *empty;
    struct schema_change first;
    struct schema_change second;
    CHECK_OK(schema_read(span_text("{}"), &empty, &error));
    bool is_applied = !is_refused(schema_merge(empty, schema, false, &first, &error));
    schema_release(empty);
    if (!is_applied)
        return false;
    struct schema *stored = read_back(first.merged, arena);
    CHECK_OK(schema_merge(stored, schema, false, &second, &error));
    CHECK(schema_rules(second.changes).count == 0 && !second.replaces);
    schema_release(stored);
    schema_change_release(&first);
    schema_change_release(&second);
    return true;
}

/* The result has no data if the chain refuses the payload. */
static struct span run(struct trial *trial, struct chain_input input)
{
    if (is_refused(chain_run(&trial->chain, trial->rules, &input, &error)))
        return (struct span){0};
    struct span output = buffer_span(&trial->chain.data);
    CHECK(json_check(output, JSON_MAX_DEPTH, NULL));
    CHECK(output.size <= input.max_bytes || output.size <= input.data.size);
    CHECK(json_trim(output).size == trial->chain.tree.bytes);
    return arena_copy(trial->arena, output);
}

/* A reader with a cap, or a writer of a later version, must come to the same. */
static void check_by_versions(struct trial *trial, struct chain_input input)
{
    struct span whole = run(trial, input);
    for (uint64_t last = input.to_version; input.version < last && input.data.data != NULL;
         input.version++) {
        input.to_version = input.version + 1;
        input.data = run(trial, input);
    }
    CHECK((whole.data == NULL) == (input.data.data == NULL));
    CHECK(whole.data == NULL || value_equals(json_trim(whole), json_trim(input.data)));
}

static bool collect(void *context, size_t which, enum pointer_outcome outcome, struct span value)
{
    (void)which;
    if (outcome == POINTER_FOUND)
        *BUFFER_PUSH((struct buffer *)context, struct span) = value;
    return true;
}

static struct buffer find_all(struct span document, const struct pointer *path)
{
    struct buffer found = {0};
    pointer_find(json_trim(document), &path, 1, collect, &found);
    return found;
}

/* Makes each value at `path` personal, and puts `text` in its stead. */
static struct chain_input with_personal(struct chain_input input, const struct pointer *path,
                                        const char *text, struct arena *arena)
{
    struct buffer found = find_all(input.data, path);
    size_t count = BUFFER_COUNT(&found, struct span);
    struct personal_value *personal = arena_new(arena, count, sizeof *personal);
    uint8_t *start = arena_allocate(arena, input.data.size + count * strlen(text));
    uint8_t *at = start;
    const uint8_t *copied = input.data.data;
    for (size_t i = 0; i < count; i++) {
        struct span value = BUFFER_ITEMS(&found, struct span)[i];
        at = mempcpy(at, copied, (size_t)(value.data - copied));
        personal[i] = (struct personal_value){span_of(at, strlen(text)),
                                              .is_hidden = strcmp(text, "null") == 0};
        at = mempcpy(at, text, strlen(text));
        copied = value.data + value.size;
    }
    at = mempcpy(at, copied, (size_t)(input.data.data + input.data.size - copied));
    buffer_free(&found);
    input.data = span_between(start, at);
    input.personal = personal;
    input.personal_count = count;
    return input;
}

struct blotting {
    struct arena *arena;
    struct span output;
    uint8_t *copy;
    bool is_incomplete;
};

static void blot(void *context, size_t owner, struct span text)
{
    (void)owner;
    struct blotting *blotting = context;
    struct pointer path;
    /* A path may be too long to parse, or lead through a key that reads as a wildcard. */
    if (pointer_parse(text, blotting->arena, &path, &error) || pointer_wildcards(&path) > 0) {
        blotting->is_incomplete = true;
        return;
    }
    struct buffer found = find_all(blotting->output, &path);
    CHECK(found.size > 0);
    for (size_t i = 0; i < BUFFER_COUNT(&found, struct span); i++) {
        struct span value = BUFFER_ITEMS(&found, struct span)[i];
        memset(blotting->copy + (value.data - blotting->output.data), ' ', value.size);
    }
    buffer_free(&found);
}

static void check_personal(struct trial *trial, struct chain_input input,
                           const struct pointer *path)
{
    run(trial, with_personal(input, path, "null", trial->arena));
    struct span output = run(trial, with_personal(input, path, SECRET, trial->arena));
    if (output.data == NULL)
        return;
    char *copy = arena_text(trial->arena, output);
    struct blotting blotting = {trial->arena, output, (uint8_t *)copy, false};
    tree_each_personal(&trial->chain.tree, false, blot, &blotting);
    CHECK(blotting.is_incomplete || strstr(copy, SECRET_LETTER) == NULL);
}

void fuzz(struct span input, struct arena *arena)
{
    bool spells_secret = memmem(input.data, input.size, SECRET_LETTER, 4) != NULL;
    struct span document = take_part(&input, '\n', arena);
    struct span payload = take_part(&input, '\n', arena);
    struct schema *schema;
    if (is_refused(schema_read(document, &schema, &error)))
        return;
    struct rules all = schema_rules(schema);
    if (can_apply(schema, arena) && all.count > 0 && json_check(payload, JSON_MAX_DEPTH, NULL)) {
        struct trial trial = {.arena = arena, .rules = rules_of_type(all, all.items->type)};
        struct chain_input event = {.data = payload,
                                    .is_json = true,
                                    .version = all.items->version,
                                    .to_version = chain_latest_version(trial.rules),
                                    .max_bytes = MAX_BYTES};
        struct pointer path;
        check_by_versions(&trial, event);
        if (!spells_secret && pointer_parse(input, arena, &path, &error) == STATUS_OK)
            check_personal(&trial, event, &path);
        chain_free(&trial.chain);
    }
    schema_release(schema);
}
