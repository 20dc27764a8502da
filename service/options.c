#include "service/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"

enum {
    MAX_KEEPALIVE_SECONDS = 86400,
    MIN_FLOOR_MIB = 64,
    MIN_MEMORY_MIB = 256
};

/* What getopt returns for the first row of FLAGS: beyond every letter. */
enum {
    FIRST_FLAG = 256
};

static enum status read_text(const char *text, void *value, struct error *error)
{
    *(const char **)value = text;
    return text[0] != '\0' ? STATUS_OK : error_set(error, STATUS_INVALID, "cannot be empty");
}

static enum status read_address(const char *text, void *address, struct error *error)
{
    return address_parse(text, address, error);
}

static enum status read_switch(const char *text, void *is_on, struct error *error)
{
    return text_to_switch(text, is_on) ? STATUS_OK
                                       : error_set(error, STATUS_INVALID, "takes true or false");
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

/* Bytes, or a number and a unit, which is always a power of 1,024: M, Mi, MB and MiB are one. */
static enum status read_size(const char *text, uint64_t *bytes, struct error *error)
{
    static const char units[] = "KMGT";
    struct span digits = span_of(text, strspn(text, "0123456789"));
    const char *rest = text + digits.size + strspn(text + digits.size, " ");
    const char *unit = *rest != '\0' ? strchr(units, toupper(*rest)) : NULL;
    int shift = unit != NULL ? 10 * (int)(unit - units + 1) : 0;
    rest += unit != NULL;
    rest += unit != NULL && tolower(*rest) == 'i';
    rest += toupper(*rest) == 'B';
    uint64_t number;
    if (*rest != '\0' || digits.size == 0 || !json_uint64(digits, &number) ||
        number > UINT64_MAX >> shift)
        return error_set(error, STATUS_INVALID, "takes a whole size, such as 512MiB or 2GiB");
    *bytes = number << shift;
    return STATUS_OK;
}

static enum status read_size_from(int least_mib, const char *text, uint64_t *bytes,
                                  struct error *error)
{
    TRY(read_size(text, bytes, error));
    if (*bytes >= (uint64_t)least_mib << 20)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "must be at least %dMiB", least_mib);
}

static enum status read_memory(const char *text, void *bytes, struct error *error)
{
    return read_size_from(MIN_MEMORY_MIB, text, bytes, error);
}

static enum status read_floor(const char *text, void *bytes, struct error *error)
{
    return read_size_from(MIN_FLOOR_MIB, text, bytes, error);
}

static enum status read_http(const char *text, void *value, struct error *error)
{
    struct http_option *http = value;
    http->is_given = true;
    http->is_off = strcmp(text, "off") == 0;
    return http->is_off ? STATUS_OK : read_address(text, &http->address, error);
}

/* So that servers on different gRPC addresses do not meet on one HTTP address. */
static struct address http_beside(struct address listen)
{
    struct address http = listen;
    if (!address_is_loopback(&listen))
        http = (struct address){.socket.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    address_set_port(&http, listen.port == 0 || listen.port == UINT16_MAX ? 0 : listen.port + 1);
    return http;
}

static enum status read_count(const char *text, void *count, struct error *error)
{
    if (json_uint64(span_text(text), count) && *(uint64_t *)count > 0)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "takes a whole number from 1");
}

static enum status read_position(const char *text, void *value, struct error *error)
{
    struct position_option *option = value;
    option->is_given = json_uint64(span_text(text), &option->position);
    return option->is_given ? STATUS_OK : error_set(error, STATUS_INVALID, "takes a position");
}

