#include "tests/unit/key_fixture.h"

static struct key_file open_with_keys(const uint32_t *numbers, size_t count)
{
    struct key_file file;
    assert_ok(key_file_open(path, &MASTER, &file, &error));
    for (size_t i = 0; i < count; i++) {
        struct slot slot = {numbers[i], SLOT_LIVE, 1, "p", {9}, {{(uint8_t)numbers[i]}}};
        assert_ok(key_file_write(&file, &slot, &error));
    }
    return file;
}

static enum slot_state state_at(const struct key_file *file, uint32_t number)
{
    struct slot slot;
    assert_ok(key_file_read(file, number, &slot, &error));
    return slot.state;
}

static void get_bytes(const struct key_file *file, off_t number, uint8_t bytes[KEY_SLOT_BYTES])
{
    assert_int_equal(pread(file->descriptor, bytes, KEY_SLOT_BYTES, number * KEY_SLOT_BYTES),
                     KEY_SLOT_BYTES);
}

static void put_bytes(const struct key_file *file, off_t number, const uint8_t *bytes)
{
    assert_true(
        file_write_at(file->descriptor, span_of(bytes, KEY_SLOT_BYTES), number * KEY_SLOT_BYTES));
}

TEST(a_change_to_any_byte_in_use_is_damage_and_never_a_tombstone)
{
    enum {
        USED_BYTES = 218
    };
    struct key_file file = open_with_keys((uint32_t[]){1}, 1);
    uint8_t bytes[KEY_SLOT_BYTES];
    get_bytes(&file, 1, bytes);
    for (size_t i = 0; i < USED_BYTES; i++) {
        bytes[i] ^= SLOT_LIVE ^ SLOT_ERASED;
        put_bytes(&file, 1, bytes);
        assert_int_equal(state_at(&file, 1), SLOT_DAMAGED);
        bytes[i] ^= SLOT_LIVE ^ SLOT_ERASED;
    }
    put_bytes(&file, 1, bytes);
    assert_int_equal(state_at(&file, 1), SLOT_LIVE);
    key_file_close(&file);
}

TEST(a_slot_opens_only_in_its_place_and_its_store)
{
    struct key_file file = open_with_keys((uint32_t[]){1}, 1);
    uint8_t bytes[KEY_SLOT_BYTES];
    get_bytes(&file, 1, bytes);
    put_bytes(&file, 2, bytes);
    assert_int_equal(state_at(&file, 2), SLOT_DAMAGED);
    assert_int_equal(state_at(&file, 3), SLOT_UNUSED);
    assert_int_equal(state_at(&file, 1000000), SLOT_UNUSED);
    file.store_id[0]++;
    assert_int_equal(state_at(&file, 1), SLOT_DAMAGED);
    key_file_close(&file);
}

static enum status check_next(void *context, const struct slot *slot, struct error *unused)
{
    (void)unused;
    const uint32_t **next = context;
    assert_int_equal(slot->number, *(*next)++);
    assert_int_equal(slot->key.bytes[0], (uint8_t)slot->number);
    assert_span_equal(slot_subject(slot), span_text("p"));
    return STATUS_OK;
}

TEST(a_copy_has_every_key_in_its_slot_under_the_new_master_key_alone)
{
    const uint32_t numbers[] = {1, 1023, 1024, 1025, 3071};
    const struct secret other = {{4}};
    struct key_file file = open_with_keys(numbers, COUNT_OF(numbers));
    assert_ok(file_remove(path, &error));
    assert_ok(key_file_rewrap(&file, path, &other, &error));
    key_file_close(&file);

    assert_int_equal(key_file_open(path, &MASTER, &file, &error), STATUS_INVALID);
    assert_ok(key_file_open(path, &other, &file, &error));
    const uint32_t *next = numbers;
    assert_ok(key_file_each(&file, check_next, (void *)&next, &error));
    assert_int_equal(next - numbers, COUNT_OF(numbers));
    key_file_close(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEY_TEST(a_change_to_any_byte_in_use_is_damage_and_never_a_tombstone),
        KEY_TEST(a_slot_opens_only_in_its_place_and_its_store),
        KEY_TEST(a_copy_has_every_key_in_its_slot_under_the_new_master_key_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
