#include "base/schema/decimal.h"

#include <inttypes.h>

#include "base/json.h"

enum {
    MAX_WRITTEN_EXPONENT = 1000
};

/* Far beyond any real one, and far from overflow. */
static const uint64_t MAX_EXPONENT = 1000000000000;

static bool take(struct span *text, uint8_t wanted)
{
    if (text->size == 0 || text->data[0] != wanted)
        return false;
    *text = span_from(*text, 1);
    return true;
}

static bool take_digits(struct span *text, struct span *digits)
{
    *digits = span_of(text->data, 0);
    while (digits->size < text->size && (unsigned)text->data[digits->size] - '0' <= 9)
        digits->size++;
    *text = span_from(*text, digits->size);
    return digits->size > 0;
}

static bool take_sign(struct span *text)
{
    return !take(text, '+') && take(text, '-');
}

bool decimal_parse(struct span text, struct decimal *decimal)
{
    *decimal = (struct decimal){.is_negative = take_sign(&text)};
    if (!take_digits(&text, &decimal->whole) ||
        (take(&text, '.') && !take_digits(&text, &decimal->fraction)))
        return false;
    if (take(&text, 'e') || take(&text, 'E')) {
        bool is_negative = take_sign(&text);
        struct span digits;
        uint64_t exponent;
        if (!take_digits(&text, &digits) || !json_uint64(digits, &exponent) ||
            exponent > MAX_EXPONENT)
            return false;
        decimal->exponent = is_negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    return text.size == 0;
}

/* Places count from the point: 0 is the units, and -1 the tenths. */
static int64_t highest_place(struct decimal decimal)
{
    return (int64_t)decimal.whole.size - 1 + decimal.exponent;
}

static int64_t lowest_place(struct decimal decimal)
{
    return decimal.exponent - (int64_t)decimal.fraction.size;
}

static uint8_t digit_at(struct decimal decimal, int64_t place)
{
    if (place > highest_place(decimal) || place < lowest_place(decimal))
        return '0';
    size_t index = (size_t)(highest_place(decimal) - place);
    return index < decimal.whole.size ? decimal.whole.data[index]
                                      : decimal.fraction.data[index - decimal.whole.size];
}

/* The places of the first and last digits that are not 0. False for zero. */
static bool significant_places(struct decimal decimal, int64_t *high, int64_t *low)
{
    *high = highest_place(decimal);
    *low = lowest_place(decimal);
    while (*high >= *low && digit_at(decimal, *high) == '0')
        --*high;
    while (*low <= *high && digit_at(decimal, *low) == '0')
        ++*low;
    if (*high >= *low)
        return true;
    *high = *low = 0;
    return false;
}

void decimal_add_key(struct decimal decimal, struct buffer *output)
{
    int64_t high;
    int64_t low;
    if (significant_places(decimal, &high, &low) && decimal.is_negative)
        buffer_add_byte(output, '-');
    for (int64_t place = high; place >= low; place--)
        buffer_add_byte(output, digit_at(decimal, place));
    buffer_printf(output, "e%" PRId64, low);
}

bool decimal_is_whole(struct decimal decimal)
{
    int64_t high;
    int64_t low;
    significant_places(decimal, &high, &low);
    return low >= 0;
}

bool decimal_write(struct decimal decimal, bool trim, struct buffer *output)
{
    if (decimal.exponent > MAX_WRITTEN_EXPONENT || decimal.exponent < -MAX_WRITTEN_EXPONENT)
        return false;
    int64_t high;
    int64_t low;
    if (significant_places(decimal, &high, &low) && decimal.is_negative)
        buffer_add_byte(output, '-');
    if (!trim)
        low = lowest_place(decimal);
    for (int64_t place = high > 0 ? high : 0; place >= 0 || place >= low; place--) {
        if (place == -1)
            buffer_add_byte(output, '.');
        buffer_add_byte(output, digit_at(decimal, place));
    }
    return true;
}
