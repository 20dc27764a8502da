/* What each step does. A step on or beneath a hidden value, one that is erased or withheld, leaves
 * null; and whatever is made from a personal value is personal too. */
#include "base/schema/decimal.h"
#include "base/schema/step.h"
#include "base/schema/value.h"

/* Of a byte that may be taken for a digit. */
enum {
    DIGIT_WORK = 4
};

const char STEP_ABSENT[] = "the value is absent";

static struct place find(const struct stepping *at, const struct pointer *pointer)
{
    return tree_find(at->tree, pointer, pointer->count, at->indexes);
}

static bool is_absent(struct place place)
{
    return place.kind == PLACE_FREE || place.kind == PLACE_NOWHERE;
}

static bool is_hidden(struct place place)
{
    return !is_absent(place) && place.node->is_hidden;
}

static struct buffer *start_text(const struct stepping *at)
{
    at->tree->scratch->size = 0;
    return at->tree->scratch;
}

static struct span keep_text(const struct stepping *at)
{
    return arena_copy(at->tree->arena, buffer_span(at->tree->scratch));
}

static struct node made_from(const struct node *source, struct span text)
{
    return (struct node){.text = text, .owners = source->owners, .is_hidden = source->is_hidden};
}

/* `target` is the number of one of the step's. */
static const char *put(const struct stepping *at, size_t target, struct node value)
{
    struct place place = find(at, &at->step->targets[target]);
    /* It may have been absent before it was hidden, and an optional step must still pass. */
    if (place.kind == PLACE_NOWHERE && value.is_hidden)
        return STEP_ABSENT;
    if (place.kind == PLACE_NOWHERE)
        return "there is no object or array to put the value in, or its index is out of range";
    if (place.kind != PLACE_IN_HIDDEN)
        tree_add(at->tree, &place, at->step->labels[target], &value);
    return NULL;
}

/* The standard operations */

static const char *add_constant(const struct stepping *at, const struct place *place)
{
    if (place->kind == PLACE_NOWHERE)
        return STEP_ABSENT;
    bool inserts = place->container != NULL && json_kind(place->container->text) == JSON_ARRAY;
    struct node value = {.text = at->step->value};
    if (place->kind == PLACE_TAKEN && !inserts)
        value.owners = place->node->owners;
    if (inserts || !is_hidden(*place))
        tree_add(at->tree, place, at->step->labels[0], &value);
    return NULL;
}

static const char *run_add(const struct stepping *at)
{
    struct place place = find(at, at->step->targets);
    return add_constant(at, &place);
}

static const char *run_remove(const struct stepping *at)
{
    struct place place = find(at, at->step->targets);
    if (is_absent(place))
        return STEP_ABSENT;
    if (at->step->targets->count == 0)
        return "the whole payload cannot be removed";
    if (place.kind == PLACE_TAKEN)
        tree_remove(at->tree, &place);
    return NULL;
}

static const char *run_copy(const struct stepping *at)
{
    struct place source = find(at, at->step->sources);
    return is_absent(source) ? STEP_ABSENT : put(at, 0, tree_copy(at->tree, source.node));
}

static const char *run_move(const struct stepping *at)
{
    const struct pointer *from = at->step->sources;
    const struct pointer *to = at->step->targets;
    struct place source = find(at, from);
    if (is_absent(source))
        return STEP_ABSENT;
    if (from->count <= to->count && pointer_overlaps(from, to))
        return from->count == to->count ? NULL : "a value cannot be moved into itself";
    struct node value = *source.node;
    if (source.kind == PLACE_TAKEN)
        tree_remove(at->tree, &source);
    return put(at, 0, value);
}

static const char *run_test(const struct stepping *at)
{
    struct place place = find(at, at->step->targets);
    if (is_absent(place))
        return STEP_ABSENT;
    if (tree_hides(at->tree, place.node) ||
        value_equals_within(tree_text(at->tree, place.node), at->step->value, &at->tree->work_left))
        return NULL;
    return "the value is not the one tested for";
}

static const char *run_default(const struct stepping *at)
{
    struct place place = find(at, at->step->targets);
    return is_absent(place) ? add_constant(at, &place) : NULL;
}

/* Operations that change a value where it is */

/* Sets `*changed`, or leaves it empty to keep the value. */
typedef const char *change_fn(const struct stepping *at, const struct node *node,
                              struct span *changed);

