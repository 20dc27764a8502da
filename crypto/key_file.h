/* The key file: slots of 256 bytes, so that each lies within one sector and can be overwritten in
 * place. A slot is given to one subject and never to another.
 *
 *   | state (1) | subject's length (1) | subject (128) | key id (16) | box (72) | zeroes (38) |
 *
 * The box holds the subject's key, or zeroes, under the master key. It is bound to the store, the
 * slot's number and all that comes before it, so a tombstone cannot be forged or moved. Slot 0
 * names the format and has the store's id as its key id. Slots of zeroes at the end are unused.
 *
 * Any thread, but the caller orders writes. These may block. */
#pragma once

#include "base/text.h"
#include "crypto/secret.h"

enum {
    KEY_ID_BYTES = 16,
    KEY_SLOT_BYTES = 256
};

/* These values are part of the disk format, but for the last. */
enum slot_state {
    SLOT_UNUSED,
    SLOT_HEADER,
    SLOT_LIVE,
    SLOT_ERASED,
    SLOT_VOID, /* a crash came before it was synced, so no event rests on it */
    SLOT_DAMAGED,
};

struct slot {
    uint32_t number;
    enum slot_state state;
    uint8_t subject_size;
    uint8_t subject[SUBJECT_MAX_BYTES];
    uint8_t id[KEY_ID_BYTES];
    struct secret key;
};

static inline struct span slot_subject(const struct slot *slot)
{
    return span_of(slot->subject, slot->subject_size);
}

/* With no key yet. */
static inline struct slot slot_for(uint32_t number, enum slot_state state, struct span subject)
{
    struct slot slot = {.number = number, .state = state, .subject_size = (uint8_t)subject.size};
    if (subject.size > 0)
        memcpy(slot.subject, subject.data, subject.size);
    return slot;
}

struct key_file {
    int descriptor;
    const struct secret *master; /* borrowed */
    uint8_t store_id[KEY_ID_BYTES];
    uint32_t room; /* in slots */
};

/* Makes a key file with no keys, all at once and durably, by way of PATH.draft. */
MUST_USE enum status key_file_create(const char *path, const struct secret *master,
                                     const uint8_t store_id[KEY_ID_BYTES], struct error *error);

/* Fails with STATUS_INVALID if `master` is not the file's, and sets `store_id` even then. */
MUST_USE enum status key_file_open(const char *path, const struct secret *master,
                                   struct key_file *file, struct error *error);

/* Writes a damaged header again, if another slot shows that the file is that store's and under that
 * master key. */
MUST_USE enum status key_file_mend(const char *path, const struct secret *master,
                                   const uint8_t store_id[KEY_ID_BYTES], struct error *error);

void key_file_close(struct key_file *file);

MUST_USE enum status key_file_read(const struct key_file *file, uint32_t number, struct slot *slot,
                                   struct error *error);
MUST_USE enum status key_file_write(struct key_file *file, const struct slot *slot,
                                    struct error *error);
MUST_USE enum status key_file_sync(const struct key_file *file, struct error *error);

/* After a failed sync the kernel goes on showing what it could not write. This makes it show what
 * the disk has. */
void key_file_drop_cached(const struct key_file *file);

typedef enum status slot_fn(void *context, const struct slot *slot, struct error *error);

/* Visits the slots after the header that are not unused, in order. */
MUST_USE enum status key_file_each(const struct key_file *file, slot_fn *visit, void *context,
                                   struct error *error);

/* Writes and syncs a copy of `from` under `master`. Damaged slots become unused ones. */
MUST_USE enum status key_file_rewrap(const struct key_file *from, const char *path,
                                     const struct secret *master, struct error *error);

/* Slots as they are stored. What lies beyond the end reads as zeroes. */
MUST_USE enum status key_file_read_stored(const struct key_file *file, uint32_t first, size_t count,
                                          uint8_t *bytes, struct error *error);
MUST_USE enum status key_file_write_stored(struct key_file *file, uint32_t first, size_t count,
                                           const uint8_t *bytes, struct error *error);
void key_file_decode(const struct key_file *file, uint32_t number, const uint8_t *bytes,
                     struct slot *slot);
