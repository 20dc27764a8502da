#include <stdio.h>
#include <stdlib.h>

#include "clients/cli/cli.h"
#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

static const struct command commands[] = {
    {"append", command_append, "Store one event in a stream"},
    {"read", command_read, "Print the events of a stream or a query"},
    {"subscribe", command_subscribe, "Print events, and go on as new ones come"},
    {"groups", command_groups, "List the consumer groups, or describe one"},
    {"groups release", command_groups_release, "Retry or skip a group's parked events"},
    {"groups reset", command_groups_reset, "Move a group to another start"},
    {"groups delete", command_groups_delete, "Forget a group and its progress"},
    {"snapshot save", command_snapshot_save, "Keep a stream's folded state, for 'read --snapshot'"},
    {"snapshot drop", command_snapshot_drop, "Delete the snapshots of a kind"},
    {"streams", command_streams, "List the streams"},
    {"info", command_info, "Describe the server and its store"},
    {"backup", command_backup, "Add a generation to the server's backup folder"},
    {"verify", command_verify, "Check the log, the indexes and the keys for damage"},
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
        fprintf(file, "  %-16s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'quipu COMMAND --help' describes a command; 'quipu --version' prints the version.\n"
          "The server is at --server HOST:PORT, else QUIPU_SERVER, else " QUIPU_DEFAULT_ADDRESS
          ".\nResults are tables on a terminal and JSON Lines elsewhere.\n"
          "Exit status: 0 success, 1 failure, 2 wrong usage, 3 conflict.\n",
          file);
}

/* Where the next word of the command's name would be. Only --server may come before it. */
static int next_word_index(const struct cli *cli)
{
    const char *first = cli->argument_count > 1 ? cli->arguments[1] : "";
    if (strcmp(first, "--server") == 0)
        return 3;
    return strncmp(first, "--server=", 9) == 0 ? 2 : 1;
}

static const char *next_word(const struct cli *cli)
{
    int at = next_word_index(cli);
    return at < cli->argument_count ? cli->arguments[at] : NULL;
}

static void drop_word(struct cli *cli)
{
    for (int at = next_word_index(cli); at < cli->argument_count; at++)
        cli->arguments[at] = cli->arguments[at + 1];
    cli->argument_count--;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

/* Takes a second word if `word` is the first of two. */
static const char *complete_name(struct cli *cli, const char *word)
{
    const char *second = next_word(cli);
    char both[80];
    snprintf(both, sizeof both, "%s %s", word, second != NULL ? second : "");
    if (find_command(both) == NULL && find_command(word) != NULL)
        return word;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i].name;
        if (!span_is(span_of(name, strcspn(name, " ")), word))
            continue;
        if (second == NULL)
            usage_fail(cli, "'%s' needs a second word, as in '%s'", word, name);
        drop_word(cli);
        return asks_for_help(second) ? second : arena_text(&cli->arena, span_text(both));
    }
    return word;
}

static const struct command *choose_command(struct cli *cli)
{
    const char *name = next_word(cli);
    if (name == NULL) {
        print_overview(stderr);
        exit(EXIT_USAGE);
    }
    drop_word(cli);
    name = complete_name(cli, name);
    const struct command *command = find_command(name);
    if (command != NULL)
        return command;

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
    if (cli->error.status == STATUS_UNAUTHENTICATED)
        terminal_say("a token comes from --token-file, QUIPU_TOKEN_FILE or QUIPU_TOKEN");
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
