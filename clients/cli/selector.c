#include "clients/cli/selector.h"

#include "clients/cli/list.h"

const char *take_version_cap(char *text, void *target, struct arena *arena)
{
    struct version_caps *caps = target;
    Quipu__V1__ReadRequest__MaxVersionsEntry *cap =
        message_new(&quipu__v1__read_request__max_versions_entry__descriptor, arena);
    char *equals = strrchr(text, '=');
    if (equals == NULL || equals == text ||
        take_schema_version(equals + 1, &cap->value, arena) != NULL)
        return "is not a type and a schema version, such as ItemAdded=2";
    cap->key = arena_text(arena, span_of(text, (size_t)(equals - text)));
    for (size_t i = 0; i < caps->count; i++)
        if (strcmp(caps->entries[i]->key, cap->key) == 0)
            return "names a type that has a limit already";
    caps->entries = list_grow(arena, caps->entries, caps->count);
    caps->entries[caps->count++] = cap;
    return NULL;
}

Quipu__V1__Query *selector_query(const struct selector *selector, struct arena *arena)
{
    if (selector->stream == NULL && selector->category == NULL && selector->types.count == 0 &&
        selector->tags.count == 0)
        return NULL;
    Quipu__V1__QueryItem *item = message_new(&quipu__v1__query_item__descriptor, arena);
    item->stream = selector->stream;
    item->category = selector->category;
    item->types = selector->types.names;
    item->n_types = selector->types.count;
    item->tags = selector->tags.names;
    item->n_tags = selector->tags.count;

    Quipu__V1__Query *query = message_new(&quipu__v1__query__descriptor, arena);
    query->items = list_grow(arena, NULL, 0);
    query->items[query->n_items++] = item;
    return query;
}
