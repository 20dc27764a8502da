/* The command line of quipud. Each flag also has a QUIPU_ variable, which the flag overrides. */
#pragma once

#include <stdio.h>

#include "service/address.h"

struct options {
    bool wants_help;
    bool wants_version;
    const char *data;
    struct address listen;
    int keepalive_seconds;
};

/* Borrows from `arguments` and the environment. */
MUST_USE enum status options_parse(int count, char **arguments, struct options *options,
                                   struct error *error);

void options_print_help(FILE *output);
