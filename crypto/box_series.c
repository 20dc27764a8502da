#include "crypto/box_series.h"

#include <endian.h>
#include <sodium.h>

#include "crypto/random.h"

enum {
    BLOCK_BYTES = 64,
    /* libsodium makes four blocks at once in about the time of one. The first is for the tag. */
    STREAM_BYTES = 4 * BLOCK_BYTES,
    SHORT_PLAIN_BYTES = STREAM_BYTES - BLOCK_BYTES,
    SHORT_CONTEXT_BYTES = 256,
    TAG_BLOCK_BYTES = 16,
};

/* What is left of the nonce for ChaCha20, once the key has been derived. */
struct short_nonce {
    uint8_t zeroes[4];
    uint8_t number[8];
};

void box_series_start(struct box_series *series)
{
    random_fill_public(series->prefix, sizeof series->prefix);
    series->count = 0;
}

void box_series_use_key(struct box_series *series, const struct secret *key)
{
    crypto_core_hchacha20(series->derived.bytes, series->prefix, key->bytes, NULL);
}

static uint8_t *add_padded(uint8_t *at, struct span bytes)
{
    if (bytes.size > 0)
        memcpy(at, bytes.data, bytes.size);
    memset(at + bytes.size, 0, TAG_BLOCK_BYTES);
    return at + bytes.size + -bytes.size % TAG_BLOCK_BYTES;
}

/* RFC 8439, section 2.8. libsodium's own takes each block, and each piece of the tag's input, in a
 * call of its own. */
static void seal_short(const struct secret *key, const struct short_nonce *nonce,
                       struct span context, struct span plain, uint8_t *cipher)
{
    uint8_t stream[STREAM_BYTES] = {0};
    if (plain.size > 0)
        memcpy(stream + BLOCK_BYTES, plain.data, plain.size);
    crypto_stream_chacha20_ietf_xor(stream, stream, sizeof stream, nonce->zeroes, key->bytes);
    memcpy(cipher, stream + BLOCK_BYTES, plain.size);

    uint64_t sizes[] = {htole64(context.size), htole64(plain.size)};
    uint8_t tagged[SHORT_CONTEXT_BYTES + SHORT_PLAIN_BYTES + 2 * TAG_BLOCK_BYTES];
    uint8_t *end = add_padded(tagged, context);
    end = add_padded(end, span_of(cipher, plain.size));
    end = add_padded(end, span_of(sizes, sizeof sizes));
    crypto_onetimeauth_poly1305(cipher + plain.size, tagged, (size_t)(end - tagged), stream);
    secret_wipe(stream, crypto_onetimeauth_poly1305_KEYBYTES);
}

void box_series_seal(struct box_series *series, struct span context, struct span plain,
                     uint8_t *box)
{
    struct short_nonce nonce = {0};
    uint64_t number = htole64(series->count++);
    memcpy(nonce.number, &number, sizeof nonce.number);
    memcpy(box, series->prefix, sizeof series->prefix);
    memcpy(box + sizeof series->prefix, nonce.number, sizeof nonce.number);

    uint8_t *cipher = box + sizeof series->prefix + sizeof nonce.number;
    if (plain.size <= SHORT_PLAIN_BYTES && context.size <= SHORT_CONTEXT_BYTES)
        seal_short(&series->derived, &nonce, context, plain, cipher);
    else
        crypto_aead_chacha20poly1305_ietf_encrypt(cipher, NULL, plain.data, plain.size,
                                                  context.data, context.size, NULL, nonce.zeroes,
                                                  series->derived.bytes);
}
