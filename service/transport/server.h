/* The gRPC server with its threads. For the main thread. */
#pragma once

#include "service/transport/call.h"

struct server_settings {
    const char *address; /* a numeric HOST:PORT */
    int keepalive_ms;
};

struct server;

/* Starts to serve, and gives the port that it took. Borrows `service`. */
MUST_USE enum status server_start(struct service *service, const struct server_settings *settings,
                                  struct server **server, int *port, struct error *error);

/* Answers the appends under way, ends the streams with UNAVAILABLE, and frees the server. */
void server_stop(struct server *server);
