/* The input is a JSON text on the first line, and a pointer on each other. The search for all of
 * them in one pass must find what a plain search for each does. */
#include "base/pointer.h"
#include "tests/fuzz/harness/fuzz.h"

enum {
    MAX_POINTERS = 8
};

struct finds {
    struct buffer values[MAX_POINTERS]; /* struct span */
    const uint8_t *last_start;
};

static bool note(void *context, size_t which, enum pointer_outcome outcome, struct span value)
{
    struct finds *finds = context;
    CHECK(finds->last_start <= value.data);
    finds->last_start = value.data;
    if (outcome == POINTER_FOUND)
        *BUFFER_PUSH(&finds->values[which], struct span) = value;
    return true;
}

static void search_plainly(struct span value, const struct pointer *pointer, size_t depth,
                           struct buffer *found)
{
    if (depth == pointer->count) {
        *BUFFER_PUSH(found, struct span) = value;
        return;
    }
    bool is_object = json_kind(value) == JSON_OBJECT;
    if (!is_object && json_kind(value) != JSON_ARRAY)
        return;
    struct span wanted = pointer->tokens[depth].name;
    struct json_walk walk = json_walk(value);
    struct buffer name = {0};
    struct span key;
    struct span child;
    for (size_t i = 0;
         is_object ? json_next_member(&walk, &key, &child) : json_next_element(&walk, &child);
         i++) {
        name.size = 0;
        (is_object ? json_unescape(key, &name) : buffer_printf(&name, "%zu", i));
        if (span_is(wanted, "*") ? !is_object : span_equals(wanted, buffer_span(&name)))
            search_plainly(child, pointer, depth + 1, found);
    }
    buffer_free(&name);
}

static void check_spelling(const struct pointer *pointer)
{
    struct buffer text = {0};
    for (size_t i = 0; i < pointer->count; i++)
        pointer_add_token(&text, pointer->tokens[i].name);
    CHECK(span_equals(buffer_span(&text), pointer->text));
    buffer_free(&text);
}

static bool any_within(const struct buffer *inner, const struct buffer *outer)
{
    for (size_t i = 0; i < BUFFER_COUNT(inner, struct span); i++) {
        for (size_t j = 0; j < BUFFER_COUNT(outer, struct span); j++) {
            const uint8_t *start = BUFFER_ITEMS(inner, struct span)[i].data;
            struct span around = BUFFER_ITEMS(outer, struct span)[j];
            if (around.data <= start && start < around.data + around.size)
                return true;
        }
    }
    return false;
}

void fuzz(struct span input, struct arena *arena)
{
    struct span document = take_part(&input, '\n', arena);
    const struct pointer *pointers[MAX_POINTERS];
    size_t count = 0;
    while (input.size > 0 && count < MAX_POINTERS) {
        struct pointer *pointer = arena_allocate(arena, sizeof *pointer);
        if (is_refused(pointer_parse(take_part(&input, '\n', arena), arena, pointer, &error)))
            continue;
        check_spelling(pointer);
        pointers[count++] = pointer;
    }
    struct json_outline outline;
    if (!json_check_outlined(document, &outline, NULL))
        return;

    struct finds finds = {.last_start = document.data};
    CHECK(pointer_find_outlined(&outline, pointers, count, note, &finds));
    for (size_t i = 0; i < count; i++) {
        struct buffer expected = {0};
        search_plainly(json_trim(document), pointers[i], 0, &expected);
        CHECK(span_equals(buffer_span(&expected), buffer_span(&finds.values[i])));
        buffer_free(&expected);
        for (size_t j = 0; j < count; j++)
            CHECK(pointer_overlaps(pointers[i], pointers[j]) ||
                  !any_within(&finds.values[i], &finds.values[j]));
    }
    for (size_t i = 0; i < count; i++)
        buffer_free(&finds.values[i]);
}
