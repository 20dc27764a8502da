/* A command's arguments. One table both parses them and makes the command's --help. */
#pragma once

#include "clients/cli/cli.h"

/* Stores `text` in `target`. Returns NULL, or what is wrong, as the end of a sentence. */
typedef const char *option_take_fn(char *text, void *target, struct arena *arena);

enum option_count {
    AT_MOST_ONCE,
    EXACTLY_ONCE,
    ANY_NUMBER
};

struct option_row {
    const char *spelling; /* "--flag", "--option VALUE", or "OPERAND" */
    enum option_count count;
    option_take_fn *take;
    void *target;
    const char *help;
};

struct name_list {
    char **names;
    size_t count;
};

option_take_fn take_flag;           /* protobuf_c_boolean */
option_take_fn take_text;           /* char * */
option_take_fn take_name;           /* char * */
option_take_fn take_names;          /* struct name_list */
option_take_fn take_texts;          /* struct name_list; refuses nothing, so quotes nothing */
option_take_fn take_number;         /* uint64_t */
option_take_fn take_positive;       /* uint64_t */
option_take_fn take_schema_version; /* uint32_t */
option_take_fn take_time;           /* Google__Protobuf__Timestamp * */

/* Parses the arguments by `rows` and the options that every command has, and opens `cli->client`.
 * `details` ends the help. Exits after --help or wrong usage. */
void options_parse(struct cli *cli, const struct option_row *rows, size_t count,
                   const char *details);

PRINTF_LIKE(2) _Noreturn void usage_fail(const struct cli *cli, const char *format, ...);

/* Exits with success, unless standard output could not be written. */
_Noreturn void exit_after_help(void);
