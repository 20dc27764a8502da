#include "store/log/query.h"

#include "base/text.h"
#include "store/log/sealed.h"

enum {
    MAX_ITEMS = 1024,
    MAX_NAMES = 4096
};

const struct query QUERY_EVERYTHING = {&(const struct query_item){0}, 1};

struct query_term query_term(enum term_kind kind, struct span name, const struct term_key *key)
{
    return (struct query_term){term_of(key, kind, name), kind, name};
}

static size_t name_count(const Quipu__V1__QueryItem *item)
{
    return (item->stream[0] != '\0') + (item->category[0] != '\0') + item->n_tags + item->n_types;
}

static enum status add_term(struct query_term **next, enum term_kind kind, const char *name,
                            const struct term_key *key, struct error *error)
{
    TRY(text_check_name(span_text(name), error));
    *(*next)++ = query_term(kind, span_text(name), key);
    return STATUS_OK;
}

static enum status build_item(const Quipu__V1__QueryItem *message, const struct term_key *key,
                              struct arena *arena, struct query_item *item, struct error *error)
{
    struct query_term *next = arena_new(arena, name_count(message), sizeof *next);
    *item = (struct query_item){next, name_count(message) - message->n_types, message->n_types};

    if (message->stream[0] && add_term(&next, TERM_STREAM, message->stream, key, error))
        return error_within(error, "stream");
    if (message->category[0] && add_term(&next, TERM_CATEGORY, message->category, key, error))
        return error_within(error, "category");
    for (size_t i = 0; i < message->n_tags; i++)
        if (add_term(&next, TERM_TAG, message->tags[i], key, error) != STATUS_OK)
            return error_within(error, "tags[%zu]", i);
    for (size_t i = 0; i < message->n_types; i++)
        if (add_term(&next, TERM_TYPE, message->types[i], key, error) != STATUS_OK)
            return error_within(error, "types[%zu]", i);
    return STATUS_OK;
}

enum status query_build(const Quipu__V1__Query *message, const struct term_key *key,
                        struct arena *arena, struct query *query, struct error *error)
{
    *query = QUERY_EVERYTHING;
    if (message == NULL || message->n_items == 0)
        return STATUS_OK;
    size_t names = 0;
    for (size_t i = 0; i < message->n_items; i++)
        names += name_count(message->items[i]);
    if (message->n_items > MAX_ITEMS || names > MAX_NAMES)
        return error_invalid(error, "items", "a query holds at most %d items and %d names",
                             MAX_ITEMS, MAX_NAMES);

    struct query_item *items = arena_new(arena, message->n_items, sizeof *items);
    for (size_t i = 0; i < message->n_items; i++)
        if (build_item(message->items[i], key, arena, &items[i], error) != STATUS_OK)
            return error_within(error, "items[%zu]", i);
    *query = (struct query){items, message->n_items};
    return STATUS_OK;
}

struct query query_of(enum term_kind kind, struct span name, const struct term_key *key,
                      struct arena *arena)
{
    struct query_term *term = arena_allocate(arena, sizeof *term);
    struct query_item *item = arena_allocate(arena, sizeof *item);
    *term = query_term(kind, name, key);
    *item = (struct query_item){term, 1, 0};
    return (struct query){item, 1};
}

struct query query_either(const struct query *one, const struct query *other, struct arena *arena)
{
    size_t count = one->item_count + other->item_count;
    struct query_item *items = arena_allocate(arena, count * sizeof *items);
    memcpy(items, one->items, one->item_count * sizeof *items);
    memcpy(items + one->item_count, other->items, other->item_count * sizeof *items);
    return (struct query){items, count};
}

static const struct query_term *item_stream(const struct query_item *item)
{
    return item->all_count > 0 && item->terms[0].kind == TERM_STREAM ? item->terms : NULL;
}

const struct query_term *query_stream(const struct query *query)
{
    return query->item_count == 1 ? item_stream(query->items) : NULL;
}

