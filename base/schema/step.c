/* Compiles a step, and runs it once for each element of its wildcards. */
#include "base/schema/step.h"

#include "base/schema/fields.h"
#include "base/schema/value.h"

enum {
    MAX_DIGITS = 30,
    MAX_LISTED_PATHS = 64,
    MAX_WILDCARDS = 128
};

/* An opened container takes about a hundred bytes for each member, however small that is. */
enum {
    MAX_ARENA_BYTES = 256 * 1024 * 1024
};

/* Of running a step once, apart from what it counts itself. */
enum {
    STEP_WORK = 32
};

static const char *const FIELD_NAMES[STEP_FIELD_COUNT + 1] = {
    "op",     "from", "path",      "paths",    "value", "values",
    "digits", "to",   "separator", "optional", NULL};

static enum status find_operation(struct span object, const struct operation **operation,
                                  struct error *error)
{
    struct span name = {0};
    if (json_kind(object) != JSON_OBJECT)
        return error_set(error, STATUS_INVALID, "must be an object");
    json_member(object, "op", &name);
    TRY(fields_expect(name, JSON_STRING, "op", error));
    struct buffer known = {0};
    for (*operation = OPERATIONS; (*operation)->name != NULL; ++*operation) {
        if (json_string_equals(name, span_text((*operation)->name)))
            break;
        buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", (*operation)->name);
    }
    enum status status = STATUS_OK;
    if ((*operation)->name == NULL)
        status = error_invalid(error, "op", "%.*s is an unknown operation; there are %s",
                               SPAN_ARGS(fields_shorten(name)), buffer_text(&known));
    buffer_free(&known);
    return status;
}

/* Leaves in `fields` just those that the operation takes, and writes the step from them. */
static enum status pick_fields(struct span object, const struct operation *operation,
                               struct span fields[STEP_FIELD_COUNT], struct buffer *text,
                               struct error *error)
{
    bool is_standard = (operation->traits & IS_STANDARD) != 0;
    unsigned takes = operation->needs | operation->takes | 1U << STEP_OP | 1U << STEP_OPTIONAL;
    TRY((is_standard ? fields_read_known : fields_read)(object, FIELD_NAMES, fields, error));
    for (unsigned i = 0; i < STEP_FIELD_COUNT; i++) {
        bool is_given = fields[i].size > 0;
        if (!is_given && (operation->needs & 1U << i) != 0)
            return error_invalid(error, FIELD_NAMES[i], "is missing");
        if (is_given && (takes & 1U << i) == 0 && !is_standard)
            return error_invalid(error, FIELD_NAMES[i], "is not a field of \"%s\"",
                                 operation->name);
        if ((takes & 1U << i) == 0 || (i == STEP_OPTIONAL && span_is(fields[i], "false")))
            fields[i] = (struct span){0};
        if (fields[i].size == 0)
            continue;
        buffer_printf(text, "%c\"%s\":", i == STEP_OP ? '{' : ',', FIELD_NAMES[i]);
        value_add_compact(text, fields[i]);
    }
    buffer_add_byte(text, '}');
    return STATUS_OK;
}

static enum status read_pointers(struct span value, bool is_list, const char *field,
                                 struct arena *arena, const struct pointer **result, size_t *count,
                                 struct error *error)
{
    struct span *elements = &value;
    *count = 1;
    if (is_list)
        TRY(fields_list(value, field, arena, &elements, count, error));
    if (*count == 0 || *count > MAX_LISTED_PATHS)
        return error_invalid(error, field, "must have from 1 to %d paths", MAX_LISTED_PATHS);
    struct pointer *pointers = arena_new(arena, *count, sizeof *pointers);
    for (size_t i = 0; i < *count; i++)
        TRY(fields_pointer(elements[i], field, arena, &pointers[i], error));
    *result = pointers;
    return STATUS_OK;
}

static size_t wildcard_depth(const struct pointer *pointer)
{
    size_t depth = pointer->count;
    while (depth > 0 && !pointer->tokens[depth - 1].is_wildcard)
        depth--;
    return depth;
}

