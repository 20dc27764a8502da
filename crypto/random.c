#include "crypto/random.h"

#include <sodium.h>

enum status random_start(struct error *error)
{
    return sodium_init() < 0 ? error_set(error, STATUS_SYSTEM, "libsodium cannot start")
                             : STATUS_OK;
}

void random_fill(void *bytes, size_t size)
{
    randombytes_buf(bytes, size);
}

void random_fill_public(void *bytes, size_t size)
{
    static _Thread_local uint8_t drawn[3072];
    static _Thread_local size_t left;
    if (left < size) {
        random_fill(drawn, sizeof drawn);
        left = sizeof drawn;
    }
    left -= size;
    memcpy(bytes, drawn + left, size);
}

static void draw_uuid(char text[UUID_TEXT_BYTES])
{
    static const size_t group_bytes[] = {4, 2, 2, 2, 6};
    uint8_t bytes[16];
    random_fill(bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x80; /* version */
    bytes[8] = (bytes[8] & 0x3f) | 0x80; /* variant */
    const uint8_t *group = bytes;
    for (size_t i = 0; i < COUNT_OF(group_bytes); group += group_bytes[i++]) {
        if (i > 0)
            *text++ = '-';
        sodium_bin2hex(text, 2 * group_bytes[i] + 1, group, group_bytes[i]);
        text += 2 * group_bytes[i];
    }
}

/* Adds one to the last group. False if it overflows, or if there is no UUID yet. */
static bool count_up(char text[UUID_TEXT_BYTES])
{
    char *digit = text + UUID_TEXT_BYTES - 2;
    for (; *digit == 'f'; digit--)
        *digit = '0';
    if (*digit == '-' || *digit == '\0')
        return false;
    *digit = (char)(*digit == '9' ? 'a' : *digit + 1);
    return true;
}

void random_uuid(char text[UUID_TEXT_BYTES])
{
    static _Thread_local char last[UUID_TEXT_BYTES];
    if (!count_up(last))
        draw_uuid(last);
    memcpy(text, last, sizeof last);
}