const struct query_term *query_item_rarest(const struct query_item *item)
{
    if (item->all_count == 0)
        return NULL;
    return &item->terms[item->terms[0].kind == TERM_STREAM ? 0 : item->all_count - 1];
}

bool query_needs_whole_log(const struct query *query)
{
    for (size_t i = 0; i < query->item_count; i++)
        if (query->items[i].all_count + query->items[i].any_count == 0)
            return true;
    return false;
}

static bool has_terms_of(const struct query_item *item, const struct query_item *other)
{
    size_t count = item->all_count + item->any_count;
    for (size_t i = 0; i < other->all_count + other->any_count; i++) {
        size_t at = 0;
        while (at < count && !term_equals(item->terms[at].term, other->terms[i].term))
            at++;
        if (at == count)
            return false;
    }
    return true;
}

static bool has_items_of(const struct query *query, const struct query *other)
{
    for (const struct query_item *wanted = other->items; wanted < other->items + other->item_count;
         wanted++) {
        size_t at = 0;
        while (at < query->item_count && !(has_terms_of(&query->items[at], wanted) &&
                                           has_terms_of(wanted, &query->items[at])))
            at++;
        if (at == query->item_count)
            return false;
    }
    return true;
}

bool query_equals(const struct query *one, const struct query *other)
{
    return has_items_of(one, other) && has_items_of(other, one);
}

bool query_names_own_stream(const struct query *query)
{
    for (size_t i = 0; i < query->item_count; i++) {
        const struct query_term *stream = item_stream(&query->items[i]);
        if (stream != NULL && stream_is_own(stream->name))
            return true;
    }
    return false;
}

typedef bool holds_fn(const struct query_term *term, const void *context);

static inline bool item_holds(const struct query_item *item, holds_fn *holds, const void *context)
{
    for (size_t i = 0; i < item->all_count; i++)
        if (!holds(&item->terms[i], context))
            return false;
    for (size_t i = 0; i < item->any_count; i++)
        if (holds(&item->terms[item->all_count + i], context))
            return true;
    return item->any_count == 0;
}

static bool has_subject(const struct entry *entry, struct span subject)
{
    struct sealed_part part;
    for (struct span sealed = entry->sealed; sealed_next(&sealed, &part);)
        if (span_equals(part.subject, subject))
            return true;
    return false;
}

static bool entry_has(const struct query_term *term, const void *context)
{
    const struct entry *entry = context;
    switch (term->kind) {
    case TERM_STREAM:
        return span_equals(entry->stream, term->name);
    case TERM_CATEGORY:
        return span_equals(stream_category(entry->stream), term->name);
    case TERM_TYPE:
        return span_equals(entry->type, term->name);
    case TERM_TAG:
        for (struct span tags = entry->tags, tag; entry_next_tag(&tags, &tag);)
            if (span_equals(tag, term->name))
                return true;
        return false;
    case TERM_SUBJECT:
        return has_subject(entry, term->name);
    default:
        return false;
    }
}

bool query_matches(const struct query *query, const struct entry *entry)
{
    bool is_own = stream_is_own(entry->stream);
    for (size_t i = 0; i < query->item_count; i++) {
        const struct query_item *item = &query->items[i];
        if ((!is_own || item_stream(item) != NULL) && item_holds(item, entry_has, entry))
            return true;
    }
    return false;
}

struct later_terms {
    const struct term_map *positions;
    uint64_t after;
};

static bool comes_later(const struct query_term *term, const void *context)
{
    const struct later_terms *later = context;
    const uint64_t *position = term_map_find(later->positions, term->term);
    return position != NULL && *position > later->after;
}

bool query_may_match(const struct query *query, const struct term_map *positions, uint64_t after)
{
    struct later_terms later = {positions, after};
    for (size_t i = 0; i < query->item_count; i++)
        if (item_holds(&query->items[i], comes_later, &later))
            return true;
    return false;
}
