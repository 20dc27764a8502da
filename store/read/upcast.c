#include "store/read/upcast.h"

/* How exactly the places of personal values are given. Each is tried until there are few enough. */
enum detail {
    DETAIL_EXACT,
    DETAIL_ANY_INDEX,
    DETAIL_WHOLE_PAYLOAD
};

/* The paths of the personal values after the steps. */
struct paths {
    struct arena *arena;
    enum detail detail;
    bool overflowed;
    size_t count;
    size_t bytes;
    struct {
        size_t part;
        struct span path;
    } found[PERSONAL_MAX_PLACES];
};

enum {
    MAX_PATH_BYTES = 128 * 1024
};

static void note_path(void *context, size_t part, struct span path)
{
    struct paths *paths = context;
    if (paths->detail == DETAIL_WHOLE_PAYLOAD)
        path.size = 0;
    for (size_t i = paths->count; i-- > 0 && !paths->overflowed;)
        if (paths->found[i].part == part && span_equals(paths->found[i].path, path))
            return;
    paths->overflowed |=
        paths->count == COUNT_OF(paths->found) || paths->bytes + path.size > MAX_PATH_BYTES;
    if (paths->overflowed)
        return;
    paths->bytes += path.size;
    paths->found[paths->count].part = part;
    paths->found[paths->count++].path = arena_copy(paths->arena, path);
}

static void find_paths(struct chain *chain, struct paths *paths)
{
    paths->arena = &chain->arena;
    paths->overflowed = true;
    for (paths->detail = DETAIL_EXACT; paths->overflowed && paths->detail <= DETAIL_WHOLE_PAYLOAD;
         paths->detail++) {
        paths->overflowed = false;
        paths->count = paths->bytes = 0;
        tree_each_personal(&chain->tree, paths->detail != DETAIL_EXACT, note_path, paths);
    }
}

/* The part's subject and metadata keys as they were, with the new paths. */
static struct span moved_marks(struct upcasting *upcasting, const struct opened_part *part,
                               size_t number, const struct paths *paths)
{
    struct buffer *marks = &upcasting->chain.scratch;
    marks->size = 0;
    wire_add_bytes_field(marks, PERSONAL_SUBJECT, part->subject);
    size_t subject_bytes = marks->size;
    for (size_t i = 0; i < paths->count; i++)
        if (paths->found[i].part == number)
            wire_add_bytes_field(marks, PERSONAL_PATHS, paths->found[i].path);
    struct span stored = part->marks;
    for (struct wire_field field; wire_read_field(&stored, &field);)
        if (field.number == PERSONAL_METADATA_KEYS)
            wire_add_bytes_field(marks, field.number, field.bytes);
    return marks->size > subject_bytes ? arena_copy(paths->arena, buffer_span(marks))
                                       : (struct span){0};
}

static const struct span *move_marks(struct upcasting *upcasting, const struct opened *opened)
{
    struct span *marks =
        arena_allocate(&upcasting->chain.arena, opened->part_count * sizeof *marks);
    bool can_move = opened->holes->kind == HOLE_VALUE;
    struct paths paths;
    if (can_move)
        find_paths(&upcasting->chain, &paths);
    for (size_t i = 0; i < opened->part_count; i++)
        marks[i] = can_move ? moved_marks(upcasting, &opened->parts[i], i, &paths)
                            : opened->parts[i].marks;
    return marks;
}

const struct upcast *upcasting_run(struct upcasting *upcasting, struct rules rules,
                                   const struct entry *entry, const struct opened *opened,
                                   uint64_t to_version, size_t event_bytes)
{
    upcasting->personal.size = 0;
    for (size_t i = 0;
         opened != NULL && i < opened->hole_count && opened->holes[i].kind == HOLE_VALUE; i++) {
        const struct hole *hole = &opened->holes[i];
        *BUFFER_PUSH(&upcasting->personal, struct personal_value) =
            (struct personal_value){hole->value, hole->part, hole->fate != FATE_SHOWN};
    }
    struct chain_input input = {
        .data = opened != NULL ? opened->data : entry->data,
        .is_json = text_is_json_media_type(entry->content_type),
        .version = entry->schema_version,
        .to_version = to_version,
        .personal = BUFFER_ITEMS(&upcasting->personal, struct personal_value),
        .personal_count = BUFFER_COUNT(&upcasting->personal, struct personal_value),
    };
    size_t other_bytes = entry->event.size - entry->data.size;
    for (size_t i = 0; opened != NULL && i < opened->hole_count; i++)
        other_bytes += opened->holes[i].kind == HOLE_METADATA ? opened->holes[i].value.size : 0;
    input.max_bytes = event_bytes > other_bytes ? event_bytes - other_bytes : 0;

    if (chain_run(&upcasting->chain, rules, &input, &upcasting->error) != STATUS_OK)
        upcasting->upcast = (struct upcast){.failure = upcasting->error.message};
    else
        upcasting->upcast =
            (struct upcast){.version = to_version,
                            .data = buffer_span(&upcasting->chain.data),
                            .marks = opened != NULL ? move_marks(upcasting, opened) : NULL};
    return &upcasting->upcast;
}

void upcasting_free(struct upcasting *upcasting)
{
    chain_free(&upcasting->chain);
    buffer_free(&upcasting->personal);
}