static const char *change(const struct stepping *at, change_fn *make)
{
    struct place place = find(at, at->step->targets);
    if (is_absent(place))
        return STEP_ABSENT;
    struct span changed = {0};
    tree_spend(at->tree, place.node->text.size * DIGIT_WORK);
    const char *fault = is_hidden(place) ? NULL : make(at, place.node, &changed);
    if (fault == NULL && changed.size > 0) {
        struct node value = made_from(place.node, changed);
        tree_replace(at->tree, &place, &value);
    }
    return fault;
}

static const char *replace(const struct stepping *at, const struct node *node, struct span *changed)
{
    (void)node;
    *changed = at->step->value;
    return NULL;
}

/* A number, or what a string stands for. */
static struct span unquoted(const struct stepping *at, struct span value)
{
    if (json_kind(value) != JSON_STRING)
        return value;
    if (memchr(value.data, '\\', value.size) == NULL)
        return span_of(value.data + 1, value.size - 2);
    json_unescape(value, start_text(at));
    return keep_text(at);
}

static const char *write_decimal(const struct stepping *at, struct decimal number, bool trim,
                                 struct span *text)
{
    if (!decimal_write(number, trim, start_text(at)))
        return "the number's exponent is too large";
    *text = keep_text(at);
    return NULL;
}

static const char *scale(const struct stepping *at, const struct node *node, struct span *changed)
{
    struct decimal number;
    if (json_kind(node->text) == JSON_NULL)
        return NULL;
    if (!decimal_parse(unquoted(at, node->text), &number))
        return "the value is not a decimal number";
    number.exponent += at->step->digits;
    if (at->step->digits >= 0 && !decimal_is_whole(number))
        return "the result would be inexact: the value has more decimals than the step shifts";
    return write_decimal(at, number, at->step->digits >= 0, changed);
}

static const char *to_number(const struct stepping *at, struct span value, struct span *changed)
{
    struct span text = unquoted(at, value);
    struct decimal number;
    if (json_kind(value) == JSON_BOOLEAN)
        text = span_text(span_is(value, "true") ? "1" : "0");
    if (!decimal_parse(text, &number))
        return "the value is not a decimal number";
    *changed = text;
    return json_check(text, 0, NULL) ? NULL : write_decimal(at, number, false, changed);
}

static const char *to_boolean(const struct stepping *at, struct span value, struct span *changed)
{
    struct span text = unquoted(at, value);
    bool is_true = span_is(text, "true") || span_is(text, "1");
    if (!is_true && !span_is(text, "false") && !span_is(text, "0"))
        return "the value is not true, false, 1 or 0";
    *changed = span_text(is_true ? "true" : "false");
    return NULL;
}

static const char *convert(const struct stepping *at, const struct node *node, struct span *changed)
{
    enum json_kind kind = json_kind(node->text);
    if (kind == JSON_NULL || kind == at->step->to)
        return NULL;
    if (kind == JSON_ARRAY || kind == JSON_OBJECT)
        return "the value is an array or an object";
    if (at->step->to != JSON_STRING)
        return (at->step->to == JSON_NUMBER ? to_number : to_boolean)(at, node->text, changed);
    json_add_string(start_text(at), node->text);
    *changed = keep_text(at);
    return NULL;
}

static const char *map(const struct stepping *at, const struct node *node, struct span *changed)
{
    *changed = mapping_find(&at->step->mapping, node->text, at->tree->scratch);
    return NULL;
}

static const char *run_replace(const struct stepping *at)
{
    return change(at, replace);
}

static const char *run_scale(const struct stepping *at)
{
    return change(at, scale);
}

static const char *run_convert(const struct stepping *at)
{
    return change(at, convert);
}

static const char *run_map(const struct stepping *at)
{
    return change(at, map);
}

/* Strings. Null in gives null out. */

static void add_owners(const struct stepping *at, struct node *joined, const struct node *source)
{
    joined->is_hidden |= source->is_hidden;
    for (const struct owners *each = source->owners; each != NULL; each = each->next) {
        const struct owners *known = joined->owners;
        while (known != NULL && known->owner != each->owner)
            known = known->next;
        if (known != NULL)
            continue;
        struct owners *added = arena_allocate(at->tree->arena, sizeof *added);
        *added = (struct owners){each->owner, joined->owners};
        joined->owners = added;
    }
}

