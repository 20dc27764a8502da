#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

__attribute__((format(printf, 3, 0))) static void describe(struct error *error, enum status status,
                                                           const char *format, va_list arguments)
{
    /* Built aside, as the arguments may point into `error`. */
    struct error next = {.status = status};
    vsnprintf(next.message, sizeof next.message, format, arguments);
    text_cut_at_invalid(next.message);
    *error = next;
}

void error_describe(struct error *error, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(error, status, format, arguments);
    va_end(arguments);
}

void error_describe_errno(struct error *error, const char *format, ...)
{
    char text[128];
    const char *cause = strerror_r(errno, text, sizeof text);
    va_list arguments;
    va_start(arguments, format);
    describe(error, STATUS_SYSTEM, format, arguments);
    va_end(arguments);
    error_describe(error, STATUS_SYSTEM, "%s: %s", error->message, cause);
}

enum status error_within(struct error *error, const char *format, ...)
{
    char field[2 * sizeof error->field + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(field, sizeof error->field, format, arguments);
    va_end(arguments);

    size_t size = strlen(field);
    if (error->field[0] != '\0')
        snprintf(field + size, sizeof field - size, ".%s", error->field);
    field[sizeof error->field - 1] = '\0';
    text_cut_at_invalid(field);
    memcpy(error->field, field, strlen(field) + 1);
    return error->status;
}
