#include "crypto/secret.h"

#include <sodium.h>
#include <stdlib.h>

#include "base/report.h"
#include "crypto/random.h"

_Static_assert(NONCE_BYTES == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES, "a box's nonce");

void *secret_memory_new(size_t size)
{
    /* libsodium puts the memory at the end of a page, so its size sets its alignment. */
    void *memory = sodium_allocarray((size + 15) / 16, 16);
    if (memory == NULL) {
        report(REPORT_ERROR, "out of memory for keys");
        abort();
    }
    return memset(memory, 0, size);
}

void secret_memory_free(void *memory)
{
    sodium_free(memory);
}

void secret_wipe(void *memory, size_t size)
{
    sodium_memzero(memory, size);
}

void secret_seal(const struct secret *key, struct span context, struct span plain, uint8_t *box)
{
    random_fill_public(box, NONCE_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(box + NONCE_BYTES, NULL, plain.data, plain.size,
                                               context.data, context.size, NULL, box, key->bytes);
}

bool secret_open(const struct secret *key, struct span context, struct span box, uint8_t *plain)
{
    return box.size >= BOX_OVERHEAD_BYTES &&
           crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL, box.data + NONCE_BYTES,
                                                      box.size - NONCE_BYTES, context.data,
                                                      context.size, box.data, key->bytes) == 0;
}

void secret_mask(const struct secret *key, struct span plain, uint8_t *masked)
{
    random_fill_public(masked, NONCE_BYTES);
    crypto_stream_xchacha20_xor(masked + NONCE_BYTES, plain.data, plain.size, masked, key->bytes);
}

void secret_unmask(const struct secret *key, struct span masked, uint8_t *plain)
{
    crypto_stream_xchacha20_xor(plain, masked.data + NONCE_BYTES, masked.size - NONCE_BYTES,
                                masked.data, key->bytes);
}
