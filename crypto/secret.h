/* Keys, and sealing under them with XChaCha20-Poly1305. Any thread, after `random_start`.
 *
 *   box:  | nonce (24) | ciphertext | tag (16) |
 */
#pragma once

#include "base/span.h"
#include "base/status.h"

enum {
    SECRET_BYTES = 32,
    NONCE_BYTES = 24,
    BOX_OVERHEAD_BYTES = NONCE_BYTES + 16
};

struct secret {
    uint8_t bytes[SECRET_BYTES];
};

/* Zeroed memory that is kept out of swap and core dumps where the system allows, and is wiped when
 * it is freed. It costs a few pages, so it is for what lives long. */
__attribute__((returns_nonnull)) void *secret_memory_new(size_t size);
void secret_memory_free(void *memory);

/* For every copy of a key outside such memory, once it has been used. */
void secret_wipe(void *memory, size_t size);

/* `box` takes BOX_OVERHEAD_BYTES more than `plain`. It opens only with the same `context`. */
void secret_seal(const struct secret *key, struct span context, struct span plain, uint8_t *box);

/* `plain` takes BOX_OVERHEAD_BYTES less than `box`. False if the key, the context or the box is not
 * the one that was sealed. */
MUST_USE bool secret_open(const struct secret *key, struct span context, struct span box,
                          uint8_t *plain);

/* A box without its tag, at half the cost: only for what never leaves this process's memory, since
 * nothing notices a change. `masked` takes NONCE_BYTES more than `plain`. */
void secret_mask(const struct secret *key, struct span plain, uint8_t *masked);
void secret_unmask(const struct secret *key, struct span masked, uint8_t *plain);
