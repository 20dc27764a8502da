/* The one place that decides what is JSON. It is strict: no comments, trailing commas, byte-order
 * mark or invalid UTF-8. */
#include <ctype.h>
#include <endian.h>
#include <unistr.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/json.h"

enum {
    BLOCK_BYTES = 64
};

typedef int8_t chunk __attribute__((vector_size(16)));

struct scanner {
    const uint8_t *at;
    const uint8_t *end;
    const char *reason;
    const uint8_t *block; /* at or before `at` */
    uint64_t specials;    /* of that block */
};

static bool scan_value(struct scanner *scanner, int depth_left, struct json_outline *outline);

static bool refuse(struct scanner *scanner, const char *reason)
{
    scanner->reason = scanner->at == scanner->end ? "it ends too early" : reason;
    return false;
}

static inline int peek(const struct scanner *scanner)
{
    return scanner->at < scanner->end ? *scanner->at : -1;
}

static inline bool take(struct scanner *scanner, int byte)
{
    if (peek(scanner) != byte)
        return false;
    scanner->at++;
    return true;
}

static inline void skip_space(struct scanner *scanner)
{
    for (int byte; (byte = peek(scanner)) <= ' '; scanner->at++)
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            return;
}

static bool scan_digits(struct scanner *scanner)
{
    const uint8_t *start = scanner->at;
    while (peek(scanner) >= '0' && peek(scanner) <= '9')
        scanner->at++;
    return scanner->at > start || refuse(scanner, "expected a digit");
}

static bool scan_number(struct scanner *scanner)
{
    take(scanner, '-');
    if (!take(scanner, '0') && !scan_digits(scanner))
        return false;
    if (take(scanner, '.') && !scan_digits(scanner))
        return false;
    if (!take(scanner, 'e') && !take(scanner, 'E'))
        return true;
    if (!take(scanner, '+'))
        take(scanner, '-');
    return scan_digits(scanner);
}

static bool scan_escape(struct scanner *scanner)
{
    if (take(scanner, 'u')) {
        for (int i = 0; i < 4; i++, scanner->at++)
            if (!isxdigit(peek(scanner)))
                return refuse(scanner, "expected four hex digits");
        return true;
    }
    if (peek(scanner) <= 0 || strchr("\"\\/bfnrt", peek(scanner)) == NULL)
        return refuse(scanner, "unknown escape");
    scanner->at++;
    return true;
}

/* The top bit of each byte, the first lowest. */
static inline uint64_t top_bits(chunk bytes)
{
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)bytes);
#else
    const uint64_t tops = 0x8080808080808080, gather = 0x0002040810204081;
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    return (le64toh(halves[0]) & tops) * gather >> 56 |
           (le64toh(halves[1]) & tops) * gather >> 56 << 8;
#endif
}

/* A bit for each byte that is a quote, a backslash, or below a space, as all beyond ASCII are. */
static inline uint64_t find_specials(const uint8_t *block)
{
    uint64_t specials = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(chunk)) {
        chunk bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        specials |= top_bits((bytes == '"') | (bytes == '\\') | (bytes < ' ')) << i;
    }
    return specials;
}

/* Zeroes stand in for what lies beyond the text, and so end any search. */
static inline void enter_block(struct scanner *scanner)
{
    size_t left = (size_t)(scanner->end - scanner->at);
    scanner->block = scanner->at;
    scanner->specials = left >= BLOCK_BYTES
                            ? find_specials(scanner->at)
                            : find_specials(memcpy((uint8_t[BLOCK_BYTES]){0}, scanner->at, left));
}

/* Most of a payload is plain ASCII in short strings, so one look at a block serves several. */
static inline void skip_plain(struct scanner *scanner)
{
    for (;;) {
        size_t offset = (size_t)(scanner->at - scanner->block);
        if (offset < BLOCK_BYTES && scanner->specials >> offset != 0) {
            scanner->at += __builtin_ctzll(scanner->specials >> offset);
            return;
        }
        if (offset < BLOCK_BYTES)
            scanner->at = scanner->block + BLOCK_BYTES;
        enter_block(scanner);
    }
}

