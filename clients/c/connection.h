/* A client's way to one server. Any thread, except where a function says otherwise. */
#pragma once

#include <stdint.h>

#define QUIPU_DEFAULT_ADDRESS "127.0.0.1:7420"

/* Zero is the default of every field. */
struct quipu_options {
    const char *address; /* HOST:PORT */
    int64_t timeout_ms;  /* for a unary call once connected, retries included; none by default */
};

struct quipu;

/* Connects at the first call, and again whenever the connection was lost. Clients do not share
 * connections. `options` is copied. */
__attribute__((returns_nonnull)) struct quipu *quipu_open(const struct quipu_options *options);

/* Every call must have ended. */
void quipu_close(struct quipu *client);