static const struct {
    const char *name;
    const char *help;
} COMMANDS[COMMAND_COUNT] = {
    [COMMAND_SERVE] = {"", "Serves a Quipu event store until SIGTERM or SIGINT.\n"
                           "Other commands, each with its own --help: token, rotate-key,\n"
                           "list-backups, restore, forget-backups, repair and give-up-keys."},
    [COMMAND_ROTATE_KEY] =
        {"rotate-key",
         "Puts the subjects' keys of a stopped store under a new master key. Unless one is\n"
         "named, it makes one in the data folder. If it is interrupted, run it again."},
    [COMMAND_LIST_BACKUPS] = {"list-backups", "Lists the generations in a backup folder."},
    [COMMAND_RESTORE] = {"restore",
                         "Makes a store from a backup, in a data folder that is absent or empty."},
    [COMMAND_FORGET_BACKUPS] =
        {"forget-backups",
         "Makes a stopped store forget its backup folder, which erasures then no longer reach.\n"
         "This is for a folder that is gone for good, or a store that is a trial copy."},
    [COMMAND_REPAIR] =
        {"repair",
         "Rebuilds the indexes of a stopped store. If its log is damaged, it says what is\n"
         "lost, and changes nothing without --drop-after."},
    [COMMAND_GIVE_UP_KEYS] =
        {"give-up-keys",
         "Names the subjects of a stopped store whose keys are damaged or missing. With --lost\n"
         "it erases them, so that the store starts again. This is for when no copy has the keys."},
};

enum {
    SERVE = 1 << COMMAND_SERVE,
    ROTATE = 1 << COMMAND_ROTATE_KEY,
    LIST = 1 << COMMAND_LIST_BACKUPS,
    RESTORE = 1 << COMMAND_RESTORE,
    FORGET = 1 << COMMAND_FORGET_BACKUPS,
    REPAIR = 1 << COMMAND_REPAIR,
    GIVE_UP = 1 << COMMAND_GIVE_UP_KEYS
};

#define AT(field) offsetof(struct options, field)

static const struct flag {
    const char *name;
    const char *placeholder; /* NULL for a switch */
    const char *fallback;    /* or NULL */
    unsigned commands;
    enum status (*read)(const char *text, void *value, struct error *error);
    size_t offset;
    const char *help;
} FLAGS[] = {
    {"data", "DIR", "quipu-data", SERVE | ROTATE | RESTORE | FORGET | REPAIR | GIVE_UP, read_text,
     AT(data), "The data folder."},
    {"listen", "HOST:PORT", "127.0.0.1:7420", SERVE, read_address, AT(listen),
     "The address to serve gRPC on. Port 0 picks a free one."},
    {"tokens", "FILE", NULL, SERVE, read_text, AT(access.tokens),
     "Let in only the bearer tokens of this file, which \"quipud token\" writes."},
    {"tls-cert", "FILE", NULL, SERVE, read_text, AT(access.tls.certificate),
     "Serve TLS with this certificate and its chain, in PEM form."},
    {"tls-key", "FILE", NULL, SERVE, read_text, AT(access.tls.key), "That certificate's key."},
    {"tls-client-ca", "FILE", NULL, SERVE, read_text, AT(access.tls.authority),
     "Demand of every client a certificate that one of these has signed."},
    {"trusted-network", NULL, NULL, SERVE, read_switch, AT(access.trusts_network),
     "Serve an address beyond loopback even without TLS or tokens."},
    {"http", "HOST:PORT|off", NULL, SERVE, read_http, AT(http),
     "For the console, metrics and health; by default the port after --listen's, on loopback."},
    {"memory", "SIZE", "512MiB", SERVE, read_memory, AT(memory_bytes),
     "The memory to share out among caches, queues and buffers."},
    {"keepalive", "SECONDS", "30", SERVE, read_seconds, AT(keepalive_seconds),
     "Ping a silent client after this long, and drop it after as long again."},
    {"min-free", "SIZE", NULL, SERVE, read_floor, AT(min_free_bytes),
     "Refuse appends below this much free disk; by default from 128MiB, growing with the store."},
    {"backup-dir", "DIR", NULL, SERVE, read_text, AT(backup_dir),
     "The folder for \"quipu backup\". The store remembers it, and erases there too."},
    {"backup-keep", "COUNT", NULL, SERVE, read_count, AT(backup_keep),
     "How many generations a backup leaves; by default as many as the last one did, or 7."},
    {"from", "DIR", NULL, LIST | RESTORE, read_text, AT(backup_dir), "The backup folder."},
    {"generation", "NUMBER", NULL, RESTORE, read_count, AT(generation),
     "The generation to restore; by default the newest."},
    {"drop-after", "POSITION", NULL, REPAIR, read_position, AT(drop_after),
     "Go on without what is lost. It must be the position that a run without this names."},
    {"lost", "COUNT", NULL, GIVE_UP, read_count, AT(lost_keys),
     "Erase the subjects. It must be the number of keys that a run without this names."},
    {"master-key-file", "FILE", NULL, SERVE | ROTATE | GIVE_UP, read_text, AT(master_key.file),
     "Take the master key from this file, not the data folder: 32 bytes, raw, hex or base64."},
    {"master-key-command", "COMMAND", NULL, SERVE | ROTATE | GIVE_UP, read_text,
     AT(master_key.command), "Take the master key from what this shell command prints."},
    {"new-master-key-file", "FILE", NULL, ROTATE, read_text, AT(new_master_key.file),
     "Take the new master key from this file."},
    {"new-master-key-command", "COMMAND", NULL, ROTATE, read_text, AT(new_master_key.command),
     "Take the new master key from what this shell command prints."},
};

