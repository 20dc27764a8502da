#include "crypto/hash.h"

/* The newer interface allocates for each hash, and can fail. */
#define OPENSSL_API_COMPAT 10101

#include <openssl/sha.h>
#include <sodium.h>

void hash_chain(uint8_t hash[HASH_BYTES], const uint8_t previous[HASH_BYTES], struct span bytes)
{
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, previous, HASH_BYTES);
    SHA256_Update(&state, bytes.data, bytes.size);
    SHA256_Final(hash, &state);
    sodium_memzero(&state, sizeof state);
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
