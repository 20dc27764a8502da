#include "clients/cli/options.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/cli/connect.h"
#include "clients/cli/terminal.h"

enum {
    FIRST_ROW_CODE = 256, /* getopt's code for row 0, clear of every letter */
    OPERAND_CODE = 1
};

struct parser {
    struct cli *cli;
    struct option_row *rows;
    bool *seen;
    size_t count;
    const char *details;
};

void usage_fail(const struct cli *cli, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    terminal_say("%s", message);
    if (cli->command != NULL)
        terminal_say("see 'quipu %s --help'", cli->command->name);
    else
        terminal_say("see 'quipu --help'");
    exit(EXIT_USAGE);
}

void exit_after_help(void)
{
    if (fflush(stdout) == 0)
        exit(EXIT_SUCCESS);
    perror("quipu: cannot write the output");
    exit(EXIT_FAILURE);
}

static bool is_operand(const struct option_row *row)
{
    return row->spelling[0] != '-';
}

/* The spelling without its value. */
static struct span name_of(const struct option_row *row)
{
    return span_of(row->spelling, strcspn(row->spelling, " "));
}

static _Noreturn void show_help(const struct parser *parser)
{
    const struct option_row *end = parser->rows + parser->count;
    int width = 0;
    printf("Usage: quipu %s", parser->cli->command->name);
    for (const struct option_row *row = parser->rows; row < end; row++) {
        if (row->count == EXACTLY_ONCE)
            printf(" %s", row->spelling);
        else if (is_operand(row))
            printf(" [%s]", row->spelling);
        if ((int)strlen(row->spelling) > width)
            width = (int)strlen(row->spelling);
    }
    printf(" [OPTIONS]\n\n%s.\n\n", parser->cli->command->summary);
    for (const struct option_row *row = parser->rows; row < end; row++)
        printf("  %-*s  %s%s\n", width, row->spelling, row->help,
               row->count == ANY_NUMBER ? " (repeatable)" : "");
    printf("\n%s\n", parser->details);
    exit_after_help();
}

static void take(struct parser *parser, size_t index, char *text)
{
    const struct option_row *row = &parser->rows[index];
    if (parser->seen[index] && row->count != ANY_NUMBER)
        usage_fail(parser->cli, "%.*s is given twice", SPAN_ARGS(name_of(row)));
    parser->seen[index] = true;
    const char *fault = row->take(text, row->target, &parser->cli->arena);
    if (fault != NULL)
        usage_fail(parser->cli, "%.*s '%.80s' %s", SPAN_ARGS(name_of(row)), text, fault);
}

static void take_operand(struct parser *parser, char *text)
{
    for (size_t i = 0; i < parser->count; i++) {
        if (is_operand(&parser->rows[i]) && !parser->seen[i]) {
            take(parser, i, text);
            return;
        }
    }
    /* It is not shown, as it may be a piece of someone's personal data. */
    usage_fail(parser->cli, "there are too many arguments; quote a value that holds spaces");
}

static struct option *getopt_table(const struct parser *parser)
{
    struct arena *arena = &parser->cli->arena;
    struct option *table = arena_new(arena, parser->count + 2, sizeof *table);
    struct option *next = table;
    *next++ = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_row *row = &parser->rows[i];
        if (!is_operand(row))
            *next++ = (struct option){arena_text(arena, span_from(name_of(row), 2)),
                                      strchr(row->spelling, ' ') ? required_argument : no_argument,
                                      NULL, FIRST_ROW_CODE + (int)i};
    }
    return table;
}

static _Noreturn void refuse_option(const struct cli *cli, int code, const char *text)
{
    if (code == ':')
        usage_fail(cli, "%s needs a value", text);
    if (optopt >= FIRST_ROW_CODE)
        usage_fail(cli, "%.*s takes no value", (int)strcspn(text, "="), text);
    if (text[1] == '-')
        usage_fail(cli, "there is no option '%.*s'", (int)strcspn(text, "="), text);
    usage_fail(cli, "there is no option '%.2s'; put -- before arguments that start with a dash",
               text);
}

static void take_arguments(struct parser *parser)
{
    struct cli *cli = parser->cli;
    const struct option *table = getopt_table(parser);
    for (;;) {
        const char *text = cli->arguments[optind];
        int code = getopt_long(cli->argument_count, cli->arguments, "-:h", table, NULL);
        if (code == -1)
            break;
        if (code == 'h')
            show_help(parser);
        else if (code == OPERAND_CODE)
            take_operand(parser, optarg);
        else if (code >= FIRST_ROW_CODE)
            take(parser, (size_t)(code - FIRST_ROW_CODE), optarg);
        else
            refuse_option(cli, code, text);
    }
    while (optind < cli->argument_count)
        take_operand(parser, cli->arguments[optind++]);
}

static const char *take_format(char *text, void *target, struct arena *arena)
{
    (void)arena;
    bool is_table = strcmp(text, "table") == 0;
    *(bool *)target = is_table;
    return is_table || strcmp(text, "json") == 0 ? NULL : "is neither table nor json";
}

void options_parse(struct cli *cli, const struct option_row *rows, size_t count,
                   const char *details)
{
    struct connect_options connect = {0};
    const struct option_row common[] = {
        {"--format table|json", AT_MOST_ONCE, take_format, &cli->output.as_table,
         "default: table on a terminal, json elsewhere"},
        CONNECT_ROWS(connect),
    };
    struct parser parser = {.cli = cli, .count = count + COUNT_OF(common), .details = details};
    parser.rows = arena_new(&cli->arena, parser.count, sizeof *parser.rows);
    parser.seen = arena_new(&cli->arena, parser.count, sizeof *parser.seen);
    for (size_t i = 0; i < parser.count; i++)
        parser.rows[i] = i < count ? rows[i] : common[i - count];

    take_arguments(&parser);
    for (size_t i = 0; i < count; i++)
        if (rows[i].count == EXACTLY_ONCE && !parser.seen[i])
            usage_fail(cli, "missing %s: %s", rows[i].spelling, rows[i].help);
    connect_open(cli, &connect);
}
