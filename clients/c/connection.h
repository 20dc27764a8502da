/* A client's way to one server. Any thread, except where a function says otherwise. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define QUIPU_DEFAULT_ADDRESS "127.0.0.1:7420"

/* Zero is the default of every field. */
struct quipu_options {
    const char *address; /* HOST:PORT */
    int64_t timeout_ms;  /* for a unary call once connected, retries included; none by default */

    const char *token;
    bool trusts_network; /* sends the token even without TLS to an address beyond loopback */

    /* Any of these turns TLS on. The files are in PEM form. */
    bool tls;
    const char *ca_file; /* in place of the system's authorities */
    const char *certificate_file;
    const char *key_file;
};

struct quipu;

/* Connects at the first call, and again whenever the connection was lost. Clients do not share
 * connections. `options` is copied. If they are at fault, every call fails with the cause, and
 * nothing is sent. */
__attribute__((returns_nonnull)) struct quipu *quipu_open(const struct quipu_options *options);

/* Every call must have ended. */
void quipu_close(struct quipu *client);
