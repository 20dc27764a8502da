#include "service/access/token.h"

#include <ctype.h>
#include <sodium/utils.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

enum {
    TOKEN_NAME_MAX_BYTES = 64
};

void token_hash(struct span secret, uint8_t hash[HASH_BYTES])
{
    static const uint8_t nothing[HASH_BYTES] = {0};
    hash_chain(hash, nothing, secret);
}

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

/* How many bytes come before the first that is one of `bytes`. */
static size_t size_before(struct span text, const char *bytes)
{
    size_t size = 0;
    while (size < text.size && !is_among(text.data[size], bytes))
        size++;
    return size;
}

static struct span take(struct span *text, size_t size)
{
    struct span front = span_of(text->data, size);
    *text = span_from(*text, size);
    return front;
}

static bool skip(struct span *text, const char *bytes)
{
    bool is_there = text->size > 0 && is_among(text->data[0], bytes);
    *text = span_from(*text, is_there);
    return is_there;
}

struct span token_next_line(struct span *text)
{
    struct span rest = span_from(*text, size_before(*text, "\r\n"));
    skip(&rest, "\r");
    skip(&rest, "\n");
    return take(text, text->size - rest.size);
}

struct span token_next_item(struct span *list)
{
    struct span item = take(list, size_before(*list, ","));
    skip(list, ",");
    return text_trim(item);
}

static struct span without_comment(struct span line)
{
    return text_trim(span_of(line.data, size_before(line, "#")));
}

static struct span next_word(struct span *line)
{
    struct span word = take(line, size_before(*line, " \t="));
    *line = text_trim(*line);
    return word;
}

/* A list may have blanks around its commas. */
static struct span next_list(struct span *line)
{
    *line = text_trim(*line);
    struct span rest = *line;
    do {
        rest = text_trim(rest);
        rest = text_trim(span_from(rest, size_before(rest, " \t,")));
    } while (skip(&rest, ","));
    return text_trim(take(line, line->size - rest.size));
}

struct span token_line_name(struct span line)
{
    line = without_comment(line);
    return span_of(line.data, size_before(line, " \t"));
}

enum status token_check_name(struct span name, struct error *error)
{
    bool is_valid = name.size > 0 && name.size <= TOKEN_NAME_MAX_BYTES && isalnum(name.data[0]);
    for (size_t i = 0; i < name.size; i++)
        is_valid = is_valid && (isalnum(name.data[i]) || is_among(name.data[i], "._@-"));
    if (!is_valid)
        return error_set(
            error, STATUS_INVALID,
            "a token's name is up to %d ASCII letters, digits and \"._@-\", and starts "
            "with a letter or a digit",
            TOKEN_NAME_MAX_BYTES);
    if (span_is(name, CALLER_TRUSTED.name) || span_is(name, RECOVERY_CALLER))
        return error_set(error, STATUS_INVALID, "the store itself records callers as \"%.*s\"",
                         SPAN_ARGS(name));
    return STATUS_OK;
}

enum status token_parse_right(struct span name, enum right *right, struct error *error)
{
    for (unsigned bit = 0; bit < RIGHT_COUNT; bit++) {
        *right = (enum right)(1U << bit);
        if (name.size == strlen(RIGHT_NAMES[bit]) &&
            strncasecmp((const char *)name.data, RIGHT_NAMES[bit], name.size) == 0)
            return STATUS_OK;
    }
    return error_set(error, STATUS_INVALID,
                     "has something else than the rights read, append, unseal, erase and admin");
}

static enum status check_category(struct span name, struct error *error)
{
    const char *fault = text_name_fault(name, NAME_MAX_BYTES);
    if (fault == NULL && size_before(name, "-") < name.size)
        fault = "holds a \"-\", but is only the part of a stream's name before the first one";
    if (fault == NULL && (size_before(name, " =#*\"';") < name.size || text_has_blank_end(name)))
        fault = "holds a blank, a quote or one of \"=#*;\"";
    return fault == NULL ? STATUS_OK : error_set(error, STATUS_INVALID, "a category %s", fault);
}

enum status token_parse_categories(struct span list, struct arena *arena,
                                   struct categories *categories, struct error *error)
{
    *categories = (struct categories){0};
    if (span_is(list, "*"))
        return STATUS_OK;
    size_t count = 1;
    for (size_t i = 0; i < list.size; i++)
        count += list.data[i] == ',';
    struct span *names = arena_new(arena, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = arena_copy(arena, token_next_item(&list));
        TRY(check_category(names[i], error));
    }
    qsort(names, count, sizeof *names, span_order);
    *categories = (struct categories){names, count};
    return STATUS_OK;
}

static enum status take_right(struct span *line, struct arena *arena, struct caller *caller,
                              struct error *error)
{
    enum right right;
    struct span name = next_word(line);
    TRY(token_parse_right(name, &right, error));
    if (caller_has(caller, right))
        return error_set(error, STATUS_INVALID, "has \"%.*s\" twice", SPAN_ARGS(name));
    caller->rights |= right;
    bool has_categories = right == RIGHT_READ || right == RIGHT_APPEND;
    if (skip(line, "=") != has_categories)
        return error_set(error, STATUS_INVALID, "\"%.*s\" %s", SPAN_ARGS(name),
                         has_categories ? "needs \"=*\", or \"=\" and its categories"
                                        : "takes no categories");
    if (!has_categories)
        return STATUS_OK;
    return token_parse_categories(next_list(line), arena,
                                  right == RIGHT_READ ? &caller->readable : &caller->appendable,
                                  error);
}

enum status token_parse(struct span line, struct arena *arena, struct token *token,
                        struct error *error)
{
    line = without_comment(line);
    if (!text_is_utf8(line) || memchr(line.data, '\0', line.size) != NULL)
        return error_set(error, STATUS_INVALID, "is not UTF-8");
    struct span name = next_word(&line);
    TRY(token_check_name(name, error));
    *token = (struct token){.caller.name = arena_text(arena, name)};

    struct span hash = next_word(&line);
    if (hash.size != 2 * sizeof token->hash ||
        sodium_hex2bin(token->hash, sizeof token->hash, (const char *)hash.data, hash.size, NULL,
                       NULL, NULL) != 0)
        return error_set(error, STATUS_INVALID,
                         "needs a hash of 64 hex digits after the name, as \"quipud token add\" "
                         "writes it");
    while (line.size > 0)
        TRY(take_right(&line, arena, &token->caller, error));
    return token->caller.rights != 0 ? STATUS_OK
                                     : error_set(error, STATUS_INVALID, "gives no rights");
}

static void add_categories(struct categories categories, struct buffer *line)
{
    buffer_add_text(line, categories.count == 0 ? "=*" : "");
    for (size_t i = 0; i < categories.count; i++)
        buffer_printf(line, "%c%.*s", i == 0 ? '=' : ',', SPAN_ARGS(categories.names[i]));
}

void token_add_rights(const struct caller *caller, struct buffer *line)
{
    for (unsigned bit = 0; bit < RIGHT_COUNT; bit++) {
        unsigned right = caller->rights & 1U << bit;
        if (right != 0)
            buffer_printf(line, " %s", RIGHT_NAMES[bit]);
        if (right == RIGHT_READ || right == RIGHT_APPEND)
            add_categories(right == RIGHT_READ ? caller->readable : caller->appendable, line);
    }
}
