#include "store/caller.h"

#include <stdlib.h>

#include "store/log/query.h"

const char *const RIGHT_NAMES[RIGHT_COUNT] = {"read", "append", "unseal", "erase", "admin"};

const struct caller CALLER_TRUSTED = {.name = "anonymous", .rights = ALL_RIGHTS};

/* Of the first, if there are several. */
static const char *right_name(unsigned rights)
{
    return RIGHT_NAMES[__builtin_ctz(rights)];
}

static struct categories limit_of(const struct caller *caller, enum right right)
{
    return right == RIGHT_READ ? caller->readable : caller->appendable;
}

static bool allows(struct categories limit, struct span category)
{
    return limit.count == 0 ||
           bsearch(&category, limit.names, limit.count, sizeof category, span_order) != NULL;
}

bool caller_may(const struct caller *caller, enum right right, struct span stream)
{
    struct categories limit = limit_of(caller, right);
    return caller_has(caller, right) &&
           (limit.count == 0 || allows(limit, stream_category(stream)));
}

/* The stream or else the category that the item keeps to, or NULL. */
static const struct span *place_of(const struct query_item *item)
{
    bool has_place = item->all_count > 0 &&
                     (item->terms->kind == TERM_STREAM || item->terms->kind == TERM_CATEGORY);
    return has_place ? &item->terms->name : NULL;
}

bool caller_covers(const struct caller *caller, const struct query *query)
{
    for (size_t i = 0; i < query->item_count && !caller_reads_all(caller); i++) {
        const struct span *place = place_of(&query->items[i]);
        if (place == NULL || !caller_may(caller, RIGHT_READ, *place))
            return false;
    }
    return true;
}

static bool includes(struct categories limit, struct categories other)
{
    for (size_t i = 0; i < other.count; i++)
        if (!allows(limit, other.names[i]))
            return false;
    return limit.count == 0 || other.count > 0;
}

bool caller_includes(const struct caller *caller, const struct caller *other)
{
    return caller_has(caller, other->rights) &&
           (!caller_has(other, RIGHT_READ) || includes(caller->readable, other->readable)) &&
           (!caller_has(other, RIGHT_APPEND) || includes(caller->appendable, other->appendable));
}

enum status caller_check(const struct caller *caller, unsigned rights, struct error *error)
{
    if (caller_has(caller, rights))
        return STATUS_OK;
    return error_set(error, STATUS_FORBIDDEN, "the token \"%s\" lacks the right \"%s\"",
                     caller->name, right_name(rights & ~caller->rights));
}

enum status caller_check_unlimited(const struct caller *caller, enum right right,
                                   const char *purpose, struct error *error)
{
    TRY(caller_check(caller, right, error));
    if (limit_of(caller, right).count == 0)
        return STATUS_OK;
    return error_set(error, STATUS_FORBIDDEN,
                     "%s takes the right \"%s\" for every category, and the token \"%s\" is "
                     "limited to some",
                     purpose, right_name(right), caller->name);
}

static enum status check_place(const struct caller *caller, enum right right, struct span place,
                               struct error *error)
{
    TRY(caller_check(caller, right, error));
    if (caller_may(caller, right, place))
        return STATUS_OK;
    return error_set(error, STATUS_FORBIDDEN,
                     "lies outside the categories for which the token \"%s\" has the right \"%s\"",
                     caller->name, right_name(right));
}

enum status caller_check_stream(const struct caller *caller, enum right right, struct span stream,
                                struct error *error)
{
    return check_place(caller, right, stream, error) ? error_within(error, "stream") : STATUS_OK;
}

enum status caller_check_names(const struct caller *caller, const struct query *query,
                               struct error *error)
{
    for (size_t i = 0; i < query->item_count; i++) {
        const struct span *place = place_of(&query->items[i]);
        if (place != NULL && check_place(caller, RIGHT_READ, *place, error) != STATUS_OK)
            return error_within(error, "items[%zu]", i);
    }
    return STATUS_OK;
}

enum status caller_check_covers(const struct caller *caller, const struct query *query,
                                struct error *error)
{
    if (caller_covers(caller, query))
        return STATUS_OK;
    TRY(caller_check(caller, RIGHT_READ, error));
    TRY(caller_check_names(caller, query, error));
    return error_set(error, STATUS_FORBIDDEN,
                     "could match events that the token \"%s\" may not read; give each item one of "
                     "its categories, or a stream in one",
                     caller->name);
}
