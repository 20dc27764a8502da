#include "base/pointer.h"

static size_t index_of(struct span name)
{
    uint64_t index;
    bool is_number = name.size > 0 && (name.size == 1 || name.data[0] != '0') &&
                     json_uint64(name, &index) && index < POINTER_NO_INDEX;
    return is_number ? index : POINTER_NO_INDEX;
}

/* Takes the token that `*text` starts with, after its slash. */
static bool take_token(struct span *text, struct arena *arena, struct pointer_token *token)
{
    uint8_t *name = arena_allocate(arena, text->size);
    size_t size = 0;
    size_t at = 1;
    for (; at < text->size && text->data[at] != '/'; at++) {
        name[size++] = text->data[at];
        if (text->data[at] != '~')
            continue;
        if (++at == text->size || (text->data[at] != '0' && text->data[at] != '1'))
            return false;
        name[size - 1] = text->data[at] == '0' ? '~' : '/';
    }
    *text = span_from(*text, at);
    token->name = span_of(name, size);
    token->index = index_of(token->name);
    token->is_wildcard = span_is(token->name, "*");
    return true;
}

enum status pointer_parse(struct span text, struct arena *arena, struct pointer *pointer,
                          struct error *error)
{
    enum {
        MAX_BYTES = 255
    };
    if (text.size > MAX_BYTES)
        return error_set(error, STATUS_INVALID, "is longer than %d bytes", MAX_BYTES);
    if (text.size > 0 && text.data[0] != '/')
        return error_set(error, STATUS_INVALID,
                         "is not a JSON Pointer: it must start with \"/\", as in /address/street");
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '/';
    struct pointer_token *tokens = arena_allocate(arena, count * sizeof *tokens);
    *pointer = (struct pointer){text, tokens, count};
    for (size_t i = 0; i < count; i++)
        if (!take_token(&text, arena, &tokens[i]))
            return error_set(error, STATUS_INVALID,
                             "is not a JSON Pointer: write \"~\" as ~0, and \"/\" in a key as ~1");
    return STATUS_OK;
}

size_t pointer_wildcards(const struct pointer *pointer)
{
    size_t count = 0;
    for (size_t i = 0; i < pointer->count; i++)
        count += pointer->tokens[i].is_wildcard;
    return count;
}

static bool covers_index(const struct pointer_token *wildcard, const struct pointer_token *other)
{
    return wildcard->is_wildcard && other->index != POINTER_NO_INDEX;
}

bool pointer_overlaps(const struct pointer *left, const struct pointer *right)
{
    for (size_t i = 0; i < left->count && i < right->count; i++) {
        const struct pointer_token *one = &left->tokens[i];
        const struct pointer_token *other = &right->tokens[i];
        if (!span_equals(one->name, other->name) && !covers_index(one, other) &&
            !covers_index(other, one))
            return false;
    }
    return true;
}

void pointer_add_token(struct buffer *output, struct span name)
{
    buffer_add_byte(output, '/');
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == '~' || name.data[i] == '/')
            buffer_add_text(output, name.data[i] == '~' ? "~0" : "~1");
        else
            buffer_add_byte(output, name.data[i]);
    }
}

struct search {
    const struct pointer *const *pointers;
    pointer_visit_fn *visit;
    void *context;
};

/* The numbers of the pointers that lead to some value. */
struct trail {
    size_t count;
    uint16_t which[POINTER_FIND_MAX];
};

static bool can_enter(const struct pointer_token *token, enum json_kind kind)
{
    if (kind == JSON_ARRAY)
        return token->is_wildcard || token->index != POINTER_NO_INDEX;
    return kind == JSON_OBJECT && !token->is_wildcard;
}

