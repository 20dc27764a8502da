/* The command line of quipud. Each flag also has a QUIPU_ variable, which the flag overrides. */
#pragma once

#include <stdio.h>

#include "service/access/settings.h"
#include "service/address.h"

enum {
    EXIT_USAGE = 2
};

enum command {
    COMMAND_SERVE,
    COMMAND_ROTATE_KEY,
    COMMAND_LIST_BACKUPS,
    COMMAND_RESTORE,
    COMMAND_FORGET_BACKUPS,
    COMMAND_REPAIR,
    COMMAND_GIVE_UP_KEYS,
    COMMAND_COUNT
};

/* At most one is set. */
struct key_source {
    const char *file;
    const char *command;
};

struct http_option {
    bool is_given;
    bool is_off;
    struct address address;
};

struct position_option {
    bool is_given;
    uint64_t position;
};

struct options {
    enum command command;
    bool wants_help;
    bool wants_version;
    const char *data;
    struct address listen;
    struct http_option http;
    uint64_t memory_bytes;
    int keepalive_seconds;
    struct access_settings access;
    struct key_source master_key;
    struct key_source new_master_key;
    uint64_t min_free_bytes;
    const char *backup_dir;
    uint64_t backup_keep;
    uint64_t generation;
    struct position_option drop_after;
    uint64_t lost_keys;
};

/* Borrows from `arguments` and the environment. */
MUST_USE enum status options_parse(int count, char **arguments, struct options *options,
                                   struct error *error);

void options_print_help(enum command command, FILE *output);
