#include "clients/cli/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

#include "base/text.h"

static bool is_unsafe(ucs4_t character)
{
    return text_is_control(character) ||
           (character >= 0x80 &&
            (uc_is_property_bidi_control(character) || uc_is_property_line_separator(character) ||
             uc_is_property_paragraph_separator(character)));
}

void terminal_add_safe(struct buffer *output, struct span text)
{
    while (text.size > 0) {
        ucs4_t character;
        text = span_from(text, (size_t)u8_mbtouc(&character, text.data, text.size));
        if (is_unsafe(character)) {
            buffer_printf(output, "\\u%04x", character);
        } else {
            uint8_t bytes[4];
            buffer_add(output, span_of(bytes, (size_t)u8_uctomb(bytes, character, sizeof bytes)));
        }
    }
}

size_t terminal_width(struct span text)
{
    return text.size > 0 ? (size_t)u8_width(text.data, text.size, "UTF-8") : 0;
}

struct span terminal_fit(struct span text, size_t width)
{
    size_t at = 0;
    for (size_t used = 0; at < text.size;) {
        size_t size = (size_t)u8_mblen(text.data + at, text.size - at);
        used += terminal_width(span_of(text.data + at, size));
        if (used > width)
            break;
        at += size;
    }
    return span_of(text.data, at);
}

void terminal_shorten(struct buffer *text, size_t max_bytes)
{
    if (text->size <= max_bytes)
        return;
    text->size = max_bytes;
    text_cut_at_invalid(buffer_text(text));
    text->size = strlen(buffer_text(text));
    buffer_add_text(text, "…");
}

size_t terminal_columns(int descriptor)
{
    struct winsize window;
    return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col
                                                                            : SIZE_MAX;
}

void terminal_say(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct buffer line = {0};
    terminal_add_safe(&line, span_text(message));
    fprintf(stderr, "quipu: %s\n", buffer_text(&line));
    buffer_free(&line);
}
