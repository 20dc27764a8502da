#include "clients/cli/selector.h"

#include "clients/cli/list.h"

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
