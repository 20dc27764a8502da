#include "base/text.h"

#include <ctype.h>
#include <strings.h>
#include <unictype.h>
#include <unistr.h>

bool text_is_utf8(struct span text)
{
    return text.size == 0 || u8_check(text.data, text.size) == NULL;
}

bool text_is_ascii(struct span text)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < 0x80;
}

bool text_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

const char *text_name_fault(struct span text, size_t max_bytes)
{
    if (text.size == 0)
        return "is empty";
    if (text.size > max_bytes)
        return "is too long";
    for (size_t at = 0; at < text.size;) {
        if (text.data[at] >= ' ' && text.data[at] <= '~') {
            at++;
            continue;
        }
        ucs4_t character;
        int size = u8_mbtoucr(&character, text.data + at, text.size - at);
        if (size < 0)
            return "is not valid UTF-8";
        if (text_is_control(character))
            return "holds a control character";
        at += (size_t)size;
    }
    return NULL;
}

enum status text_check_name(struct span text, struct error *error)
{
    const char *fault = text_name_fault(text, NAME_MAX_BYTES);
    if (fault == NULL)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s; a name is 1 to %d bytes of UTF-8 without control characters", fault,
                     NAME_MAX_BYTES);
}

static bool looks_like_email(struct span text)
{
    const uint8_t *at = memchr(text.data + 1, '@', text.size - 1);
    return at != NULL && memchr(at, '.', (size_t)(text.data + text.size - at)) != NULL;
}

static bool is_blank(ucs4_t character)
{
    return uc_is_property_white_space(character) || character == 0xfeff;
}

bool text_has_blank_end(struct span text)
{
    ucs4_t first;
    ucs4_t last;
    u8_mbtouc(&first, text.data, text.size);
    u8_prev(&last, text.data + text.size, text.data);
    return is_blank(first) || is_blank(last);
}

enum status text_check_subject(struct span text, struct error *error)
{
    const char *fault = text_name_fault(text, SUBJECT_MAX_BYTES);
    if (fault != NULL)
        return error_set(error, STATUS_INVALID,
                         "%s; a subject is 1 to %d bytes of UTF-8 without control characters",
                         fault, SUBJECT_MAX_BYTES);
    if (text_has_blank_end(text))
        return error_set(error, STATUS_INVALID,
                         "starts or ends with a space or a byte-order mark, which would make it "
                         "another subject than the one that is seen");
    if (looks_like_email(text))
        return error_set(error, STATUS_INVALID,
                         "is an e-mail address; subjects are stored in clear and outlast erasure, "
                         "so use an opaque id");
    return STATUS_OK;
}

struct span without_byte_order_mark(struct span text)
{
    struct span mark = span_text("\xef\xbb\xbf");
    return span_starts_with(text, mark) ? span_from(text, mark.size) : text;
}

struct span text_trim(struct span text)
{
    text = without_byte_order_mark(text);
    while (text.size > 0 && isspace(text.data[0]))
        text = span_from(text, 1);
    while (text.size > 0 && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool text_to_switch(const char *text, bool *is_on)
{
    *is_on = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *is_on || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

void text_cut_at_invalid(char *text)
{
    const uint8_t *invalid = u8_check((const uint8_t *)text, strlen(text));
    if (invalid != NULL)
        text[invalid - (const uint8_t *)text] = '\0';
}

static bool ends_with_ignoring_case(struct span text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size &&
           strncasecmp((const char *)text.data + text.size - size, suffix, size) == 0;
}

bool text_is_json_media_type(struct span content_type)
{
    static const char json[] = "application/json";
    if (span_is(content_type, json))
        return true;
    struct span type = span_of(content_type.data, 0);
    while (type.size < content_type.size && type.data[type.size] != ';' &&
           type.data[type.size] != ' ')
        type.size++;
    return (type.size == strlen(json) && ends_with_ignoring_case(type, json)) ||
           ends_with_ignoring_case(type, "+json");
}
