#include "service/access/token_command.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "crypto/random.h"
#include "crypto/secret.h"
#include "service/access/token_file.h"
#include "service/access/token_set.h"
#include "service/options.h"

/* Lets scanners for leaked secrets know one. */
#define SECRET_PREFIX "quipu_"

static const char HELP[] =
    "Usage: quipud token add NAME --rights RIGHT,... [FLAG]...\n"
    "       quipud token list\n"
    "       quipud token revoke NAME\n\n"
    "Makes, lists and revokes bearer tokens. A new one is printed once, and the file keeps only\n"
    "its hash. A running server follows the file within a second.\n\n"
    "  --tokens FILE  (QUIPU_TOKENS)\n"
    "      The tokens file.\n"
    "  --rights RIGHT,...\n"
    "      Any of read, append, unseal, erase and admin. None implies another.\n"
    "  --categories CATEGORY,...\n"
    "      Limits read and append to these categories.\n"
    "  --append-categories CATEGORY,...\n"
    "      Limits append to these instead.\n";

enum flag {
    FLAG_TOKENS,
    FLAG_RIGHTS,
    FLAG_CATEGORIES,
    FLAG_APPEND_CATEGORIES,
    FLAG_HELP,
    FLAG_COUNT
};

static const struct option FLAGS[FLAG_COUNT + 1] = {
    {"tokens", required_argument, NULL, FLAG_TOKENS},
    {"rights", required_argument, NULL, FLAG_RIGHTS},
    {"categories", required_argument, NULL, FLAG_CATEGORIES},
    {"append-categories", required_argument, NULL, FLAG_APPEND_CATEGORIES},
    {"help", no_argument, NULL, FLAG_HELP},
};

struct order {
    const char *given[FLAG_COUNT];
    enum status (*run)(const struct order *order, struct error *error);
    struct caller caller;
    struct arena arena;
};

static enum status add(const struct order *order, struct error *error)
{
    TRY(random_start(error));
    struct secret random;
    random_fill(&random, sizeof random);
    char secret[sizeof SECRET_PREFIX + 2 * sizeof random] = SECRET_PREFIX;
    hash_hex(secret + strlen(SECRET_PREFIX), span_of(&random, sizeof random));
    struct token token = {.caller = order->caller};
    token_hash(span_text(secret), token.hash);
    TRY(token_file_add(order->given[FLAG_TOKENS], &token, error));
    puts(secret);
    return STATUS_OK;
}

static enum status revoke_named(const struct order *order, struct error *error)
{
    return token_file_remove(order->given[FLAG_TOKENS], order->caller.name, error);
}

static void print_valid(const struct token_set *set, struct span text)
{
    struct arena arena = {0};
    struct buffer listing = {0};
    while (text.size > 0) {
        struct span line = token_next_line(&text);
        struct token token;
        struct error ignored;
        if (token_parse(line, &arena, &token, &ignored) || !token_set_find(set, token.hash))
            continue;
        buffer_add_text(&listing, token.caller.name);
        token_add_rights(&token.caller, &listing);
        buffer_add_byte(&listing, '\n');
    }
    fputs(buffer_text(&listing), stdout);
    buffer_free(&listing);
    arena_free(&arena);
}

static enum status list(const struct order *order, struct error *error)
{
    struct buffer text = {0};
    if (token_set_read_file(order->given[FLAG_TOKENS], &text, error) == STATUS_OK) {
        struct token_set *set = token_set_parse(order->given[FLAG_TOKENS], buffer_span(&text));
        print_valid(set, buffer_span(&text));
        *error = set->fault;
        token_set_release(set);
    }
    buffer_free(&text);
    return error->status;
}

static enum status read_limit(struct order *order, enum flag flag, unsigned rights,
                              struct categories *limit, struct error *error)
{
    if (order->given[flag] == NULL)
        return STATUS_OK;
    if ((order->caller.rights & rights) == 0)
        return error_set(error, STATUS_INVALID, "--%s limits none of these rights",
                         FLAGS[flag].name);
    if (token_parse_categories(span_text(order->given[flag]), &order->arena, limit, error))
        return error_set(error, STATUS_INVALID, "--%s: %s", FLAGS[flag].name, error->message);
    return STATUS_OK;
}

