/* The subjects' keys. The key file is the truth. Memory holds a table from subjects to slots, some
 * 17 to 33 bytes for each, and a bounded cache of keys. Any thread; these may block. */
#pragma once

#include "crypto/key_file.h"

struct keys;

/* Reads the whole key file of `folder`. `outside` is the master key, or NULL for the folder's own.
 * Follow with `keys_destroy` for the recorded erasures, and then `keys_recover`. */
MUST_USE enum status keys_open(const char *folder, const struct secret *outside,
                               const uint8_t store_id[KEY_ID_BYTES], struct keys **keys,
                               struct error *error);

/* Refuses the file if one of the first `needed` slots is damaged or missing. Later ones may have
 * been torn by a crash, and are given up. */
MUST_USE enum status keys_recover(struct keys *keys, uint64_t needed, struct error *error);

/* These two are for before the keys are in use. A void slot has no key and no subject. */
bool keys_is_lost(const struct keys *keys, uint64_t number);
MUST_USE enum status keys_void(struct keys *keys, uint64_t number, struct error *error);

/* Writes a slot again as it is. After a failed sync, the kernel shows what it could not write, and
 * no later sync writes it. So a start does this to each slot that may have been in that sync. */
MUST_USE enum status keys_rewrite(struct keys *keys, uint64_t number, struct error *error);

void keys_close(struct keys *keys);

/* A caller that gets a live key does so between these two, and wipes its copy before the second. */
unsigned keys_borrow(struct keys *keys);
void keys_give_back(struct keys *keys, unsigned loan);

/* Waits until every loan made before now is given back. One thread at a time. */
void keys_await_loans(struct keys *keys);

/* The subject's slot, live or erased. Its number is 0 if there is none. */
MUST_USE enum status keys_find(struct keys *keys, struct span subject, struct slot *slot,
                               struct error *error);

/* The same, but makes a key for a new subject. That is durable only after `keys_sync`. */
MUST_USE enum status keys_obtain(struct keys *keys, struct span subject, struct slot *slot,
                                 struct error *error);

/* Says that these subjects will soon be asked for. Their waits for memory then overlap. */
void keys_expect(struct keys *keys, const struct span *subjects, size_t count);

/* The slot with that number, live or erased. Anything else is STATUS_DAMAGED. The caller names the
 * subject that it expects, and checks the slot's. With an empty one, the slot's may be left out. */
MUST_USE enum status keys_get(struct keys *keys, uint64_t number, struct span subject,
                              struct slot *slot, struct error *error);

/* Reads the slot from the file, whatever the cache has, and fails unless it is as it should be. The
 * key is left out. */
MUST_USE enum status keys_check(struct keys *keys, uint64_t number, struct slot *slot,
                                struct error *error);

/* For reading slots that nobody is writing. It lasts as long as `keys`. */
const struct key_file *keys_file(const struct keys *keys);

/* Never blocks for long. */
bool keys_is_erased(struct keys *keys, uint64_t number);

/* Overwrites the slot with a tombstone, unless it is one. Durable after `keys_sync`. */
MUST_USE enum status keys_destroy(struct keys *keys, uint64_t number, struct span subject,
                                  struct error *error);

/* Does nothing if nothing was written. One thread at a time. */
MUST_USE enum status keys_sync(struct keys *keys, struct error *error);

struct key_counts {
    uint64_t slots; /* the highest number in use */
    uint64_t live;
    uint64_t erased;
};

struct key_counts keys_count(struct keys *keys);
