#include "base/instant.h"

#include <stdio.h>
#include <time.h>

struct instant instant_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (struct instant){now.tv_sec, (int32_t)(now.tv_nsec / 1000 * 1000)};
}

int64_t monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t monotonic_ms(void)
{
    return monotonic_us() / 1000;
}

bool instant_is_valid(struct instant instant)
{
    return instant.seconds >= INSTANT_MIN.seconds && instant.seconds <= INSTANT_MAX.seconds &&
           instant.nanos >= 0 && instant.nanos <= INSTANT_MAX.nanos;
}

enum status instant_check(const Google__Protobuf__Timestamp *timestamp, const char *field,
                          struct error *error)
{
    if (timestamp == NULL || instant_is_valid(instant_of(timestamp)))
        return STATUS_OK;
    return error_invalid(error, field, "is not a time in the years 1 to 9999");
}

void instant_format(struct instant instant, char text[INSTANT_TEXT_BYTES])
{
    time_t seconds = instant.seconds;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    int size = snprintf(text, INSTANT_TEXT_BYTES, "%04d-%02d-%02dT%02d:%02d:%02d.%09d",
                        parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                        parts.tm_min, parts.tm_sec, instant.nanos);
    if (instant.nanos == 0)
        size -= 10;
    else if (instant.nanos % 1000000 == 0)
        size -= 6;
    else if (instant.nanos % 1000 == 0)
        size -= 3;
    text[size] = 'Z';
    text[size + 1] = '\0';
}
