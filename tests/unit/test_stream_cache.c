/* Streams that compete for one place in the cache. */
#include "store/log/stream_cache.h"
#include "tests/unit/unit.h"

/* These differ only in the half that does not choose the set. */
static struct term rival(uint8_t number)
{
    return (struct term){{number}};
}

static void put(struct stream_cache *cache, uint8_t number, uint64_t head)
{
    stream_cache_put_end(cache, rival(number), head, (struct posting){.record = number});
}

static bool knows(struct stream_cache *cache, uint8_t number, uint64_t head)
{
    struct posting end;
    if (!stream_cache_get_end(cache, rival(number), head, &end))
        return false;
    assert_int_equal(end.record, number);
    return true;
}

TEST(a_set_keeps_three_ends_and_the_newest)
{
    struct stream_cache *cache = stream_cache_new(0);
    for (uint8_t newest = 1; newest <= 9; newest++) {
        put(cache, newest, 10);
        put(cache, newest, 10);
        size_t known = 0;
        for (uint8_t number = 1; number <= newest; number++)
            known += knows(cache, number, 10);
        assert_int_equal(known, smaller(newest, 3));
        assert_true(knows(cache, newest, 10));
    }
    stream_cache_free(cache);
}

TEST(an_append_makes_only_its_own_end_unknown)
{
    struct stream_cache *cache = stream_cache_new(0);
    for (uint8_t number = 1; number <= 3; number++)
        put(cache, number, 10);
    struct term appended = rival(2);
    stream_cache_forget_ends(cache, &appended, 1, 11);
    put(cache, 2, 10); /* from a reader that began before the append */
    assert_false(knows(cache, 2, 11));
    assert_true(knows(cache, 1, 11) && knows(cache, 3, 11));
    stream_cache_free(cache);
}

static struct stream_cache *full_cache(void)
{
    struct stream_cache *cache = stream_cache_new(STREAM_PREFIX_MAX_BYTES);
    assert_true(stream_cache_admits(cache, rival(1)));
    stream_cache_put(cache, rival(1), (struct span){0}, BYTES("entries"), 1);
    return cache;
}

TEST(a_full_cache_admits_a_stream_only_when_that_same_one_comes_again)
{
    struct stream_cache *cache = full_cache();
    assert_false(stream_cache_admits(cache, rival(2)));
    assert_true(stream_cache_admits(cache, rival(2)));

    /* Now all that the cache holds has been used since. */
    stream_cache_release(stream_cache_get(cache, rival(1)));
    for (uint8_t number = 2; number < 50; number++)
        assert_false(stream_cache_admits(cache, rival(number)));
    stream_cache_free(cache);
}

TEST(four_rivals_that_are_loaded_in_turn_all_get_in_at_their_second_loads)
{
    struct stream_cache *cache = full_cache();
    for (uint8_t number = 2; number <= 20; number++)
        assert_false(stream_cache_admits(cache, rival(number)));
    for (uint8_t number = 17; number <= 20; number++)
        assert_true(stream_cache_admits(cache, rival(number)));
    stream_cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_keeps_three_ends_and_the_newest),
        cmocka_unit_test(an_append_makes_only_its_own_end_unknown),
        cmocka_unit_test(a_full_cache_admits_a_stream_only_when_that_same_one_comes_again),
        cmocka_unit_test(four_rivals_that_are_loaded_in_turn_all_get_in_at_their_second_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