/* Reports the pointers that end at `value`, and leaves those that go on in `trail`. */
static bool arrive(const struct search *search, struct span value, size_t depth,
                   struct trail *trail)
{
    enum json_kind kind = json_kind(value);
    bool is_empty_array =
        kind == JSON_ARRAY && json_trim(span_of(value.data + 1, value.size - 2)).size == 0;
    size_t going_on = 0;
    for (size_t i = 0; i < trail->count; i++) {
        const struct pointer *pointer = search->pointers[trail->which[i]];
        enum pointer_outcome outcome = POINTER_MISMATCH;
        if (pointer->count == depth) {
            outcome = POINTER_FOUND;
        } else if (kind == JSON_NULL || (is_empty_array && pointer->tokens[depth].is_wildcard)) {
            outcome = POINTER_STOPPED;
        } else if (can_enter(&pointer->tokens[depth], kind)) {
            trail->which[going_on++] = trail->which[i];
            continue;
        }
        if (!search->visit(search->context, trail->which[i], outcome, value))
            return false;
    }
    trail->count = going_on;
    return true;
}

static bool follow(const struct search *search, struct span value, size_t depth,
                   struct trail *trail, const struct json_outline *outline);

/* Follows those of `trail` that lead to a member, or to an element if it has no key. */
static inline bool enter(const struct search *search, struct json_pair child, size_t index,
                         size_t depth, const struct trail *trail)
{
    struct trail next;
    next.count = 0;
    for (size_t i = 0; i < trail->count; i++) {
        const struct pointer_token *token = &search->pointers[trail->which[i]]->tokens[depth];
        if (child.key.size > 0 ? json_string_equals(child.key, token->name)
                               : token->is_wildcard || token->index == index)
            next.which[next.count++] = trail->which[i];
    }
    return next.count == 0 || follow(search, child.value, depth + 1, &next, NULL);
}

static uint64_t initial_bit(uint8_t byte)
{
    return UINT64_C(1) << byte % 64;
}

/* A key whose first byte has no bit here is on no pointer's way. */
static uint64_t initials_of(const struct search *search, size_t depth, const struct trail *trail)
{
    uint64_t initials = initial_bit('\\');
    for (size_t i = 0; i < trail->count; i++) {
        struct span name = search->pointers[trail->which[i]]->tokens[depth].name;
        initials |= initial_bit(name.size > 0 ? name.data[0] : '"');
    }
    return initials;
}

/* `outline` is the value's, or NULL. */
static bool follow(const struct search *search, struct span value, size_t depth,
                   struct trail *trail, const struct json_outline *outline)
{
    if (!arrive(search, value, depth, trail))
        return false;
    if (trail->count == 0)
        return true;

    struct json_walk walk = json_walk(value);
    uint64_t initials = outline != NULL ? initials_of(search, depth, trail) : 0;
    for (size_t i = 0; outline != NULL && i < outline->count; i++) {
        struct json_pair member = outline->members[i];
        if ((initials & initial_bit(member.key.data[1])) != 0 &&
            !enter(search, member, i, depth, trail))
            return false;
        walk.at = member.value.data + member.value.size;
    }
    bool is_object = json_kind(value) == JSON_OBJECT;
    struct json_pair child = {0};
    for (size_t index = 0; is_object ? json_next_member(&walk, &child.key, &child.value)
                                     : json_next_element(&walk, &child.value);
         index++)
        if (!enter(search, child, index, depth, trail))
            return false;
    return true;
}

static bool find(const struct search *search, struct span root, size_t count,
                 const struct json_outline *outline)
{
    struct trail trail;
    for (trail.count = 0; trail.count < count; trail.count++)
        trail.which[trail.count] = (uint16_t)trail.count;
    return follow(search, root, 0, &trail, outline);
}

bool pointer_find(struct span root, const struct pointer *const *pointers, size_t count,
                  pointer_visit_fn *visit, void *context)
{
    return find(&(struct search){pointers, visit, context}, root, count, NULL);
}

FLATTENED bool pointer_find_outlined(const struct json_outline *root,
                                     const struct pointer *const *pointers, size_t count,
                                     pointer_visit_fn *visit, void *context)
{
    return find(&(struct search){pointers, visit, context}, root->value, count, root);
}
