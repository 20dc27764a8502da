/* Copies one of RocksDB's files into a backup folder or out of it, a piece at a time. RocksDB's own
 * backup engine can be neither stopped nor watched from C. In the folder, a hash follows the file:
 *
 *   | the file's bytes | a chain of hashes over its name there and each of its pieces (32) |
 *
 * One thread at a time; these block. */
#pragma once

#include "base/file.h"
#include "crypto/hash.h"

/* Names the file at `path`, whose own name is `name`, for a backup folder. A table never changes,
 * and gets the same name each time; any other file gets a new one. */
MUST_USE enum status transfer_name(const char *path, const char *name, struct buffer *stored_name,
                                   uint64_t *size, struct error *error);

/* True if the folder has that file, of that size. */
bool transfer_is_done(const char *folder, const char *stored_name, uint64_t size);

enum transfer_direction {
    TRANSFER_TO_BACKUP,
    TRANSFER_FROM_BACKUP,
    TRANSFER_CHECK /* reads from the backup, and writes nothing */
};

/* A zeroed one is closed. */
struct transfer {
    bool is_open;
    enum transfer_direction direction;
    struct path from, draft, to;
    int source;
    int target;
    uint64_t size;
    uint64_t copied;
    uint8_t hash[HASH_BYTES];
    struct buffer piece;
};

/* `database` is the folder that has the file, or gets it, under its own name. */
MUST_USE enum status transfer_open(struct transfer *transfer, enum transfer_direction direction,
                                   const char *database, const char *folder,
                                   const char *stored_name, struct error *error);

/* Copies a piece. After the last, the file is in place and durable, and the transfer is closed. */
MUST_USE enum status transfer_step(struct transfer *transfer, struct error *error);

void transfer_close(struct transfer *transfer);
