/* A folder with an empty key file, made anew for each test. */
#pragma once

#include <unistd.h>

#include "base/file.h"
#include "crypto/key_file.h"
#include "crypto/random.h"
#include "tests/unit/unit.h"

#define KEY_TEST(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)
#define assert_ok(call) assert_int_equal(call, STATUS_OK)

static const struct secret MASTER = {{1, 2, 3}};
static const uint8_t STORE_ID[KEY_ID_BYTES] = {7};

static char *folder;
static char *path;
static struct error error;

static inline int make_folder(void **state __attribute__((unused)))
{
    assert_non_null(mkdtemp(folder = memory_copy_text("keys-XXXXXX")));
    path = file_path(folder, "keys");
    assert_ok(random_start(&error));
    assert_ok(key_file_create(path, &MASTER, STORE_ID, &error));
    return 0;
}

static inline int remove_folder(void **state __attribute__((unused)))
{
    int result = unlink(path) || rmdir(folder);
    free(path);
    free(folder);
    return result;
}
