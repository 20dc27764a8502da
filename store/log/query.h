/* A query, ready to run: the names to compare, and the terms to look up. It lives in an arena,
 * borrows the names, and once built serves any thread. */
#pragma once

#include "base/arena.h"
#include "quipu/v1/event.pb-c.h"
#include "store/log/term.h"

struct query_term {
    struct term term;
    enum term_kind kind;
    struct span name;
};

/* An event matches if it has all of the first `all_count` terms, and one of the `any_count` that
 * follow, if any do. A stream comes first. */
struct query_item {
    const struct query_term *terms;
    size_t all_count;
    size_t any_count;
};

struct query {
    const struct query_item *items;
    size_t item_count;
};

/* Every user's event. */
extern const struct query QUERY_EVERYTHING;

/* Checks `message`, where NULL selects every user's event, and builds its query. */
MUST_USE enum status query_build(const Quipu__V1__Query *message, const struct term_key *key,
                                 struct arena *arena, struct query *query, struct error *error);

struct query_term query_term(enum term_kind kind, struct span name, const struct term_key *key);

/* The events with that one term. */
struct query query_of(enum term_kind kind, struct span name, const struct term_key *key,
                      struct arena *arena);

/* The events that match either. */
struct query query_either(const struct query *one, const struct query *other, struct arena *arena);

/* The term of the one stream that the query keeps to, or NULL. */
const struct query_term *query_stream(const struct query *query);

/* Of the terms that every match has, the likely rarest: a stream, a tag, or a category; or NULL. */
const struct query_term *query_item_rarest(const struct query_item *item);

/* True if an item has no terms, so that no index narrows the search. */
bool query_needs_whole_log(const struct query *query);

/* True if they have the same items with the same names, in any order. */
bool query_equals(const struct query *one, const struct query *other);

bool query_names_own_stream(const struct query *query);
bool query_matches(const struct query *query, const struct entry *entry);

/* `positions` has the last position of each term among some events. False if none of those events
 * after `after` can match. */
bool query_may_match(const struct query *query, const struct term_map *positions, uint64_t after);
