/* The file is a row of blocks. Each holds records, and then too few zeroes for another header.
 *
 *   | checksum of type and data (4) | size of data (2) | type (1) | data |      little-endian
 */
#include "store/log/manifest.h"

#include <endian.h>
#include <stdio.h>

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

static size_t whole_bytes_of(struct span block)
{
    for (size_t at = 0; block.size - at >= HEADER_BYTES;) {
        const uint8_t *header = block.data + at;
        uint32_t stored;
        memcpy(&stored, header, sizeof stored);
        size_t size = header[SIZE_AT] | (size_t)header[SIZE_AT + 1] << 8;
        if (size > block.size - at - HEADER_BYTES ||
            le32toh(stored) != checksum(span_of(header + TYPE_AT, 1 + size)))
            return at;
        at += HEADER_BYTES + size;
    }
    return block.size;
}

static FILE *open_current(const char *folder, struct manifest *manifest)
{
    FILE *current = fopen(path_in(folder, "CURRENT").text, "re");
    if (current == NULL)
        return NULL;
    char number[sizeof "18446744073709551615"];
    bool is_named = fscanf(current, "MANIFEST-%20[0123456789]", number) == 1;
    fclose(current);
    if (!is_named)
        return NULL;
    snprintf(manifest->name, sizeof manifest->name, "MANIFEST-%s", number);
    return fopen(path_in(folder, manifest->name).text, "re");
}

enum status manifest_examine(const char *folder, struct manifest *manifest, struct error *error)
{
    *manifest = (struct manifest){0};
    FILE *file = open_current(folder, manifest);
    if (file == NULL)
        return STATUS_OK;
    uint8_t block[BLOCK_BYTES];
    while (!manifest->is_torn && !feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        size_t whole = whole_bytes_of(span_of(block, size));
        manifest->whole_bytes += whole;
        manifest->is_torn = whole < size;
    }
    enum status status = STATUS_OK;
    if (ferror(file))
        status = error_system(error, "cannot read %s/%s", folder, manifest->name);
    fclose(file);
    return status;
}

enum status manifest_save_whole(const char *folder, const struct manifest *manifest, const char *to,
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