/* After the opening quote. */
static bool scan_string(struct scanner *scanner)
{
    for (;;) {
        skip_plain(scanner);
        if (take(scanner, '"'))
            return true;
        if (take(scanner, '\\')) {
            if (!scan_escape(scanner))
                return false;
            continue;
        }
        if (peek(scanner) < ' ')
            return refuse(scanner, "a control character in a string must be escaped");
        ucs4_t character;
        int size = u8_mbtoucr(&character, scanner->at, (size_t)(scanner->end - scanner->at));
        if (size < 0)
            return refuse(scanner, "invalid UTF-8");
        scanner->at += size;
    }
}

static bool scan_key(struct scanner *scanner, struct span *key)
{
    skip_space(scanner);
    const uint8_t *start = scanner->at;
    if (!take(scanner, '"'))
        return refuse(scanner, "expected a key in double quotes");
    if (!scan_string(scanner))
        return false;
    *key = span_between(start, scanner->at);
    skip_space(scanner);
    return take(scanner, ':') || refuse(scanner, "expected ':'");
}

/* `outline` may be NULL. */
FLATTENED static bool scan_container(struct scanner *scanner, int depth_left,
                                     struct json_outline *outline)
{
    if (depth_left == 0)
        return refuse(scanner, "nested too deeply");
    bool is_object = *scanner->at++ == '{';
    int closer = is_object ? '}' : ']';
    skip_space(scanner);
    if (take(scanner, closer))
        return true;
    do {
        struct span key = {0};
        if (is_object && !scan_key(scanner, &key))
            return false;
        skip_space(scanner);
        const uint8_t *start = scanner->at;
        if (!scan_value(scanner, depth_left - 1, NULL))
            return false;
        if (outline != NULL && is_object && outline->count < JSON_OUTLINE_MEMBERS)
            outline->members[outline->count++] =
                (struct json_pair){key, span_between(start, scanner->at)};
        skip_space(scanner);
    } while (take(scanner, ','));
    return take(scanner, closer) ||
           refuse(scanner, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
}

static bool take_word(struct scanner *scanner, const char *word)
{
    if (!span_starts_with(span_between(scanner->at, scanner->end), span_text(word)))
        return false;
    scanner->at += strlen(word);
    return true;
}

static bool scan_value(struct scanner *scanner, int depth_left, struct json_outline *outline)
{
    if (take(scanner, '"'))
        return scan_string(scanner);
    int byte = peek(scanner);
    if (byte == '{' || byte == '[')
        return scan_container(scanner, depth_left, outline);
    if (byte == '-' || (byte >= '0' && byte <= '9'))
        return scan_number(scanner);
    return take_word(scanner, "true") || take_word(scanner, "false") ||
           take_word(scanner, "null") || refuse(scanner, "expected a value");
}

static bool check(struct span text, int max_depth, struct json_outline *outline,
                  struct json_fault *fault)
{
    struct json_fault found = {0, "it is empty"};
    if (text.size > 0) {
        struct scanner scanner = {.at = text.data, .end = text.data + text.size};
        enter_block(&scanner);
        skip_space(&scanner);
        if (scan_value(&scanner, max_depth, outline)) {
            skip_space(&scanner);
            if (scanner.at == scanner.end)
                return true;
            refuse(&scanner, "more text after the value");
        }
        found = (struct json_fault){(size_t)(scanner.at - text.data), scanner.reason};
    }
    if (fault != NULL)
        *fault = found;
    return false;
}

bool json_check(struct span text, int max_depth, struct json_fault *fault)
{
    return check(text, max_depth, NULL, fault);
}

bool json_check_outlined(struct span text, struct json_outline *outline, struct json_fault *fault)
{
    outline->value = json_trim(text);
    outline->count = 0;
    return check(text, JSON_MAX_DEPTH, outline, fault);
}
