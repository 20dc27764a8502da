#include "service/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

#include "base/json.h"

enum {
    MAX_KEEPALIVE_SECONDS = 86400
};

/* What getopt returns for the first row of FLAGS: beyond every letter. */
enum {
    FIRST_FLAG = 256
};

static enum status read_path(const char *text, void *path, struct error *error)
{
    *(const char **)path = text;
    return text[0] != '\0' ? STATUS_OK : error_set(error, STATUS_INVALID, "cannot be empty");
}

static enum status read_address(const char *text, void *address, struct error *error)
{
    TRY(address_parse(text, address, error));
    if (address_is_loopback(address))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "must be a loopback address, as the server has no access control");
}

static enum status read_seconds(const char *text, void *seconds, struct error *error)
{
    uint64_t number;
    if (!json_uint64(span_text(text), &number) || number == 0 || number > MAX_KEEPALIVE_SECONDS)
        return error_set(error, STATUS_INVALID, "takes a whole number of seconds from 1 to %d",
                         MAX_KEEPALIVE_SECONDS);
    *(int *)seconds = (int)number;
    return STATUS_OK;
}

static const struct flag {
    const char *name;
    const char *placeholder;
    const char *fallback; /* or NULL */
    enum status (*read)(const char *text, void *value, struct error *error);
    size_t offset;
    const char *help;
} FLAGS[] = {
    {"data", "DIR", "quipu-data", read_path, offsetof(struct options, data),
     "The data folder. It is made if it is missing."},
    {"listen", "HOST:PORT", "127.0.0.1:7420", read_address, offsetof(struct options, listen),
     "The loopback address to serve gRPC on. Port 0 picks a free one."},
    {"keepalive", "SECONDS", "30", read_seconds, offsetof(struct options, keepalive_seconds),
     "Ping a silent client after this long, and drop it after as long again."},
};

enum {
    FLAG_COUNT = COUNT_OF(FLAGS),
    VARIABLE_BYTES = 64
};

static const char *variable_of(const struct flag *flag, char variable[VARIABLE_BYTES])
{
    snprintf(variable, VARIABLE_BYTES, "QUIPU_%s", flag->name);
    for (char *letter = variable; *letter != '\0'; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper(*letter));
    return variable;
}

static enum status read_arguments(int count, char **arguments, const char *given[FLAG_COUNT],
                                  struct options *options, struct error *error)
{
    struct option known[FLAG_COUNT + 3] = {{"help", no_argument, NULL, 'h'},
                                           {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < FLAG_COUNT; i++)
        known[i + 2] = (struct option){FLAGS[i].name, required_argument, NULL, FIRST_FLAG + i};

    for (int found; (found = getopt_long(count, arguments, ":h", known, NULL)) != -1;) {
        if (found == ':' || found == '?')
            return error_set(error, STATUS_INVALID, "%s %s", arguments[optind - 1],
                             found == ':' ? "needs a value" : "is not a known flag");
        options->wants_help |= found == 'h';
        options->wants_version |= found == 'V';
        if (found >= FIRST_FLAG)
            given[found - FIRST_FLAG] = optarg;
    }
    if (optind < count)
        return error_set(error, STATUS_INVALID, "unexpected argument \"%s\"", arguments[optind]);
    return STATUS_OK;
}

static enum status read_flag(const struct flag *flag, const char *given, struct options *options,
                             struct error *error)
{
    char variable[VARIABLE_BYTES];
    const char *text = given != NULL ? given : getenv(variable_of(flag, variable));
    if (given == NULL && (text == NULL || text[0] == '\0'))
        text = flag->fallback;
    if (text == NULL || flag->read(text, (char *)options + flag->offset, error) == STATUS_OK)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "%s%s %s", given != NULL ? "--" : "",
                     given != NULL ? flag->name : variable, error->message);
}

enum status options_parse(int count, char **arguments, struct options *options, struct error *error)
{
    *options = (struct options){0};
    const char *given[FLAG_COUNT] = {0};
    TRY(read_arguments(count, arguments, given, options, error));
    for (int i = 0; i < FLAG_COUNT && !options->wants_help; i++)
        TRY(read_flag(&FLAGS[i], given[i], options, error));
    return STATUS_OK;
}

void options_print_help(FILE *output)
{
    fputs("Usage: quipud [FLAG]...\n\n"
          "Serves a Quipu event store until SIGTERM or SIGINT.\n\n",
          output);
    for (int i = 0; i < FLAG_COUNT; i++) {
        char variable[VARIABLE_BYTES];
        const struct flag *flag = &FLAGS[i];
        fprintf(output, "  --%s %s  (%s", flag->name, flag->placeholder,
                variable_of(flag, variable));
        if (flag->fallback != NULL)
            fprintf(output, "; default %s", flag->fallback);
        fprintf(output, ")\n      %s\n", flag->help);
    }
    fputs("  --help, --version\n", output);
}
