#include <stdatomic.h>
#include <stdio.h>

#include "base/budget.h"
#include "base/thread.h"
#include "crypto/key_cache.h"
#include "crypto/keys.h"
#include "tests/unit/key_fixture.h"

enum {
    CACHED_KEYS = 1000
};

static struct keys *open_keys(void)
{
    struct keys *keys;
    assert_ok(keys_open(folder, &MASTER, STORE_ID, &keys, &error));
    return keys;
}

static struct slot obtain(struct keys *keys, size_t person)
{
    char subject[32];
    snprintf(subject, sizeof subject, "p-%zu", person);
    struct slot slot;
    assert_ok(keys_obtain(keys, span_text(subject), &slot, &error));
    return slot;
}

TEST(more_subjects_than_the_cache_holds_keep_their_keys_and_tombstones)
{
    enum {
        PEOPLE = 20 * CACHED_KEYS,
        ERASED_EVERY = 7
    };
    struct secret *expected = memory_new(PEOPLE + 1, sizeof *expected);
    struct keys *keys = open_keys();
    for (size_t person = 1; person <= PEOPLE; person++) {
        struct slot slot = obtain(keys, person);
        assert_memory_not_equal(&slot.key, &expected[person - 1], SECRET_BYTES);
        if (person % ERASED_EVERY == 0)
            assert_ok(keys_destroy(keys, slot.number, slot_subject(&slot), &error));
        else
            expected[person] = slot.key;
    }
    for (int life = 0; life < 2; life++) {
        keys = life == 0 ? keys : open_keys();
        for (size_t person = 1; person <= PEOPLE; person++) {
            struct slot slot = obtain(keys, person);
            assert_int_equal(slot.number, person);
            assert_int_equal(slot.state, person % ERASED_EVERY == 0 ? SLOT_ERASED : SLOT_LIVE);
            assert_memory_equal(&slot.key, &expected[person], SECRET_BYTES);
        }
        assert_int_equal(keys_count(keys).erased, PEOPLE / ERASED_EVERY);
        assert_int_equal(keys_count(keys).live, PEOPLE - PEOPLE / ERASED_EVERY);
        keys_close(keys);
    }
    free(expected);
}

TEST(a_damaged_key_that_has_left_the_cache_is_missing_and_is_not_made_again)
{
    struct keys *keys = open_keys();
    for (size_t person = 1; person <= CACHED_KEYS + 1; person++)
        obtain(keys, person);
    struct key_file file = *keys_file(keys);
    assert_ok(key_file_write_stored(&file, 1, 1, (uint8_t[KEY_SLOT_BYTES]){SLOT_ERASED}, &error));
    struct slot slot;
    assert_int_equal(keys_get(keys, 1, span_text("p-1"), &slot, &error), STATUS_DAMAGED);
    assert_int_equal(keys_obtain(keys, span_text("p-1"), &slot, &error), STATUS_DAMAGED);
    assert_false(keys_is_erased(keys, 1));
    keys_close(keys);
}

TEST(a_slot_names_its_true_subject_whoever_is_expected)
{
    struct keys *keys = open_keys();
    struct slot slot;
    assert_ok(keys_get(keys, obtain(keys, 1).number, span_text("p-2"), &slot, &error));
    assert_span_equal(slot_subject(&slot), span_text("p-1"));
    keys_close(keys);
}

TEST(the_cache_holds_a_key_only_masked)
{
    struct key_cache *cache = key_cache_new(4096);
    struct slot slot = slot_for(1, SLOT_LIVE, span_text("p-1"));
    random_fill(&slot.key, sizeof slot.key);
    key_cache_put(cache, &slot);
    for (size_t i = 0; i < SECRET_BYTES; i += 8)
        assert_null(memmem(key_cache_place(cache, 0), 4096, slot.key.bytes + i, 8));
    struct slot found;
    assert_true(key_cache_get(cache, 1, span_text("p-1"), &found));
    assert_memory_equal(&found.key, &slot.key, SECRET_BYTES);
    key_cache_free(cache);
}

TEST(a_key_is_destroyed_only_under_its_own_subject)
{
    struct keys *keys = open_keys();
    uint32_t number = obtain(keys, 1).number;
    assert_int_equal(keys_destroy(keys, number, span_text("p-2"), &error), STATUS_DAMAGED);
    assert_int_equal(keys_destroy(keys, 0, span_text("p-1"), &error), STATUS_DAMAGED);
    assert_int_equal(obtain(keys, 1).state, SLOT_LIVE);
    keys_close(keys);
}

TEST(a_gap_is_missing_if_it_is_needed_and_is_never_used_again)
{
    struct keys *keys = open_keys();
    struct slot slot;
    assert_ok(keys_destroy(keys, 2, span_text("p-2"), &error));
    assert_int_equal(keys_recover(keys, 1, &error), STATUS_DAMAGED);
    assert_ok(keys_recover(keys, 0, &error));
    assert_int_equal(keys_get(keys, 1, (struct span){0}, &slot, &error), STATUS_DAMAGED);
    assert_false(keys_is_erased(keys, 1));
    assert_int_equal(obtain(keys, 1).number, 3);
    keys_close(keys);
}

static atomic_bool has_waited;

static void *await_loans(void *keys)
{
    keys_await_loans(keys);
    has_waited = true;
    return NULL;
}

TEST(an_erasure_waits_for_a_key_that_is_on_loan)
{
    struct keys *keys = open_keys();
    unsigned loan = keys_borrow(keys);
    pthread_t waiter = thread_start("waiter", await_loans, keys);
    usleep(50000);
    assert_false(has_waited);
    keys_give_back(keys, loan);
    pthread_join(waiter, NULL);
    assert_true(has_waited);
    keys_close(keys);
}

int main(void)
{
    budget_set((size_t)8 * 64 * CACHED_KEYS);
    const struct CMUnitTest tests[] = {
        KEY_TEST(more_subjects_than_the_cache_holds_keep_their_keys_and_tombstones),
        KEY_TEST(a_damaged_key_that_has_left_the_cache_is_missing_and_is_not_made_again),
        KEY_TEST(a_slot_names_its_true_subject_whoever_is_expected),
        KEY_TEST(the_cache_holds_a_key_only_masked),
        KEY_TEST(a_key_is_destroyed_only_under_its_own_subject),
        KEY_TEST(a_gap_is_missing_if_it_is_needed_and_is_never_used_again),
        KEY_TEST(an_erasure_waits_for_a_key_that_is_on_loan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
