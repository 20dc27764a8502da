/* The tally of a database whose logged writes nobody asks to have synced. */
#include "base/file.h"
#include "store/log/db.h"
#include "tests/unit/unit.h"

enum {
    WRITES = 3 * DB_MOST_UNSYNCED_WRITES
};

static struct error error;

static size_t count_keys(struct db *db, enum family family)
{
    size_t count = 0;
    struct db_iterator keys = {0};
    db_iterator_open(&keys, db, family, DB_IN_BULK);
    assert_int_equal(db_seek(&keys, (struct span){0}, DB_FORWARDS, &error), STATUS_OK);
    for (; keys.valid; count++)
        assert_int_equal(db_step(&keys, DB_FORWARDS, &error), STATUS_OK);
    db_iterator_close(&keys);
    return count;
}

TEST(the_tally_counts_every_write_and_stays_small)
{
    char folder[] = "/tmp/quipu-tally-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct db *db;
    assert_int_equal(db_open(folder, &db, &error), STATUS_OK);
    struct db_batch *batch = db_batch_new(db);
    for (int i = 0; i < WRITES; i++) {
        db_put(batch, FAMILY_GROUPS, span_text("key"), span_text("value"));
        assert_int_equal(db_write(batch, DB_LOGGED, &error), STATUS_OK);
    }
    db_batch_free(batch);
    assert_in_range(count_keys(db, FAMILY_SYNCS), 2, DB_MOST_UNSYNCED_WRITES + 1);
    db_close(db);

    assert_int_equal(db_check_tally(folder, WRITES, &error), STATUS_OK);
    assert_int_equal(db_check_tally(folder, WRITES + 1, &error), STATUS_DAMAGED);
    assert_int_equal(file_remove_tree(folder, &error), STATUS_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tally_counts_every_write_and_stays_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