/* True if `pointer` goes through the same arrays as the step's target: all of them, or the first.
 */
static bool is_in_step(const struct step *step, const struct pointer *pointer, bool through_all)
{
    size_t depth = wildcard_depth(pointer);
    if (depth > step->wildcard_depth || (through_all && depth < step->wildcard_depth))
        return false;
    for (size_t i = 0; i < depth; i++)
        if (!span_equals(pointer->tokens[i].name, step->targets->tokens[i].name))
            return false;
    return true;
}

static enum status check_wildcards(struct step *step, struct error *error)
{
    static const char APART[] =
        "must go through the same arrays as the step's other paths, with the same *";
    unsigned traits = step->operation->traits;
    step->wildcard_depth = wildcard_depth(step->targets);
    for (size_t i = 0; i < step->target_count; i++) {
        const struct pointer *target = &step->targets[i];
        if (!is_in_step(step, target, true))
            return error_invalid(error, "paths", APART);
        if ((traits & MAKES_TARGET) != 0 && target->count > 0 &&
            target->count == step->wildcard_depth)
            return error_invalid(error, "path", "cannot end in * for \"%s\"",
                                 step->operation->name);
    }
    for (size_t i = 0; i < step->source_count; i++)
        if (!is_in_step(step, &step->sources[i], (traits & REMOVES_SOURCE) != 0))
            return error_invalid(error, "from", APART);
    return STATUS_OK;
}

static void write_labels(struct step *step, struct arena *arena)
{
    struct span *labels = arena_new(arena, step->target_count, sizeof *labels);
    struct buffer text = {0};
    for (size_t i = 0; i < step->target_count; i++) {
        const struct pointer *target = &step->targets[i];
        if (target->count == 0)
            continue;
        text.size = 0;
        json_add_string(&text, target->tokens[target->count - 1].name);
        buffer_add_byte(&text, ':');
        labels[i] = arena_copy(arena, buffer_span(&text));
    }
    buffer_free(&text);
    step->labels = labels;
}

static enum status read_paths(const struct span *fields, struct arena *arena, struct step *step,
                              struct error *error)
{
    step->has_paths = fields[STEP_PATHS].size > 0;
    if (step->has_paths && fields[STEP_PATH].size > 0)
        return error_invalid(error, "paths", "cannot be given together with path");
    enum step_field target = step->has_paths ? STEP_PATHS : STEP_PATH;
    TRY(read_pointers(fields[target], step->has_paths, FIELD_NAMES[target], arena, &step->targets,
                      &step->target_count, error));
    if (fields[STEP_FROM].size > 0)
        TRY(read_pointers(fields[STEP_FROM], (step->operation->traits & HAS_SOURCES) != 0, "from",
                          arena, &step->sources, &step->source_count, error));
    write_labels(step, arena);
    return check_wildcards(step, error);
}

static enum status read_digits(struct span value, int *digits, struct error *error)
{
    uint64_t size;
    bool is_negative = value.data[0] == '-';
    if (!json_uint64(span_from(value, is_negative), &size) || size > MAX_DIGITS)
        return error_invalid(error, "digits", "must be a whole number from -%d to %d", MAX_DIGITS,
                             MAX_DIGITS);
    *digits = is_negative ? -(int)size : (int)size;
    return STATUS_OK;
}

static enum status read_kind(struct span value, enum json_kind *kind, struct error *error)
{
    static const char *const names[] = {
        [JSON_BOOLEAN] = "boolean", [JSON_NUMBER] = "number", [JSON_STRING] = "string"};
    for (*kind = JSON_BOOLEAN; *kind <= JSON_STRING && json_kind(value) == JSON_STRING; ++*kind)
        if (json_string_equals(value, span_text(names[*kind])))
            return STATUS_OK;
    return error_invalid(error, "to", "must be \"string\", \"number\" or \"boolean\"");
}