static bool takes(enum command command, const struct flag *flag)
{
    return (flag->commands & 1U << command) != 0;
}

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
    for (int i = 0, taken = 2; i < FLAG_COUNT; i++)
        if (takes(options->command, &FLAGS[i]))
            known[taken++] = (struct option){
                FLAGS[i].name, FLAGS[i].placeholder != NULL ? required_argument : no_argument, NULL,
                FIRST_FLAG + i};

    for (int found; (found = getopt_long(count, arguments, ":h", known, NULL)) != -1;) {
        if (found == ':' || found == '?')
            return error_set(error, STATUS_INVALID, "%s %s", arguments[optind - 1],
                             found == ':' ? "needs a value" : "is not a known flag");
        options->wants_help |= found == 'h';
        options->wants_version |= found == 'V';
        if (found >= FIRST_FLAG)
            given[found - FIRST_FLAG] = optarg != NULL ? optarg : "true";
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

static bool is_ambiguous(struct key_source source)
{
    return source.file != NULL && source.command != NULL;
}

enum status options_parse(int count, char **arguments, struct options *options, struct error *error)
{
    *options = (struct options){0};
    const char *given[FLAG_COUNT] = {0};
    for (int i = COMMAND_SERVE + 1; i < COMMAND_COUNT && count > 1; i++)
        if (strcmp(arguments[1], COMMANDS[i].name) == 0)
            options->command = (enum command)i;
    int skipped = options->command != COMMAND_SERVE;
    TRY(read_arguments(count - skipped, arguments + skipped, given, options, error));
    for (int i = 0; i < FLAG_COUNT && !options->wants_help; i++)
        if (takes(options->command, &FLAGS[i]))
            TRY(read_flag(&FLAGS[i], given[i], options, error));
    if (options->http.is_given && !options->http.is_off)
        TRY(access_check_address(&options->access, &options->http.address, "--http", error));
    if (!options->http.is_given)
        options->http.address = http_beside(options->listen);
    if ((options->command == COMMAND_LIST_BACKUPS || options->command == COMMAND_RESTORE) &&
        options->backup_dir == NULL && !options->wants_help)
        return error_set(error, STATUS_INVALID, "--from must name the backup folder");
    if (is_ambiguous(options->master_key) || is_ambiguous(options->new_master_key))
        return error_set(error, STATUS_INVALID,
                         "a master key comes from a file or a command, not both");
    if (options->command == COMMAND_SERVE && !options->wants_help)
        TRY(access_check_address(&options->access, &options->listen, "--listen", error));
    return STATUS_OK;
}

void options_print_help(enum command command, FILE *output)
{
    fprintf(output, "Usage: quipud %s%s[FLAG]...\n\n%s\n\n", COMMANDS[command].name,
            command == COMMAND_SERVE ? "" : " ", COMMANDS[command].help);
    for (int i = 0; i < FLAG_COUNT; i++) {
        char variable[VARIABLE_BYTES];
        const struct flag *flag = &FLAGS[i];
        if (!takes(command, flag))
            continue;
        fprintf(output, "  --%s%s%s  (%s", flag->name, flag->placeholder != NULL ? " " : "",
                flag->placeholder != NULL ? flag->placeholder : "", variable_of(flag, variable));
        if (flag->fallback != NULL)
            fprintf(output, "; default %s", flag->fallback);
        fprintf(output, ")\n      %s\n", flag->help);
    }
    fputs("  --help, --version\n", output);
}
