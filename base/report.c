#include "base/report.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/instant.h"
#include "base/json.h"
#include "base/text.h"

void report(enum report_level level, const char *format, ...)
{
    static const char *const levels[] = {"info", "warning", "error"};
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_cut_at_invalid(message);

    char time[INSTANT_TEXT_BYTES];
    instant_format(instant_now(), time);
    struct buffer line = {0};
    buffer_printf(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":", time, levels[level]);
    json_add_string(&line, span_text(message));
    buffer_add_text(&line, "}\n");
    fputs(buffer_text(&line), stderr);
    buffer_free(&line);
}