static enum status read_rights(struct order *order, struct error *error)
{
    struct caller *caller = &order->caller;
    if (order->given[FLAG_RIGHTS] == NULL)
        return error_set(error, STATUS_INVALID, "a token needs --rights");
    struct span names = span_text(order->given[FLAG_RIGHTS]);
    do {
        enum right right;
        if (token_parse_right(token_next_item(&names), &right, error) != STATUS_OK)
            return error_set(error, STATUS_INVALID, "--rights %s", error->message);
        caller->rights |= right;
    } while (names.size > 0);
    TRY(read_limit(order, FLAG_CATEGORIES, RIGHT_READ | RIGHT_APPEND, &caller->readable, error));
    caller->appendable = caller->readable;
    return read_limit(order, FLAG_APPEND_CATEGORIES, RIGHT_APPEND, &caller->appendable, error);
}

static enum status read_flags(int count, char **arguments, struct order *order, struct error *error)
{
    for (int found; (found = getopt_long(count, arguments, ":", FLAGS, NULL)) != -1;) {
        if (found >= FLAG_COUNT)
            return error_set(error, STATUS_INVALID, "%s %s", arguments[optind - 1],
                             found == ':' ? "needs a value" : "is not a known flag");
        if (order->given[found] != NULL)
            return error_set(error, STATUS_INVALID, "--%s is given twice", FLAGS[found].name);
        order->given[found] = found == FLAG_HELP ? "" : optarg;
    }
    if (order->given[FLAG_TOKENS] == NULL)
        order->given[FLAG_TOKENS] = getenv("QUIPU_TOKENS");
    return STATUS_OK;
}

static enum status read_order(int count, char **words, struct order *order, struct error *error)
{
    if (count == 2 && strcmp(words[0], "add") == 0)
        order->run = add;
    else if (count == 2 && strcmp(words[0], "revoke") == 0)
        order->run = revoke_named;
    else if (count == 1 && strcmp(words[0], "list") == 0)
        order->run = list;
    else
        return error_set(error, STATUS_INVALID, "token takes add NAME, list or revoke NAME");
    if (order->given[FLAG_TOKENS] == NULL || order->given[FLAG_TOKENS][0] == '\0')
        return error_set(error, STATUS_INVALID, "name the file with --tokens or QUIPU_TOKENS");
    if (count == 2) {
        order->caller.name = words[1];
        TRY(token_check_name(span_text(words[1]), error));
    }
    if (order->run == add)
        return read_rights(order, error);
    for (int flag = FLAG_RIGHTS; flag <= FLAG_APPEND_CATEGORIES; flag++)
        if (order->given[flag] != NULL)
            return error_set(error, STATUS_INVALID, "--%s is only for add", FLAGS[flag].name);
    return STATUS_OK;
}

static int obey(int count, char **arguments, struct order *order, struct error *error)
{
    if (read_flags(count, arguments, order, error) != STATUS_OK)
        return EXIT_USAGE;
    if (order->given[FLAG_HELP] != NULL)
        fputs(HELP, stdout);
    else if (read_order(count - optind, arguments + optind, order, error) != STATUS_OK)
        return EXIT_USAGE;
    else if (order->run(order, error) != STATUS_OK)
        return EXIT_FAILURE;
    if (fflush(stdout) == 0)
        return EXIT_SUCCESS;
    error_describe_errno(error, "cannot write the output");
    return EXIT_FAILURE;
}

int token_command(int count, char **arguments)
{
    struct order order = {0};
    struct error error;
    int exit_status = obey(count, arguments, &order, &error);
    if (exit_status != EXIT_SUCCESS)
        fprintf(stderr, "quipud: %s\n%s", error.message,
                exit_status == EXIT_USAGE ? "Try \"quipud token --help\".\n" : "");
    arena_free(&order.arena);
    return exit_status;
}
