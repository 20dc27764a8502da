/* Postings are looked up while they move from memory into a real database. */
#include <stdio.h>

#include "base/file.h"
#include "store/log/index.h"
#include "tests/unit/unit.h"

enum {
    TERMS = 50,
    RECORDS = 3000,
    RECORD_BYTES = 100 * 1000 /* so that a table is full after some 300 */
};

struct fixture {
    char folder[32];
    struct indexes indexes;
    struct db_batch *batch;
    struct error error;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = memory_new(1, sizeof *fixture);
    snprintf(fixture->folder, sizeof fixture->folder, "/tmp/quipu-recent-XXXXXX");
    assert_non_null(mkdtemp(fixture->folder));
    assert_int_equal(db_open(fixture->folder, &fixture->indexes.db, &fixture->error), STATUS_OK);
    fixture->indexes.recent = recent_new(0);
    fixture->batch = db_batch_new(fixture->indexes.db);
    index_mark_empty(fixture->batch);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    db_batch_free(fixture->batch);
    recent_free(fixture->indexes.recent);
    db_close(fixture->indexes.db);
    enum status status = file_remove_tree(fixture->folder, &fixture->error);
    free(fixture);
    return (int)status;
}

static struct term term_number(uint64_t number)
{
    return term_of(&(struct term_key){0}, TERM_TYPE, span_of(&number, sizeof number));
}

/* Term N is in every record that it divides, and the value repeats the record's number. */
static void commit(struct fixture *fixture, uint64_t record)
{
    struct buffer value = {0};
    wire_add_varint(&value, record);
    for (uint64_t number = 1; number <= TERMS; number++) {
        uint8_t key[POSTING_KEY_BYTES];
        if (record % number == 0)
            recent_put(fixture->indexes.recent, FAMILY_TERMS,
                       posting_key(key, term_number(number), record), buffer_span(&value));
    }
    buffer_free(&value);
    recent_pass_on(fixture->indexes.recent, record, RECORD_BYTES, fixture->batch);
    assert_int_equal(db_write(fixture->batch, DB_IN_MEMORY, &fixture->error), STATUS_OK);
    recent_written(fixture->indexes.recent, record);
}

static void assert_finds(struct postings *postings, uint64_t number, uint64_t from, uint64_t last)
{
    struct posting posting;
    struct error error;
    uint64_t next = (from + number - 1) / number * number;
    assert_int_equal(
        postings_seek(postings, term_number(number), from, DB_FORWARDS, &posting, &error), 0);
    assert_int_equal(posting.record, next <= last ? next : 0);
    assert_int_equal(posting.version, posting.record);
    assert_int_equal(
        postings_seek(postings, term_number(number), from, DB_BACKWARDS, &posting, &error), 0);
    assert_int_equal(posting.record, from / number * number);
    assert_int_equal(posting.version, posting.record);
}

static void a_reader_that_stays_open_misses_nothing(void **state)
{
    struct fixture *fixture = *state;
    struct postings postings = {.indexes = fixture->indexes, .kind = TERM_TYPE};
    unsigned seed = 1;
    for (uint64_t record = 1; record <= RECORDS; record++) {
        commit(fixture, record);
        for (int i = 0; i < 10; i++) {
            uint64_t back = (uint64_t)rand_r(&seed) % smaller(record, 1000);
            assert_finds(&postings, 1 + (uint64_t)rand_r(&seed) % TERMS, record - back, record);
        }
    }
    assert_true(postings.stored >= RECORDS - 700 && postings.stored <= RECORDS);
    postings_close(&postings);
}

static void the_database_has_every_key_up_to_its_mark(void **state)
{
    struct fixture *fixture = *state;
    uint64_t reach = 0;
    for (uint64_t record = 1; record <= RECORDS; record++) {
        commit(fixture, record);
        assert_int_equal(index_read_reach(fixture->indexes.db, &reach, &fixture->error), 0);
        struct postings restarted = {{fixture->indexes.db, recent_new(reach)}, .kind = TERM_TYPE};
        for (uint64_t number = 1; number <= smaller(reach, TERMS); number++)
            assert_finds(&restarted, number, reach / number * number, reach);
        postings_close(&restarted);
        recent_free(restarted.indexes.recent);
    }
    assert_true(reach >= RECORDS - 700 && reach <= RECORDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_reader_that_stays_open_misses_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_database_has_every_key_up_to_its_mark, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
