/* copy_log FROM TO [drop|alter|newer]: makes a RocksDB database that holds the `log` family of
 * another, and no more. On the way it can drop or alter a record, which RocksDB's own checksums
 * cannot notice, or raise the number of the disk format. */
#include <rocksdb/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    DEFAULT,
    LOG,
    FAMILIES
};

enum {
    IDENTITY_ENTRY = 1,
    FORMAT_LOW_BYTE = 7,
    DAMAGED_ENTRY = 5
};

struct database {
    rocksdb_t *db;
    rocksdb_column_family_handle_t *families[FAMILIES];
};

static void exit_on(const char *error)
{
    if (error != NULL) {
        fprintf(stderr, "copy_log: %s\n", error);
        exit(1);
    }
}

static void copy(struct database *from, struct database *to, const char *damage)
{
    char *error = NULL;
    rocksdb_readoptions_t *reading = rocksdb_readoptions_create();
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_iterator_t *entry = rocksdb_create_iterator_cf(from->db, reading, from->families[LOG]);
    int number = 0;
    for (rocksdb_iter_seek_to_first(entry); rocksdb_iter_valid(entry); rocksdb_iter_next(entry)) {
        size_t key_size;
        size_t size;
        const char *key = rocksdb_iter_key(entry, &key_size);
        const char *value = rocksdb_iter_value(entry, &size);
        if (++number == DAMAGED_ENTRY && strcmp(damage, "drop") == 0)
            continue;
        char *copied = memcpy(memory_new(size, 1), value, size);
        if (number == DAMAGED_ENTRY && strcmp(damage, "alter") == 0)
            copied[size / 2] ^= 1;
        if (number == IDENTITY_ENTRY && strcmp(damage, "newer") == 0)
            copied[FORMAT_LOW_BYTE]++;
        rocksdb_put_cf(to->db, writing, to->families[LOG], key, key_size, copied, size, &error);
        free(copied);
        exit_on(error);
    }
    rocksdb_iter_get_error(entry, &error);
    exit_on(error);
    rocksdb_iter_destroy(entry);
    rocksdb_writeoptions_destroy(writing);
    rocksdb_readoptions_destroy(reading);
}

static void close_database(struct database *database)
{
    for (int i = 0; i < FAMILIES; i++)
        rocksdb_column_family_handle_destroy(database->families[i]);
    rocksdb_close(database->db);
}

int main(int count, char **arguments)
{
    if (count < 3)
        exit_on("usage: copy_log FROM TO [drop|alter|newer]");
    rocksdb_options_t *options = rocksdb_options_create();
    const char *names[FAMILIES] = {"default", "log"};
    const rocksdb_options_t *each[FAMILIES] = {options, options};
    char *error = NULL;

    struct database from;
    from.db = rocksdb_open_for_read_only_column_families(options, arguments[1], FAMILIES, names,
                                                         each, from.families, 0, &error);
    exit_on(error);

    rocksdb_options_set_create_if_missing(options, 1);
    rocksdb_options_set_create_missing_column_families(options, 1);
    struct database to;
    to.db = rocksdb_open_column_families(options, arguments[2], FAMILIES, names, each, to.families,
                                         &error);
    exit_on(error);

    copy(&from, &to, count > 3 ? arguments[3] : "");
    close_database(&to);
    close_database(&from);
    rocksdb_options_destroy(options);
    return 0;
}
