/* The one place that decides what is JSON. It is strict: no comments, trailing commas, byte-order
 * mark or invalid UTF-8. */
#include <ctype.h>
#include <endian.h>
#include <unistr.h>

#include "base/json.h"

struct scanner {
    const uint8_t *at;
    const uint8_t *end;
    const char *reason;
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

/* Most of a payload is plain ASCII in strings, so this passes it eight bytes at a time. */
static inline void skip_plain_words(struct scanner *scanner)
{
    const uint64_t ones = 0x0101010101010101;
    while (scanner->end - scanner->at >= 8) {
        uint64_t word;
        memcpy(&word, scanner->at, sizeof word);
        word = le64toh(word);
        /* A byte's top bit ends up set if it is not ASCII, below a space, a quote or a backslash.
         * A borrow can only disturb the bytes after the first such one. */
        uint64_t special = (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                            ((word ^ ones * '\\') - ones)) &
                           ones * 0x80;
        if (special != 0) {
            scanner->at += __builtin_ctzll(special) / 8;
            return;
        }
        scanner->at += 8;
    }
}

/* After the opening quote. */
static bool scan_string(struct scanner *scanner)
{
    for (;;) {
        skip_plain_words(scanner);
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
static bool scan_container(struct scanner *scanner, int depth_left, struct json_outline *outline)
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
        struct scanner scanner = {text.data, text.data + text.size, NULL};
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

FLATTENED bool json_check_outlined(struct span text, struct json_outline *outline,
                                   struct json_fault *fault)
{
    outline->value = json_trim(text);
    outline->count = 0;
    return check(text, JSON_MAX_DEPTH, outline, fault);
}
