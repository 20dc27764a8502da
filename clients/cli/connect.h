/* The options that say how to reach the server. Each also has a variable, which it overrides. There
 * is none for the token itself, as a process list shows arguments to everyone. */
#pragma once

#include "clients/cli/options.h"

struct connect_options {
    char *address;
    char *token_file;
    protobuf_c_boolean tls;
    char *ca_file;
    char *certificate_file;
    char *key_file;
    protobuf_c_boolean trusts_network;
};

/* clang-format off */
#define CONNECT_ROWS(given)                                                                        \
    {"--server HOST:PORT", AT_MOST_ONCE, take_name, &(given).address,                              \
     "default: QUIPU_SERVER, else " QUIPU_DEFAULT_ADDRESS},                                        \
    {"--token-file FILE", AT_MOST_ONCE, take_text, &(given).token_file,                            \
     "default: QUIPU_TOKEN_FILE, or QUIPU_TOKEN itself"},                                          \
    {"--tls", AT_MOST_ONCE, take_flag, &(given).tls,                                               \
     "TLS, with the system's authorities (QUIPU_TLS)"},                                            \
    {"--ca-file FILE", AT_MOST_ONCE, take_text, &(given).ca_file,                                  \
     "TLS, with these authorities (QUIPU_CA_FILE)"},                                               \
    {"--client-cert FILE", AT_MOST_ONCE, take_text, &(given).certificate_file,                     \
     "show this certificate (QUIPU_CLIENT_CERT)"},                                                 \
    {"--client-key FILE", AT_MOST_ONCE, take_text, &(given).key_file,                              \
     "its key (QUIPU_CLIENT_KEY)"},                                                                \
    {"--trusted-network", AT_MOST_ONCE, take_flag, &(given).trusts_network,                        \
     "allow a token in clear (QUIPU_TRUSTED_NETWORK)"}
/* clang-format on */

/* Opens `cli->client`. Exits after wrong usage. */
void connect_open(struct cli *cli, const struct connect_options *given);
