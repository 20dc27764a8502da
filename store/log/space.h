/* The floor of free space. RocksDB may abort on a full disk, so what clients can make grow stops
 * while there is still room for all that must go on: flushes, compactions, the journal, groups and
 * erasures. Any thread. */
#pragma once

#include "store/log/log.h"

struct space;

/* Borrows both. With a `floor_bytes` of 0, the floor follows the size of the store. */
struct space *space_new(const char *folder, struct log *log, uint64_t floor_bytes);
void space_free(struct space *space);

/* False if the disk is below the floor. It counts `bytes` as about to be written, and asks the
 * system only now and then. */
bool space_admits(struct space *space, size_t bytes);

/* The same, but free of cost while the disk was above the floor at the last look. */
bool space_is_still_low(struct space *space);

uint64_t space_floor_bytes(struct space *space);

extern const struct error DISK_FULL;
