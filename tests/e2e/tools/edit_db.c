/* edit_db DB FAMILY [KEY [VALUE]]: prints a family's keys and values, deletes a key, or puts one,
 * all in hex. It goes through RocksDB, so RocksDB's own checksums cannot notice. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "crypto/hash.h"
#include "store/log/db.h"

static struct arena arena;

static struct span from_hex(const char *text)
{
    size_t size = strlen(text) / 2;
    uint8_t *bytes = arena_allocate(&arena, size + 1);
    sodium_hex2bin(bytes, size, text, 2 * size, NULL, NULL, NULL);
    return span_of(bytes, size);
}

static const char *to_hex(struct span bytes)
{
    char *text = arena_allocate(&arena, 2 * bytes.size + 1);
    hash_hex(text, bytes);
    return text;
}

static enum status print(struct db *db, enum family family, struct error *error)
{
    struct db_iterator at = {0};
    db_iterator_open(&at, db, family, DB_IN_BULK);
    enum status status = db_seek(&at, (struct span){0}, DB_FORWARDS, error);
    for (; status == STATUS_OK && at.valid; status = db_step(&at, DB_FORWARDS, error))
        printf("%s:%s\n", to_hex(at.key), to_hex(at.value));
    db_iterator_close(&at);
    return status;
}

static enum status change(struct db *db, enum family family, const char *key, const char *value,
                          struct error *error)
{
    struct db_batch *batch = db_batch_new(db);
    if (value == NULL)
        db_delete(batch, family, from_hex(key));
    else
        db_put(batch, family, from_hex(key), from_hex(value));
    enum status status = db_write(batch, DB_IN_MEMORY, error);
    db_batch_free(batch);
    return status;
}

int main(int count, char **arguments)
{
    if (count < 3)
        return 2;
    enum family family = FAMILY_COUNT - 1;
    while (family > FAMILY_DEFAULT && strcmp(db_family_name(family), arguments[2]) != 0)
        family--;
    struct db *db = NULL;
    struct error error;
    bool has_failed = db_open(arguments[1], &db, &error) ||
                      (count == 3 ? print(db, family, &error)
                                  : change(db, family, arguments[3], arguments[4], &error));
    db_close(db);
    arena_free(&arena);
    if (has_failed)
        fprintf(stderr, "edit_db: %s\n", error.message);
    return has_failed;
}
