/* Both files are rows of blocks. Each holds records, and then too few zeroes for another header.
 *
 *   | checksum of type and data (4) | size of data (2) | type (1) | data |      little-endian
 */
#include "store/log/tears.h"

#include <endian.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 32 * 1024,
    SIZE_AT = 4,
    TYPE_AT = 6,
    HEADER_BYTES = 7
};

/* CRC-32C, rotated and offset as RocksDB stores it. Its C API has no such function. */
static uint32_t checksum(struct span bytes)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < bytes.size; i++) {
        crc ^= bytes.data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1) * 0x82f63b78;
    }
    crc = ~crc;
    return (crc >> 15 | crc << 17) + 0xa282ead8;
}

static size_t data_bytes(const uint8_t *header)
{
    return header[SIZE_AT] | (size_t)header[SIZE_AT + 1] << 8;
}

/* `rest` goes from a header to the end of its block. */
typedef bool flaw_fn(struct span rest);

static bool is_unreadable(struct span rest)
{
    uint32_t stored;
    memcpy(&stored, rest.data, sizeof stored);
    size_t size = data_bytes(rest.data);
    return HEADER_BYTES + size > rest.size ||
           le32toh(stored) != checksum(span_of(rest.data + TYPE_AT, 1 + size));
}

static bool is_zeroed(struct span rest)
{
    return data_bytes(rest.data) == 0 && rest.data[TYPE_AT] == 0;
}

/* Sets `*is_found`, and `*offset` to the first record with the flaw. */
static enum status find_flaw(const char *path, flaw_fn *has_flaw, bool *is_found, size_t *offset,
                             struct error *error)
{
    *is_found = false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_system(error, "cannot read %s", path);
    uint8_t block[BLOCK_BYTES];
    ssize_t size = BLOCK_BYTES;
    for (size_t start = 0; !*is_found && size == BLOCK_BYTES; start += BLOCK_BYTES) {
        size = read(file, block, sizeof block);
        for (size_t at = 0; !*is_found && (ssize_t)at + HEADER_BYTES <= size;
             at += HEADER_BYTES + data_bytes(block + at)) {
            *is_found = has_flaw(span_of(block + at, (size_t)size - at));
            *offset = start + at;
        }
    }
    enum status status = size < 0 ? error_system(error, "cannot read %s", path) : STATUS_OK;
    close(file);
    return status;
}

static bool name_manifest(const char *folder, struct manifest *manifest)
{
    FILE *current = fopen(path_in(folder, "CURRENT").text, "re");
    if (current == NULL)
        return false;
    char number[sizeof "18446744073709551615"];
    bool is_named = fscanf(current, "MANIFEST-%20[0123456789]", number) == 1;
    fclose(current);
    if (is_named)
        snprintf(manifest->name, sizeof manifest->name, "MANIFEST-%s", number);
    return is_named;
}

enum status tears_examine_manifest(const char *folder, struct manifest *manifest,
                                   struct error *error)
{
    *manifest = (struct manifest){0};
    if (!name_manifest(folder, manifest) || !file_exists(path_in(folder, manifest->name).text))
        return STATUS_OK;
    return find_flaw(path_in(folder, manifest->name).text, is_unreadable, &manifest->is_torn,
                     &manifest->whole_bytes, error);
}

enum status tears_save_manifest(const char *folder, const struct manifest *manifest, const char *to,
                                struct error *error)
{
    struct buffer bytes = {0};
    enum status status = file_load(path_in(folder, manifest->name).text, &bytes, error);
    bytes.size = smaller(bytes.size, manifest->whole_bytes);
    if (status == STATUS_OK)
        status = file_save(path_in(to, manifest->name).text, buffer_span(&bytes), error);
    buffer_free(&bytes);
    return status;
}

/* The mark needs no sync: if it is lost, the next start makes it again. */
static enum status mark_wal(const char *path, struct error *error)
{
    static const uint8_t WHOLE_RECORD = 1;
    bool is_found;
    size_t offset;
    TRY(find_flaw(path, is_zeroed, &is_found, &offset, error));
    if (!is_found)
        return STATUS_OK;
    enum status status = STATUS_OK;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || !file_write_at(file, span_of(&WHOLE_RECORD, 1), (off_t)offset + TYPE_AT))
        status = error_system(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    return status;
}

enum status tears_mark_wals(const char *folder, struct error *error)
{
    struct arena arena = {0};
    char **names;
    enum status status = file_list(folder, &arena, &names, error);
    for (; status == STATUS_OK && *names != NULL; names++)
        if (fnmatch("*.log", *names, 0) == 0)
            status = mark_wal(path_in(folder, *names).text, error);
    arena_free(&arena);
    return status;
}
