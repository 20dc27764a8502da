#include "store/backup/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crypto/random.h"
#include "store/backup/generation.h"

enum {
    PIECE_BYTES = 1024 * 1024, /* part of the format, through the hash */
    TAIL_BYTES = 64 * 1024,
    FINGERPRINT_BYTES = 12
};

static bool read_exactly(int file, struct buffer *bytes, size_t size, uint64_t offset)
{
    bytes->size = 0;
    for (ssize_t got; bytes->size < size; bytes->size += (size_t)got) {
        got = pread(file, buffer_reserve(bytes, size - bytes->size), size - bytes->size,
                    (off_t)(offset + bytes->size));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return false;
    }
    return true;
}

static enum status open_source(const char *path, int *file, uint64_t *size, struct error *error)
{
    struct stat about;
    *file = open(path, O_RDONLY | O_CLOEXEC);
    if (*file < 0 || fstat(*file, &about) != 0)
        return error_system(error, "cannot read %s", path);
    *size = (uint64_t)about.st_size;
    return STATUS_OK;
}

/* After a restore RocksDB uses the same numbers for other tables. Each ends with its properties,
 * though, which have the random id of the session that wrote it. */
static enum status fingerprint_table(const char *path, int file, uint64_t size,
                                     uint8_t hash[HASH_BYTES], struct error *error)
{
    struct buffer tail = {0};
    size_t tail_size = smaller(size, TAIL_BYTES);
    enum status status = STATUS_OK;
    memset(hash, 0, HASH_BYTES);
    if (read_exactly(file, &tail, tail_size, size - tail_size))
        hash_chain(hash, hash, buffer_span(&tail));
    else
        status = error_system(error, "cannot read %s", path);
    buffer_free(&tail);
    return status;
}

enum status transfer_name(const char *path, const char *name, struct buffer *stored_name,
                          uint64_t *size, struct error *error)
{
    int file;
    uint8_t hash[HASH_BYTES];
    random_fill(hash, sizeof hash);
    enum status status = open_source(path, &file, size, error);
    if (status == STATUS_OK && strstr(name, ".sst") != NULL)
        status = fingerprint_table(path, file, *size, hash, error);
    if (file >= 0)
        close(file);
    char fingerprint[2 * FINGERPRINT_BYTES + 1];
    hash_hex(fingerprint, span_of(hash, FINGERPRINT_BYTES));
    stored_name->size = 0;
    buffer_printf(stored_name, "%s.%s", name, fingerprint);
    return status;
}

bool transfer_is_done(const char *folder, const char *stored_name, uint64_t size)
{
    struct stat about;
    return stat(generation_file_path(folder, stored_name).text, &about) == 0 &&
           (uint64_t)about.st_size == size + HASH_BYTES;
}

static enum status damaged(const struct transfer *transfer, struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "%s is damaged", transfer->from.text);
}

enum status transfer_open(struct transfer *transfer, enum transfer_direction direction,
                          const char *database, const char *folder, const char *stored_name,
                          struct error *error)
{
    bool is_backup = direction == TRANSFER_TO_BACKUP;
    struct path stored = generation_file_path(folder, stored_name);
    struct path plain = path_in(database, stored_name);
    char *fingerprint = strrchr(plain.text, '.');
    if (fingerprint != NULL)
        *fingerprint = '\0';
    *transfer = (struct transfer){.is_open = true,
                                  .direction = direction,
                                  .from = is_backup ? plain : stored,
                                  .draft = is_backup ? generation_file_path(folder, "draft")
                                                     : path_in(database, "draft"),
                                  .to = is_backup ? stored : plain,
                                  .target = -1};
    hash_chain(transfer->hash, transfer->hash, span_text(stored_name));
    TRY(open_source(transfer->from.text, &transfer->source, &transfer->size, error));
    if (!is_backup && transfer->size < HASH_BYTES)
        return damaged(transfer, error);
    transfer->size -= is_backup ? 0 : HASH_BYTES;
    if (direction == TRANSFER_CHECK)
        return STATUS_OK;
    transfer->target = file_create(transfer->draft.text);
    return transfer->target < 0 ? error_system(error, "cannot write %s", transfer->to.text)
                                : STATUS_OK;
}

static enum status finish(struct transfer *transfer, struct error *error)
{
    struct span hash = span_of(transfer->hash, HASH_BYTES);
    if (transfer->direction == TRANSFER_TO_BACKUP) {
        if (!file_write_at(transfer->target, hash, (off_t)transfer->size))
            return error_system(error, "cannot write %s", transfer->to.text);
    } else if (!read_exactly(transfer->source, &transfer->piece, HASH_BYTES, transfer->size) ||
               !span_equals(buffer_span(&transfer->piece), hash)) {
        return damaged(transfer, error);
    }
    if (transfer->direction == TRANSFER_CHECK) {
        transfer_close(transfer);
        return STATUS_OK;
    }
    if (fsync(transfer->target) != 0)
        return error_system(error, "cannot write %s", transfer->to.text);
    transfer_close(transfer);
    return file_replace(transfer->draft.text, transfer->to.text, error);
}

enum status transfer_step(struct transfer *transfer, struct error *error)
{
    off_t offset = (off_t)transfer->copied;
    size_t size = smaller(PIECE_BYTES, transfer->size - transfer->copied);
    if (size == 0)
        return finish(transfer, error);
    if (!read_exactly(transfer->source, &transfer->piece, size, transfer->copied))
        return error_system(error, "cannot read %s", transfer->from.text);
    hash_chain(transfer->hash, transfer->hash, buffer_span(&transfer->piece));
    transfer->copied += size;
    if (transfer->direction == TRANSFER_CHECK)
        return STATUS_OK;
    if (!file_write_at(transfer->target, buffer_span(&transfer->piece), offset))
        return error_system(error, "cannot write %s", transfer->to.text);
    /* Only a matter of speed: one large sync at the end would hold up the journal's. */
    sync_file_range(transfer->target, offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
    return STATUS_OK;
}

void transfer_close(struct transfer *transfer)
{
    if (!transfer->is_open)
        return;
    transfer->is_open = false;
    if (transfer->source >= 0)
        close(transfer->source);
    if (transfer->target >= 0)
        close(transfer->target);
    buffer_free(&transfer->piece);
}
