/* A date, then perhaps a time of day, then perhaps a zone. What has two readings is refused. */
#include "clients/cli/time_text.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#define EXAMPLE "2024-01-31T09:30:00Z"
#define DIGITS "0123456789"

static void skip_spaces(const char **at)
{
    while (**at == ' ')
        ++*at;
}

static bool take_one_of(const char **at, const char *bytes)
{
    bool found = **at != '\0' && strchr(bytes, **at) != NULL;
    *at += found;
    return found;
}

static bool take_word(const char **at, const char *word)
{
    size_t size = strlen(word);
    bool found = strncasecmp(*at, word, size) == 0 && !isalpha((unsigned char)(*at)[size]);
    *at += found ? size : 0;
    return found;
}

static bool take_digits(const char **at, int fewest, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**at); count++)
        *value = *value * 10 + (*(*at)++ - '0');
    return count >= fewest;
}

static bool take_numeric_date(const char **at, struct tm *date)
{
    int year;
    int month;
    if (!take_digits(at, 4, 4, &year))
        return false;
    bool separated = take_one_of(at, "-/.");
    int fewest = separated ? 1 : 2;
    if (!take_digits(at, fewest, 2, &month) || take_one_of(at, "-/.") != separated ||
        !take_digits(at, fewest, 2, &date->tm_mday))
        return false;
    date->tm_year = year - 1900;
    date->tm_mon = month - 1;
    return true;
}

static bool take_worded_date(const char **at, struct tm *date)
{
    static const char *const formats[] = {"%a, %d %b %Y", "%a %b %d %Y", "%a, %b %d, %Y",
                                          "%d %b %Y",     "%d-%b-%Y",    "%b %d, %Y",
                                          "%b %d %Y"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *end = strptime(*at, formats[i], date);
        /* A year of two digits has no century. */
        if (end != NULL && date->tm_year + 1900 >= 1000) {
            *at = end;
            return true;
        }
    }
    return false;
}

static const char *take_date(const char **at, int64_t *seconds)
{
    size_t digits = strspn(*at, DIGITS);
    if (digits > 0 && (*at)[strspn(*at, DIGITS ".")] == '\0' && digits > 4 && digits != 8)
        return "is a bare number, which could count seconds or milliseconds; write it as " EXAMPLE;
    if (digits > 0 && digits <= 2 && (*at)[digits] != '\0' && strchr("/.-", (*at)[digits]) &&
        isdigit((unsigned char)(*at)[digits + 1]))
        return "is ambiguous, as day, month and year come in several orders; write it as " EXAMPLE;

    struct tm date = {0};
    if (!(digits >= 4 ? take_numeric_date(at, &date) : take_worded_date(at, &date)))
        return "is not a time such as " EXAMPLE;
    struct tm normal = date;
    *seconds = timegm(&normal);
    if (normal.tm_mday != date.tm_mday || normal.tm_mon != date.tm_mon)
        return "is a date that does not exist";
    return NULL;
}

/* Digits past the ninth are dropped. */
static bool take_fraction(const char **at, int32_t *nanos)
{
    const char *start = *at;
    for (int32_t unit = 100000000; isdigit((unsigned char)**at); unit /= 10)
        *nanos += unit * (*(*at)++ - '0');
    return *at > start;
}

static bool take_half_of_day(const char **at, int *hour)
{
    skip_spaces(at);
    bool is_pm = take_word(at, "pm");
    if (!is_pm && !take_word(at, "am"))
        return true;
    bool is_valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (is_pm ? 12 : 0);
    return is_valid;
}

/* A leap second counts as the second after it. */
static bool take_clock(const char **at, struct instant *instant)
{
    int hour;
    int minute;
    int second = 0;
    if (!take_digits(at, 1, 2, &hour))
        return false;
    bool separated = take_one_of(at, ":");
    if (!take_digits(at, 2, 2, &minute))
        return false;
    if (separated ? take_one_of(at, ":") : isdigit((unsigned char)**at)) {
        if (!take_digits(at, 2, 2, &second) ||
            (take_one_of(at, ".,") && !take_fraction(at, &instant->nanos)))
            return false;
    }
    if (!take_half_of_day(at, &hour))
        return false;
    instant->seconds += hour * 3600 + minute * 60 + second;
    return hour < 24 && minute < 60 && second <= 60;
}

/* After its sign: hours, then perhaps minutes, then perhaps seconds. */
static bool take_offset(const char **at, int *seconds)
{
    int part;
    if (strspn(*at, DIGITS) == 3 || !take_digits(at, 1, 2, &part) || part > 23)
        return false;
    *seconds = part * 3600;
    for (int unit = 60; unit > 0; unit /= 60) {
        if (!take_one_of(at, ":") && !isdigit((unsigned char)**at))
            break;
        if (!take_digits(at, 2, 2, &part) || part > 59)
            return false;
        *seconds += part * unit;
    }
    return true;
}

/* Go, JavaScript and Java repeat the offset as "CEST", "(Central...)" and "[Europe/Paris]". */
static void skip_zone_label(const char **at)
{
    skip_spaces(at);
    const char *closer = strpbrk(*at, ")]");
    size_t capitals = strspn(*at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (closer != NULL && take_one_of(at, "(["))
        *at = closer + 1;
    else if (capitals >= 3) /* not "BC" or "PM" */
        *at += capitals;
}

static const char *take_zone(const char **at, struct instant *instant, bool *has_zone)
{
    skip_spaces(at);
    *has_zone = take_word(at, "z") || take_word(at, "utc") || take_word(at, "gmt");
    int sign = **at == '-' ? -1 : 1;
    if (take_one_of(at, "+-")) {
        int offset;
        if (!take_offset(at, &offset))
            return "has a malformed offset; write it as +02:00";
        instant->seconds -= sign * offset;
        *has_zone = true;
        skip_zone_label(at);
    } else if (*has_zone && **at == '[') {
        skip_zone_label(at);
    }
    skip_spaces(at);
    if (**at == '\0')
        return NULL;
    if (!*has_zone && isalpha((unsigned char)**at))
        return "names a zone, and such names are ambiguous; write Z or an offset such as +02:00";
    return "is not a time such as " EXAMPLE;
}

static const char *parse(const char *at, struct instant *instant, bool *has_zone)
{
    skip_spaces(&at);
    const char *fault = take_date(&at, &instant->seconds);
    if (fault != NULL)
        return fault;
    bool promised_clock = take_one_of(&at, "Tt,");
    bool is_apart = promised_clock || *at == ' ';
    skip_spaces(&at);
    if ((promised_clock || isdigit((unsigned char)*at)) && !(is_apart && take_clock(&at, instant)))
        return "has no valid time of day; write it as " EXAMPLE;
    if (!is_apart && *at == '-')
        return "is not a time such as " EXAMPLE;
    fault = take_zone(&at, instant, has_zone);
    if (fault == NULL && !instant_is_valid(*instant))
        return "is outside the years 1 to 9999";
    return fault;
}

const char *time_text_parse(const char *text, struct arena *arena,
                            Google__Protobuf__Timestamp **time, bool *has_zone)
{
    struct instant instant = {0};
    *has_zone = false;
    const char *fault = parse(text, &instant, has_zone);
    if (fault != NULL)
        return fault;
    *time = instant_message(instant, arena);
    return NULL;
}
