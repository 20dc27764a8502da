/* One run of the `quipu` command. A command is a file in commands/ and a row in main.c. */
#pragma once

#include "clients/c/quipu.h"
#include "clients/cli/output.h"

enum {
    EXIT_USAGE = 2,
    EXIT_CONFLICT = 3
};

struct cli {
    const struct command *command;
    int argument_count;
    char **arguments;
    struct arena arena; /* lasts for the run */
    struct output output;
    struct quipu *client; /* set by `options_parse` */
    struct error error;   /* why the command failed */
    const char *advice;   /* how to go on after that, or NULL */
};

struct command {
    const char *name; /* one word, or two */
    enum status (*run)(struct cli *cli);
    const char *summary;
};

enum status command_append(struct cli *cli);
enum status command_backup(struct cli *cli);
enum status command_erase(struct cli *cli);
enum status command_export(struct cli *cli);
enum status command_groups(struct cli *cli);
enum status command_groups_delete(struct cli *cli);
enum status command_groups_release(struct cli *cli);
enum status command_groups_reset(struct cli *cli);
enum status command_import(struct cli *cli);
enum status command_info(struct cli *cli);
enum status command_read(struct cli *cli);
enum status command_schema_apply(struct cli *cli);
enum status command_schema_list(struct cli *cli);
enum status command_schema_test(struct cli *cli);
enum status command_snapshot_drop(struct cli *cli);
enum status command_snapshot_save(struct cli *cli);
enum status command_streams(struct cli *cli);
enum status command_subject(struct cli *cli);
enum status command_subscribe(struct cli *cli);
enum status command_verify(struct cli *cli);
