/* Seals many short texts in about half the time of `secret_seal`, and into the same
 * boxes: `secret_open` opens them. One thread at a time, after `random_start`.
 *
 *   nonce:  | random, the same in a series (16) | the box's number in the series (8) |
 *
 * XChaCha20 derives a key from the first part, so a series does that once for each key. */
#pragma once

#include "crypto/secret.h"

/* It holds a key, so wipe it after use. */
struct box_series {
    struct secret derived;
    uint8_t prefix[16];
    uint64_t count;
};

void box_series_start(struct box_series *series);

/* For the boxes from now on. */
void box_series_use_key(struct box_series *series, const struct secret *key);

/* As `secret_seal`. */
void box_series_seal(struct box_series *series, struct span context, struct span plain,
                     uint8_t *box);
