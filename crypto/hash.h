/* The two hashes: one that chains history together, and a quick keyed one for index keys. Any
 * thread, after `random_start`. */
#pragma once

#include "base/span.h"

enum {
    HASH_BYTES = 32,
    SHORT_HASH_BYTES = 16,
    SHORT_HASH_KEY_BYTES = 16
};

/* SHA-256 of `previous` followed by `bytes`. `hash` may be `previous`. It is OpenSSL's, which uses
 * the processor's instructions and is then three times as fast as any of libsodium's. */
void hash_chain(uint8_t hash[HASH_BYTES], const uint8_t previous[HASH_BYTES], struct span bytes);

/* SipHash-2-4 with 128 bits of output. Without the key, nobody can choose colliding inputs. */
void hash_short(uint8_t hash[SHORT_HASH_BYTES], const uint8_t key[SHORT_HASH_KEY_BYTES],
                struct span bytes);

/* Lower-case hex with a NUL after it: `text` takes twice the size of `bytes`, plus one. */
void hash_hex(char *text, struct span bytes);
