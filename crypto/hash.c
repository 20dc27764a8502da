#include "crypto/hash.h"

#include <sodium.h>

void hash_chain(uint8_t hash[HASH_BYTES], const uint8_t previous[HASH_BYTES], struct span bytes)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    crypto_generichash_update(&state, previous, HASH_BYTES);
    crypto_generichash_update(&state, bytes.data, bytes.size);
    crypto_generichash_final(&state, hash, HASH_BYTES);
}

void hash_short(uint8_t hash[SHORT_HASH_BYTES], const uint8_t key[SHORT_HASH_KEY_BYTES],
                struct span bytes)
{
    crypto_shorthash_siphashx24(hash, bytes.data, bytes.size, key);
}

void hash_hex(char *text, struct span bytes)
{
    sodium_bin2hex(text, 2 * bytes.size + 1, bytes.data, bytes.size);
}