static enum status read_arguments(const struct span *fields, struct arena *arena, struct step *step,
                                  struct error *error)
{
    /* From the compact text, so that a constant reads the same before and after a restart. */
    struct span values;
    json_member(step->text, "value", &step->value);
    if (json_member(step->text, "values", &values))
        TRY(mapping_read(values, arena, &step->mapping, error));
    step->is_optional = fields[STEP_OPTIONAL].size > 0;
    if (step->is_optional)
        TRY(fields_expect(fields[STEP_OPTIONAL], JSON_BOOLEAN, "optional", error));
    if (fields[STEP_DIGITS].size > 0)
        TRY(read_digits(fields[STEP_DIGITS], &step->digits, error));
    if (fields[STEP_TO].size > 0)
        TRY(read_kind(fields[STEP_TO], &step->to, error));
    if (fields[STEP_SEPARATOR].size > 0)
        TRY(fields_text(fields[STEP_SEPARATOR], "separator", arena, &step->separator, error));
    if ((step->operation->needs & 1U << STEP_SEPARATOR) != 0 && step->separator.size == 0)
        return error_invalid(error, "separator", "is empty");
    return read_paths(fields, arena, step, error);
}

enum status step_read(struct span object, struct arena *arena, struct step *step,
                      struct error *error)
{
    *step = (struct step){0};
    TRY(find_operation(object, &step->operation, error));
    struct span fields[STEP_FIELD_COUNT];
    struct buffer text = {0};
    enum status status = pick_fields(object, step->operation, fields, &text, error);
    step->text = arena_take(arena, &text);
    TRY(status);
    return read_arguments(fields, arena, step, error);
}

static const char TOO_LONG[] = "the steps would take too long over one event";

struct running {
    struct stepping at;
    size_t *indexes;
};

static const char *unless_optional(const struct step *step, const char *fault)
{
    return fault == STEP_ABSENT && step->is_optional ? NULL : fault;
}

static const char *run_once(const struct running *running)
{
    const struct stepping *at = &running->at;
    const char *fault = unless_optional(at->step, at->step->operation->run(at));
    if (!tree_spend(at->tree, STEP_WORK))
        return TOO_LONG;
    if (fault == NULL && at->tree->bytes > at->max_bytes)
        return "the event would outgrow its limit of 2 MiB";
    if (fault == NULL && at->tree->is_too_deep)
        return "the payload would nest more than 256 deep";
    if (fault == NULL && at->tree->arena->size > MAX_ARENA_BYTES)
        return "the steps would take too much memory over one event";
    return fault;
}

/* The first `bound` wildcards have their indexes, and lie before the token `depth`. */
static const char *run_from(const struct running *running, size_t depth, size_t bound)
{
    const struct step *step = running->at.step;
    while (depth < step->wildcard_depth && !step->targets->tokens[depth].is_wildcard)
        depth++;
    if (depth == step->wildcard_depth)
        return run_once(running);

    struct place array = tree_find(running->at.tree, step->targets, depth, running->indexes);
    if (!tree_spend(running->at.tree, STEP_WORK))
        return TOO_LONG;
    if (array.kind == PLACE_FREE || array.kind == PLACE_NOWHERE)
        return unless_optional(step, STEP_ABSENT);
    if (json_kind(array.node->text) == JSON_NULL)
        return NULL;
    if (json_kind(array.node->text) != JSON_ARRAY)
        return "* needs an array";
    tree_open(running->at.tree, array.node);
    /* From the end, so that removing an element moves none that is yet to come. */
    const char *fault = NULL;
    for (size_t index = array.node->count; fault == NULL && index-- > 0;) {
        running->indexes[bound] = index;
        fault = run_from(running, depth + 1, bound + 1);
    }
    return fault;
}

const char *step_run(const struct step *step, struct tree *tree, size_t max_bytes)
{
    size_t indexes[MAX_WILDCARDS];
    tree->recall_count = 0;
    struct running running = {{tree, step, indexes, max_bytes}, indexes};
    return step->wildcard_depth == 0 ? run_once(&running) : run_from(&running, 0, 0);
}
