/* Decimal numbers as their digits, of any length and with no floating point. Any thread. */
#pragma once

#include "base/buffer.h"

/* The value is `whole`.`fraction` times ten to the `exponent`. The spans point into the text. */
struct decimal {
    bool is_negative;
    struct span whole;
    struct span fraction;
    int64_t exponent;
};

/* Takes a JSON number, and also a leading "+" or zeroes, as numbers kept in strings often have. */
MUST_USE bool decimal_parse(struct span text, struct decimal *decimal);

bool decimal_is_whole(struct decimal decimal);

/* Adds a spelling that equal numbers share, and no others. */
void decimal_add_key(struct decimal decimal, struct buffer *output);

/* Adds it as a JSON number without an exponent. With `trim`, zeroes after the point are dropped.
 * False if that would take an absurd number of zeroes. */
MUST_USE bool decimal_write(struct decimal decimal, bool trim, struct buffer *output);
