#include "base/schema/mapping.h"

#include <stdlib.h>

#include "base/schema/value.h"

struct mapping_row {
    struct span key;
    struct span value;
};

static int compare_rows(const void *left, const void *right)
{
    return span_compare(((const struct mapping_row *)left)->key,
                        ((const struct mapping_row *)right)->key);
}

static bool read_pair(struct span pair, struct span *old, struct span *new)
{
    if (json_kind(pair) != JSON_ARRAY)
        return false;
    struct json_walk walk = json_walk(pair);
    return json_next_element(&walk, old) && json_next_element(&walk, new) &&
           !json_next_element(&walk, &pair);
}

/* Returns NULL, or what is wrong with `values`. */
static const char *read_rows(struct span values, struct arena *arena, struct buffer *rows,
                             struct buffer *key)
{
    static const char NO_TABLE[] = "must be an object, or an array of [old, new] pairs";
    if (!value_is_container(values))
        return NO_TABLE;
    struct json_walk walk = json_walk(values);
    for (struct span old, new; json_next_element(&walk, &old);) {
        if (json_kind(values) == JSON_OBJECT ? !json_next_element(&walk, &new)
                                             : !read_pair(old, &old, &new))
            return NO_TABLE;
        /* What it gave would rest on personal values within, and yet be nobody's. */
        if (value_is_container(old))
            return "cannot have an array or an object as an old value";
        key->size = 0;
        value_add_key(key, old);
        *BUFFER_PUSH(rows, struct mapping_row) =
            (struct mapping_row){arena_copy(arena, buffer_span(key)), new};
    }
    return rows->size > 0 ? NULL : "is empty";
}

enum status mapping_read(struct span values, struct arena *arena, struct mapping *mapping,
                         struct error *error)
{
    struct buffer rows = {0};
    struct buffer key = {0};
    const char *fault = read_rows(values, arena, &rows, &key);
    mapping->count = BUFFER_COUNT(&rows, struct mapping_row);
    if (fault == NULL)
        qsort(rows.data, mapping->count, sizeof *mapping->rows, compare_rows);
    mapping->rows = (const void *)arena_take(arena, &rows).data;
    buffer_free(&key);
    for (size_t i = 1; fault == NULL && i < mapping->count; i++)
        if (compare_rows(&mapping->rows[i - 1], &mapping->rows[i]) == 0)
            fault = "has the same old value twice";
    return fault == NULL ? STATUS_OK : error_invalid(error, "values", "%s", fault);
}

struct span mapping_find(const struct mapping *mapping, struct span old, struct buffer *scratch)
{
    if (value_is_container(old))
        return (struct span){0};
    scratch->size = 0;
    value_add_key(scratch, old);
    struct mapping_row wanted = {.key = buffer_span(scratch)};
    const struct mapping_row *row =
        bsearch(&wanted, mapping->rows, mapping->count, sizeof wanted, compare_rows);
    return row != NULL ? row->value : (struct span){0};
}
