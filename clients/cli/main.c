#include <stdio.h>
#include <stdlib.h>

#include "clients/cli/cli.h"
#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

static const struct command commands[] = {
    {"append", command_append, "Store one event in a stream"},
    {"read", command_read, "Print the events of a stream or a query"},
    {"subscribe", command_subscribe, "Print events, and go on as new ones come"},
    {"streams", command_streams, "List the streams"},
    {"info", command_info, "Describe the server and its store"},
    {"import", command_import, "Store the events of a JSON Lines file, each once"},
    {"export", command_export, "Print every event as JSON Lines, exactly as stored"},
    {"erase", command_erase, "Destroy a subject's key, and so their personal data, for good"},
    {"subject", command_subject, "Print the events that hold a subject's personal data"},
    {"schema apply", command_schema_apply, "Add the rules of a schema file to the store's"},
    {"schema list", command_schema_list, "Print the store's rules, as a schema file"},
    {"schema test", command_schema_test, "Check a schema file's upcasters against fixtures"},
};

static void print_overview(FILE *file)
{
    fputs("Usage: quipu COMMAND [ARGUMENTS]\n\n"
          "Writes to and reads from a Quipu event store.\n\nCommands:\n",
          file);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(file, "  %-14s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'quipu COMMAND --help' describes a command; 'quipu --version' prints the version.\n"
          "The server is at --server HOST:PORT, else QUIPU_SERVER, else " QUIPU_DEFAULT_ADDRESS
          ".\nResults are tables on a terminal and JSON Lines elsewhere.\n"
          "Exit status: 0 success, 1 failure, 2 wrong usage, 3 conflict.\n",
          file);
}

/* Takes a word of the command's name out of the arguments. Only --server may come before it. */
static const char *take_command_name(struct cli *cli)
{
    char **arguments = cli->arguments;
    int at = 1;
    if (at < cli->argument_count && strcmp(arguments[at], "--server") == 0)
        at += 2;
    else if (at < cli->argument_count && strncmp(arguments[at], "--server=", 9) == 0)
        at += 1;
    if (at >= cli->argument_count)
        return NULL;
    const char *name = arguments[at];
    for (; at < cli->argument_count; at++)
        arguments[at] = arguments[at + 1];
    cli->argument_count--;
    return name;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* Takes a second word if `word` is the first of two. */
static const char *complete_name(struct cli *cli, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i].name;
        size_t size = strcspn(name, " ");
        if (name[size] == '\0' || !span_is(span_of(name, size), word))
            continue;
        const char *second = take_command_name(cli);
        if (second == NULL)
            usage_fail(cli, "'%s' needs a second word, as in '%s'", word, name);
        if (asks_for_help(second))
            return second;
        char both[80];
        snprintf(both, sizeof both, "%s %s", word, second);
        return arena_text(&cli->arena, span_text(both));
    }
    return word;
}

static const struct command *choose_command(struct cli *cli)
{
    const char *name = take_command_name(cli);
    if (name == NULL) {
        print_overview(stderr);
        exit(EXIT_USAGE);
    }
    name = complete_name(cli, name);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];

    if (strcmp(name, "--version") == 0)
        puts("quipu " QUIPU_VERSION);
    else if (asks_for_help(name))
        print_overview(stdout);
    else
        usage_fail(cli, "there is no command '%s'", name);
    exit_after_help();
}

static int report_failure(const struct cli *cli)
{
    terminal_say("%s", cli->error.message);
    if (cli->advice != NULL)
        terminal_say("%s", cli->advice);
    bool is_conflict = cli->error.status == STATUS_VERSION_CONFLICT ||
                       cli->error.status == STATUS_CONDITION_FAILED;
    return is_conflict ? EXIT_CONFLICT : EXIT_FAILURE;
}

int main(int argument_count, char **arguments)
{
    struct cli cli = {.argument_count = argument_count, .arguments = arguments};
    cli.command = choose_command(&cli);
    output_open(&cli.output);

    enum status status = cli.command->run(&cli);
    struct error later;
    enum status written = output_close(&cli.output, status == STATUS_OK ? &cli.error : &later);
    int exit_status = status == STATUS_OK && written == STATUS_OK ? 0 : report_failure(&cli);

    quipu_close(cli.client);
    arena_free(&cli.arena);
    return exit_status;
}
