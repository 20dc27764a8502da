#include "store/log/query.h"
#include "tests/unit/entries.h"
#include "tests/unit/unit.h"

static const struct term_key KEY = {{1}};
static struct arena arena;

/* Each letter of `types` and `tags` is a name. */
static Quipu__V1__QueryItem *item_of(char *stream, char *category, const char *types,
                                     const char *tags)
{
    Quipu__V1__QueryItem *item = message_new(&quipu__v1__query_item__descriptor, &arena);
    item->stream = stream;
    item->category = category;
    item->types = arena_new(&arena, strlen(types), sizeof *item->types);
    for (; *types != '\0'; types++)
        item->types[item->n_types++] = arena_text(&arena, span_of(types, 1));
    item->tags = arena_new(&arena, strlen(tags), sizeof *item->tags);
    for (; *tags != '\0'; tags++)
        item->tags[item->n_tags++] = arena_text(&arena, span_of(tags, 1));
    return item;
}

/* `second` may be NULL. */
static struct query either(Quipu__V1__QueryItem *first, Quipu__V1__QueryItem *second)
{
    Quipu__V1__QueryItem *items[] = {first, second};
    Quipu__V1__Query message = QUIPU__V1__QUERY__INIT;
    message.items = items;
    message.n_items = second == NULL ? 1 : 2;
    struct query query;
    struct error error;
    assert_int_equal(query_build(&message, &KEY, &arena, &query, &error), STATUS_OK);
    return query;
}

static bool matches(struct query query, const char *stream, const char *type, const char *tags)
{
    struct entry_parts parts = {.stream = span_text(stream), .body = body_of(type, tags, &arena)};
    struct buffer bytes = {0};
    entry_write(&bytes, &parts);
    struct span entries = buffer_span(&bytes);
    struct entry entry;
    bool found = entry_read(&entries, &entry) && query_matches(&query, &entry);
    buffer_free(&bytes);
    return found;
}

TEST(an_item_needs_its_category_one_of_its_types_and_all_its_tags)
{
    struct query query = either(item_of("", "car", "AB", "xy"), NULL);
    assert_true(matches(query, "car-1-a", "B", "yzx"));
    assert_true(matches(query, "car", "A", "xy"));
    assert_false(matches(query, "cart-1", "A", "xy"));
    assert_false(matches(query, "car-1", "C", "xy"));
    assert_false(matches(query, "car-1", "A", "xx"));
}

TEST(a_query_needs_any_one_item)
{
    struct query query = either(item_of("car-1", "", "", ""), item_of("", "", "", "x"));
    assert_true(matches(query, "car-1", "A", ""));
    assert_true(matches(query, "car-10", "A", "x"));
    assert_false(matches(query, "car-10", "x", ""));
    assert_null(query_stream(&query));
    assert_false(query_needs_whole_log(&query));
}

TEST(an_own_stream_matches_only_an_item_that_names_it)
{
    assert_false(matches(QUERY_EVERYTHING, "$schema", "A", ""));
    assert_false(matches(either(item_of("", "$schema", "A", ""), NULL), "$schema", "A", ""));
    assert_true(matches(either(item_of("$schema", "", "A", ""), NULL), "$schema", "A", ""));
}

TEST(a_query_may_match_only_if_its_terms_come_later)
{
    struct term_map positions = {0};
    *term_map_at(&positions, term_of(&KEY, TERM_TYPE, BYTES("B"))) = 9;
    *term_map_at(&positions, term_of(&KEY, TERM_TAG, BYTES("x"))) = 5;
    struct query query = either(item_of("", "", "AB", "x"), NULL);
    assert_true(query_may_match(&query, &positions, 4));
    assert_false(query_may_match(&query, &positions, 5));
    query = either(item_of("", "", "", "B"), NULL);
    assert_false(query_may_match(&query, &positions, 0));
    term_map_free(&positions);
}

static struct term numbered_term(uint64_t number)
{
    return term_of(&KEY, TERM_TAG, span_of(&number, sizeof number));
}

TEST(a_term_map_keeps_its_values_as_it_grows_and_none_once_cleared)
{
    struct term_map map = {0};
    for (uint64_t count = 10000; count > 0; count /= 10) {
        for (uint64_t number = 0; number < count; number++)
            *term_map_at(&map, numbered_term(number)) += number;
        for (uint64_t number = 0; number < count; number++)
            assert_int_equal(*term_map_find(&map, numbered_term(number)), number);
        assert_null(term_map_find(&map, numbered_term(count)));
        term_map_clear(&map);
    }
    term_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_item_needs_its_category_one_of_its_types_and_all_its_tags),
        cmocka_unit_test(a_query_needs_any_one_item),
        cmocka_unit_test(an_own_stream_matches_only_an_item_that_names_it),
        cmocka_unit_test(a_query_may_match_only_if_its_terms_come_later),
        cmocka_unit_test(a_term_map_keeps_its_values_as_it_grows_and_none_once_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