static const char *run_join(const struct stepping *at)
{
    const struct step *step = at->step;
    json_add_string(start_text(at), step->separator);
    struct span separator = keep_text(at);
    struct buffer *text = start_text(at);
    struct node joined = {0};
    bool has_null = false;
    bool has_misfit = false;
    buffer_add_byte(text, '"');
    for (size_t i = 0; i < step->source_count; i++) {
        struct place source = find(at, &step->sources[i]);
        if (is_absent(source))
            return STEP_ABSENT;
        struct span piece = source.node->text;
        add_owners(at, &joined, source.node);
        has_null |= json_kind(piece) == JSON_NULL;
        has_misfit |= json_kind(piece) != JSON_NULL && json_kind(piece) != JSON_STRING;
        if (json_kind(piece) != JSON_STRING || text->size > at->max_bytes)
            continue;
        if (i > 0)
            buffer_add(text, span_of(separator.data + 1, separator.size - 2));
        buffer_add(text, span_of(piece.data + 1, piece.size - 2));
    }
    buffer_add_byte(text, '"');
    tree_spend(at->tree, text->size);
    if (has_misfit && !joined.is_hidden)
        return "a value to join is not a string";
    joined.text = has_null ? span_text("null") : keep_text(at);
    return put(at, 0, joined);
}

/* Takes what comes before the first separator, or all that is left. False if that was the last. */
static bool take_piece(struct span *text, struct span separator, struct span *piece)
{
    const uint8_t *found =
        text->size > 0 ? memmem(text->data, text->size, separator.data, separator.size) : NULL;
    *piece = found != NULL ? span_between(text->data, found) : *text;
    *text = span_from(*text, piece->size + (found != NULL ? separator.size : 0));
    return found != NULL;
}

static struct span split_into_array(const struct stepping *at, struct span text)
{
    struct buffer *array = start_text(at);
    buffer_add_byte(array, '[');
    for (bool has_more = text.size > 0; has_more;) {
        struct span piece;
        has_more = take_piece(&text, at->step->separator, &piece);
        json_add_string(array, piece);
        buffer_add_text(array, has_more ? "," : "");
    }
    buffer_add_byte(array, ']');
    return keep_text(at);
}

static const char *run_split(const struct stepping *at)
{
    const struct step *step = at->step;
    struct place place = find(at, step->sources);
    if (is_absent(place))
        return STEP_ABSENT;
    struct node source = *place.node;
    bool is_null = json_kind(source.text) == JSON_NULL;
    if (!is_null && json_kind(source.text) != JSON_STRING)
        return "the value to split is not a string";
    struct span text = unquoted(at, source.text);
    if (!step->has_paths)
        return put(at, 0, is_null ? source : made_from(&source, split_into_array(at, text)));

    const char *fault = NULL;
    for (size_t i = 0; i < step->target_count && fault == NULL; i++) {
        struct span piece = text;
        if (i + 1 < step->target_count)
            take_piece(&text, step->separator, &piece);
        json_add_string(start_text(at), piece);
        fault = put(at, i, is_null ? source : made_from(&source, keep_text(at)));
    }
    return fault;
}

enum {
    FROM = 1 << STEP_FROM,
    PATH = 1 << STEP_PATH,
    PATHS = 1 << STEP_PATHS,
    VALUE = 1 << STEP_VALUE,
    SEPARATOR = 1 << STEP_SEPARATOR,
};

const struct operation OPERATIONS[] = {
    {"add", PATH | VALUE, 0, IS_STANDARD | MAKES_TARGET, run_add},
    {"remove", PATH, 0, IS_STANDARD, run_remove},
    {"replace", PATH | VALUE, 0, IS_STANDARD, run_replace},
    {"move", FROM | PATH, 0, IS_STANDARD | MAKES_TARGET | REMOVES_SOURCE, run_move},
    {"copy", FROM | PATH, 0, IS_STANDARD | MAKES_TARGET, run_copy},
    {"test", PATH | VALUE, 0, IS_STANDARD, run_test},
    {"default", PATH | VALUE, 0, MAKES_TARGET, run_default},
    {"scale", PATH | 1 << STEP_DIGITS, 0, 0, run_scale},
    {"convert", PATH | 1 << STEP_TO, 0, 0, run_convert},
    {"map", PATH | 1 << STEP_VALUES, 0, 0, run_map},
    {"join", FROM | PATH, SEPARATOR, HAS_SOURCES | MAKES_TARGET, run_join},
    {"split", FROM | SEPARATOR, PATH | PATHS, MAKES_TARGET, run_split},
    {0},
};
