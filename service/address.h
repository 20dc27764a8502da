/* An address to listen on. */
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>

#include "base/status.h"

enum {
    ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN + sizeof "[]:65535"
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } socket;
    int port;
};

/* Reads HOST:PORT, where HOST is "localhost", an IPv4 address, or an IPv6 one in brackets. */
MUST_USE enum status address_parse(const char *text, struct address *address, struct error *error);

bool address_is_loopback(const struct address *address);
void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES]);

/* Binds it until `*holder` is closed, so that no request for port 0 is given it. That also tells
 * why it cannot be had, which gRPC does not. */
MUST_USE enum status address_reserve(const struct address *address, int *holder,
                                     struct error *error);

void address_set_port(struct address *address, int port);

/* Opens a socket that listens there, and replaces port 0 by the one that it got. */
MUST_USE enum status address_listen(struct address *address, int *listener, struct error *error);
