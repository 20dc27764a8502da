/* A real manifest of several blocks, whole and with each of its last sectors lost. */
#include <stdio.h>

#include "store/log/db.h"
#include "store/log/manifest.h"
#include "tests/unit/unit.h"

enum {
    SECTOR_BYTES = 512,
    KEY_BYTES = 20 * 1000 /* a table's entry names two keys */
};

static struct error error;

static void flush_long_key(const char *folder)
{
    static uint8_t key[KEY_BYTES];
    memset(key, 'k', sizeof key);
    struct db *db;
    assert_int_equal(db_open(folder, &db, &error), STATUS_OK);
    struct db_batch *batch = db_batch_new(db);
    db_put(batch, FAMILY_LOG, span_of(key, sizeof key), span_text("value"));
    assert_int_equal(db_write(batch, DB_IN_MEMORY, &error), STATUS_OK);
    db_batch_free(batch);
    db_finish(db);
    db_close(db);
}

TEST(a_manifest_counts_up_to_its_first_lost_sector)
{
    char folder[] = "/tmp/quipu-manifest-XXXXXX";
    assert_non_null(mkdtemp(folder));
    flush_long_key(folder);
    struct manifest manifest;
    assert_int_equal(manifest_examine(folder, &manifest, &error), STATUS_OK);
    assert_false(manifest.is_torn);

    struct path path = path_in(folder, manifest.name);
    struct buffer bytes = {0};
    assert_int_equal(file_load(path.text, &bytes, &error), STATUS_OK);
    assert_true(bytes.size > 2 * (size_t)KEY_BYTES);
    for (size_t at = bytes.size / SECTOR_BYTES * SECTOR_BYTES - SECTOR_BYTES; at > KEY_BYTES;
         at -= SECTOR_BYTES) {
        memset(bytes.data + at, 0, SECTOR_BYTES);
        assert_int_equal(file_save(path.text, buffer_span(&bytes), &error), STATUS_OK);
        assert_int_equal(manifest_examine(folder, &manifest, &error), STATUS_OK);
        assert_true(manifest.is_torn);
        assert_true(manifest.whole_bytes > 0 && manifest.whole_bytes <= at);
        struct db *db;
        assert_int_equal(db_open_to_salvage(folder, FAMILY_GROUPS, &db, &error), STATUS_OK);
        assert_non_null(db);
        db_close(db);
    }
    buffer_free(&bytes);
    assert_int_equal(file_remove_tree(folder, &error), STATUS_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_counts_up_to_its_first_lost_sector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
