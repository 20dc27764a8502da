#include "service/address.h"

#include <stdio.h>
#include <unistd.h>

#include "base/json.h"

static bool parse_host(struct span host, struct address *address)
{
    char text[INET6_ADDRSTRLEN];
    if (span_is(host, "localhost"))
        host = span_text("127.0.0.1");
    if (host.size < 2 || host.size >= sizeof text)
        return false;
    if (host.data[0] == '[' && host.data[host.size - 1] == ']') {
        snprintf(text, sizeof text, "%.*s", (int)host.size - 2, (const char *)host.data + 1);
        address->socket.v6.sin6_family = AF_INET6;
        address->socket.v6.sin6_port = htons((uint16_t)address->port);
        return inet_pton(AF_INET6, text, &address->socket.v6.sin6_addr) == 1;
    }
    snprintf(text, sizeof text, "%.*s", SPAN_ARGS(host));
    address->socket.v4.sin_family = AF_INET;
    address->socket.v4.sin_port = htons((uint16_t)address->port);
    return inet_pton(AF_INET, text, &address->socket.v4.sin_addr) == 1;
}

enum status address_parse(const char *text, struct address *address, struct error *error)
{
    memset(address, 0, sizeof *address);
    const char *colon = strrchr(text, ':');
    uint64_t port;
    if (colon != NULL && colon[1] != '\0' && json_uint64(span_text(colon + 1), &port) &&
        port <= UINT16_MAX) {
        address->port = (int)port;
        if (parse_host(span_of(text, (size_t)(colon - text)), address))
            return STATUS_OK;
    }
    return error_set(error, STATUS_INVALID,
                     "takes HOST:PORT with an IP address or localhost, such as 127.0.0.1:7420 "
                     "or [::1]:7420");
}

bool address_is_loopback(const struct address *address)
{
    if (address->socket.any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->socket.v6.sin6_addr);
    return ntohl(address->socket.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES])
{
    char host[INET6_ADDRSTRLEN];
    if (address->socket.any.sa_family == AF_INET6)
        snprintf(text, ADDRESS_TEXT_BYTES, "[%s]:%hu",
                 inet_ntop(AF_INET6, &address->socket.v6.sin6_addr, host, sizeof host),
                 (uint16_t)address->port);
    else
        snprintf(text, ADDRESS_TEXT_BYTES, "%s:%hu",
                 inet_ntop(AF_INET, &address->socket.v4.sin_addr, host, sizeof host),
                 (uint16_t)address->port);
}

void address_set_port(struct address *address, int port)
{
    address->port = port;
    if (address->socket.any.sa_family == AF_INET6)
        address->socket.v6.sin6_port = htons((uint16_t)port);
    else
        address->socket.v4.sin_port = htons((uint16_t)port);
}

static enum status open_socket(struct address *address, bool listens, int *result,
                               struct error *error)
{
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    socklen_t size = sizeof address->socket;
    int file = *result = socket(address->socket.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (file >= 0 && setsockopt(file, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(file, &address->socket.any, size) == 0 && (!listens || listen(file, SOMAXCONN) == 0) &&
        getsockname(file, &address->socket.any, &size) == 0)
        return STATUS_OK;
    error_describe_errno(error, "cannot listen on %s", text);
    if (file >= 0)
        close(file);
    return STATUS_SYSTEM;
}

enum status address_listen(struct address *address, int *listener, struct error *error)
{
    TRY(open_socket(address, true, listener, error));
    bool is_v6 = address->socket.any.sa_family == AF_INET6;
    address->port = ntohs(is_v6 ? address->socket.v6.sin6_port : address->socket.v4.sin_port);
    return STATUS_OK;
}

enum status address_reserve(const struct address *address, int *holder, struct error *error)
{
    struct address copy = *address;
    return open_socket(&copy, false, holder, error);
}
